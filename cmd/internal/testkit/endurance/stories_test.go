//go:build ship

package endurance

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/change"
	"docket/forge/forgetest"
)

const (
	mergeNotice = " request merged\n"
	mergeWake   = "This has merged:"
	failedStep  = "✗"
)

type beat = func(*seat) error

// story is what a person and an agent set out to do.
type story struct {
	name         string
	pollInterval string
	// forge is the only one that it is told on, if it is set.
	forge change.Kind
	// aims are the acts at which its rounds aim a kill.
	aims []act
	// deeds is how often each act must have happened in the end.
	deeds map[act]int
	// work is what the agent writes, and main must hold in the end.
	work map[string]string
	// inherited is how many commits its branch ends with besides those that it makes.
	inherited int
	prepare   func(*seat)
	// verdict, if set, judges what has become of the forge and the clone, in place of the usual checks.
	verdict func(*seat)
	// beats come in order. One that a crash cuts short is begun again.
	beats []beat
}

var (
	heraldWork = map[string]string{"one.txt": "one\n", "two.txt": "two\n"}
	flowWork   = map[string]string{"greeting.txt": "hello\n"}

	heraldStory = story{
		name: "herald", pollInterval: "100ms", aims: []act{committing, pushing, requesting, anything},
		deeds: map[act]int{committing: 2, pushing: 1, requesting: 1}, work: heraldWork,
		prepare: func(s *seat) { s.write(ownWork, heraldWork); s.repo.Git("add", "staged.txt") },
		beats:   []beat{(*seat).heraldInFull, (*seat).mergeByHand, (*seat).hearOfMerge},
	}
	flowStory = story{
		name: "flow", pollInterval: "2s", aims: []act{committing, pushing, requesting, readying, answering, merging, anything},
		deeds: map[act]int{committing: 2, pushing: 2, requesting: 1, readying: 1, answering: 1, merging: 1, deleting: 1}, work: flowWork,
		prepare: (*seat).prepareFlow,
		beats:   []beat{(*seat).draft, (*seat).ready, (*seat).review, (*seat).fix, (*seat).answer, (*seat).approve, (*seat).awaitReturn, (*seat).hearOfMerge},
	}
	watchStory = story{
		name: "watch", pollInterval: "100ms", aims: []act{noticing, waking, anything},
		prepare: func(s *seat) { s.forge.OpenMany(1) },
		beats:   []beat{(*seat).watch, (*seat).mergeByHand, (*seat).hearOfMerge},
	}
)

// tell returns the beats that are still to come. The last always is, since
// hearing of a merge again must change nothing.
func (s *seat) tell(beats []beat) ([]beat, error) {
	for {
		if err := beats[0](s); err != nil || len(beats) == 1 {
			return beats, err
		}
		beats = beats[1:]
	}
}

// finish tells the rest of a story, and quits.
func (s *seat) finish(beats []beat) {
	s.t.Helper()
	_, err := s.tell(beats)
	s.must(err)
	judgeMemory(s.t, s.process.Process)
	s.must(s.quit())
}

// ownWork is the person's, and no story may commit or lose it.
var ownWork = map[string]string{"README.md": "# Edited\n", "staged.txt": "staged\n", "notes.txt": "untracked\n"}

func (s *seat) write(sets ...map[string]string) {
	for _, files := range sets {
		for name, content := range files {
			s.repo.Write(name, content)
		}
	}
}

// heraldInFull plays the model and the person until a request is open.
func (s *seat) heraldInFull() error {
	s.read = len(s.messages())
	if handled, err := s.link.Type(s.ctx(), "yes"); err != nil || handled {
		return errors.Join(err, errors.New("a yes was taken with no proposal on offer"))
	}
	said, err := s.command("herald", "resume")
	if strings.Contains(said, "Start one with /herald") {
		if len(s.forge.Requests()) > 0 {
			return nil
		}
		said, err = s.command("herald", "")
	}
	if err == nil && s.read == len(s.messages()) {
		return fmt.Errorf("no run began: %s", said)
	}
	for over := false; err == nil && !over; {
		over, err = s.takeHeraldsTurn()
	}
	return err
}

