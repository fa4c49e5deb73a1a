//go:build ship

package endurance

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

var (
	// unattendedStory is told to docket serve: a stack of two, approved, goes into main. GitLab would
	// retarget and delete by itself.
	unattendedStory = story{
		name: "unattended", forge: change.GitHub, pollInterval: "500ms", aims: []act{merging, retargeting, catchingUp, deleting, anything},
		deeds: map[act]int{merging: 2, retargeting: 1, pushing: 1, deleting: 2}, work: heraldWork,
		prepare: (*seat).leaveStack, beats: []beat{(*seat).awaitDeletions}, verdict: (*seat).judgeStack,
	}
	// tidyStory runs a failed job again, and cleans up after the merge.
	tidyStory = story{
		name: "tidy", pollInterval: "500ms", aims: []act{rerunning, deleting, returning},
		deeds: map[act]int{rerunning: 1, merging: 1, deleting: 1}, work: flowWork,
		prepare: (*seat).leaveFailedJob, beats: []beat{(*seat).rerun, (*seat).approve, (*seat).awaitReturn, (*seat).hearOfMerge}, verdict: (*seat).judgeReturn,
	}
)

// setScene has a sidecar that nobody kills do what comes before a story. Its deeds do not count.
func (s *seat) setScene(flags args, steps ...func() error) {
	s.prepareFlow()
	maps.Copy(s.session.Flags, flags)
	s.connect()
	for _, step := range steps {
		s.must(step())
	}
	s.must(s.quit())
	s.scene = s.deeds()
	s.allow("", merging, retargeting, rerunning, deleting)
}

func (s *seat) propose(name, content string) func() error {
	return func() error {
		_, err := s.link.Use(s.ctx(), "write", args{"path": name, "content": content}, func() { s.repo.Write(name, content) })
		return errors.Join(err, s.flow(args{"action": "ready"}))
	}
}

func (s *seat) leaveStack() {
	s.setScene(args{"unattended": "on"}, s.propose("one.txt", "one\n"), func() error { return s.flow(args{"action": "next"}) }, s.propose("two.txt", "two\n"))
	s.forge.Approve(forgetest.Reviewer, 2)
	s.forge.Approve(forgetest.Reviewer, 1)
	s.served = true
}

func (s *seat) awaitDeletions() error {
	return s.await("both deletions", func() bool {
		deletions := slices.DeleteFunc(attemptsIn(s.Events()), func(a *attempt) bool { return a.act != deleting || a.outcome != "done" })
		return len(deletions) == 2
	})
}

func (s *seat) judgeStack() {
	for _, request := range s.forge.Requests() {
		s.same("a request", []string{string(request.State), request.TargetBranch, s.forge.Head(request.SourceBranch)}, []string{"merged", "main", ""})
	}
	s.judgeOwnWork()
	s.same("local branches", len(strings.Fields(s.repo.Git("branch", "--format=%(refname)"))), 3)
	main := gittest.At(s.t, s.forge.Clone())
	s.same("main's last commits", strings.Fields(main.Git("log", "-2", "--format=", "--name-only")), []string{"two.txt", "one.txt"})
}

func (s *seat) judgeOwnWork() {
	for name, content := range ownWork {
		s.same(name, s.repo.Read(name), content)
	}
	s.same("status", s.repo.Status(), " M README.md\nA  staged.txt\n?? notes.txt")
}

func (s *seat) leaveFailedJob() {
	s.setScene(nil, s.propose("greeting.txt", flowWork["greeting.txt"]))
	s.forge.FailJob(s.repo.Head(), forgetest.Job{Name: "test", Log: func(w io.Writer) { _, _ = io.WriteString(w, "timed out\n") }})
}

// rerun does not look whether a first try arrived: an agent would not.
func (s *seat) rerun() error {
	result, err := s.tool("pr_flow", args{"action": "rerun", "check": "test"})
	if result.Details["refusal"] == "rerun-spent" {
		return nil
	}
	return err
}

func (s *seat) awaitReturn() error {
	if err := s.link.Settle(s.ctx()); err != nil {
		return err
	}
	return s.await("the return to main", func() bool {
		return slices.ContainsFunc(attemptsIn(s.Events()), func(a *attempt) bool { return a.act == returning && a.outcome == "done" })
	})
}

func (s *seat) judgeReturn() {
	s.judgeOwnWork()
	s.same("local branches", s.repo.Git("branch"), "* main")
	s.same("HEAD", s.repo.Head(), s.forge.Head("main"))
	s.same("the remote's branch", s.forge.Head(s.forge.Request(1).SourceBranch), "")
}