// takeHeraldsTurn acts on the next message, and reports whether it ends the run.
func (s *seat) takeHeraldsTurn() (over bool, err error) {
	if err := s.await("Herald's next message", func() bool { return len(s.messages()) > s.read }); err != nil {
		return false, err
	}
	message := s.messages()[s.read]
	s.read++
	switch says := func(part string) bool { return strings.Contains(message.Text, part) }; {
	case message.Mark.Field == "proposalId" && says("It counts."):
		s.allow(s.life(), pushing, requesting)
		err = s.sayYes(message.Mark.Value)
	case message.Mark.Field == "proposalId":
		s.allow(s.life(), committing)
		err = s.sayYes(message.Mark.Value)
	case says("Now call herald_propose_commits"):
		err = s.proposeCommits()
	case says("Now call herald_propose_request"):
		_, err = s.tool("herald_propose_request", args{"sourceBranch": "topic", "targetBranch": "main", "title": "Count to two", "description": "It counts."})
	case says(failedStep), says("no request can follow"):
		err = errors.New(message.Text)
	case says("You replied"):
		over = says("http://") && len(s.forge.Requests()) > 0
	}
	return over, err
}

func (s *seat) proposeCommits() error {
	var commits []args
	status := s.repo.Status()
	for _, name := range slices.Sorted(maps.Keys(heraldWork)) {
		if strings.Contains(status, name) {
			commits = append(commits, args{"message": "Add " + name, "files": []string{name}})
		}
	}
	if len(commits) == 0 { // Only the person's own work is left.
		_, err := s.command("herald", "cancel")
		if err == nil {
			_, err = s.command("herald", "request")
		}
		return err
	}
	_, err := s.tool("herald_propose_commits", args{"commits": commits, "branch": "topic"})
	return err
}

func (s *seat) sayYes(proposal string) error {
	s.promise("herald.proposed", proposal)
	handled, err := s.link.Type(s.ctx(), "yes")
	if handled {
		s.promise("herald.approved", proposal)
	} else if err == nil {
		err = errors.New("a plain yes did not approve")
	}
	return err
}

func (s *seat) prepareFlow() {
	s.write(ownWork)
	s.repo.Git("add", "staged.txt")
	s.session.Flags = args{"pr-flow": true, "wait-for-checks": "off"}
	s.session.Answer = func(q agent.Question) string {
		s.allow("", committing, pushing, requesting, readying, answering)
		return q.Options[0].Label
	}
}

func (s *seat) edit(content string) error {
	_, err := s.link.Use(s.ctx(), "write", args{"path": "greeting.txt", "content": content}, func() { s.repo.Write("greeting.txt", content) })
	return err
}

func (s *seat) flow(input args) error {
	_, err := s.tool("pr_flow", input)
	return err
}

func (s *seat) draft() error {
	if len(s.Events("prflow.granted")) > 0 {
		return s.flow(args{"action": "publish"})
	}
	// An edit from before a crash and before any grant counts as the person's.
	s.repo.Remove("greeting.txt")
	return s.edit("helo\n")
}

func (s *seat) ready() error {
	err := s.flow(args{"action": "ready"})
	if err == nil {
		s.promise("prflow.readied", "")
	}
	return err
}

func (s *seat) review() error {
	if len(s.forge.Request(1).Comments) == 0 {
		s.forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "A typo?")
	}
	if err := s.link.Settle(s.ctx()); err != nil {
		return err
	}
	return s.await("the review", func() bool { return len(s.saying("A typo?")) > 0 })
}

func (s *seat) fix() error {
	if err := s.edit(flowWork["greeting.txt"]); err != nil {
		return err
	}
	return s.flow(args{"action": "publish", "message": "Fix the greeting"})
}

// answer does not look whether a first try arrived: an agent would not.
func (s *seat) answer() error {
	comment := s.forge.Request(1).Comments[0].ID
	result, err := s.tool("pr_flow", args{"action": "answer", "pointId": comment, "reply": "Fixed.", "outcome": "fixed"})
	if err != nil && result.Details["refusal"] != "point-settled" {
		return err
	}
	s.promise("prflow.point_settled", comment)
	return nil
}

func (s *seat) approve() error {
	s.allow("", merging, deleting)
	s.forge.Approve(forgetest.Reviewer, 1)
	return nil
}

func (s *seat) watch() error {
	_, err := s.tool("watch_merge", args{"url": s.forge.reroute(s.forge.Ref(1).URL())})
	if err == nil {
		s.promise("watch.armed", "")
	}
	return err
}

func (s *seat) mergeByHand() error {
	s.forge.Merge(1)
	return nil
}

func (s *seat) hearOfMerge() error {
	err := s.link.Settle(s.ctx())
	if err == nil {
		err = s.await("the wake after the merge", func() bool { return len(s.saying(mergeWake)) > 0 })
	}
	if err != nil {
		return err
	}
	s.promise("notice.raised", "merged/")
	return s.link.Settle(s.ctx())
}
