package herald_test

import (
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

func TestCancelStopsARunningStepAndItsChildren(t *testing.T) {
	s := newStory(t)
	hook := s.trap("pre-commit", "git rev-parse -q --verify HEAD:a.txt")
	s.untried()
	s.propose()
	s.pi.Type("yes")
	child := hook.sprung()
	s.pi.Type("/herald commit")
	s.pi.AwaitNotify("already active")
	s.pi.Type("/herald cancel")
	s.AwaitEnd(child)
	s.wantEnd(1, "cancelled")
	s.wantCommits("Add a")
	s.awaitTidy()

	s.pi.Type("/herald resume")
	s.wantText(s.proposal().text, "1 commit on", "Add b")
	s.pi.AwaitMessage("You replied")
	s.yes()
	s.wantCommits("Add a", "Add b")
	s.wantModelCalls(2)
}

func TestARunEndsWithItsTurnOrItsSession(t *testing.T) {
	gittest.Long(t)
	busy := func(s *story) {
		gate := testkit.NewGate()
		s.Model.Script(gate.Before(testkit.Say("Well.")))
		s.pi.Type("tell me more")
		<-gate.Reached
	}
	for name, c := range map[string]struct {
		outcome string
		act     func(*story)
	}{
		"abort":             {"cancelled", func(s *story) { busy(s); s.pi.Do(args{"type": "abort"}); s.pi.AwaitSettled() }},
		"cancel while busy": {"cancelled", func(s *story) { busy(s); s.pi.Type("/herald cancel"); s.pi.AwaitSettled() }},
		"model error":       {"failed", func(s *story) { s.say("hm", func(testkit.Request) testkit.Reply { return testkit.Reply{Status: 400} }) }},
		"reload":            {"interrupted", func(s *story) { s.pi.Type("/again") }},
		"new session":       {"interrupted", func(s *story) { s.pi.Do(args{"type": "new_session"}) }},
		"clone":             {"interrupted", func(s *story) { s.pi.Do(args{"type": "clone"}) }},
		"dead sidecar":      {"interrupted", func(s *story) { s.pi.KillSidecar(); s.pi.AwaitNotify("/herald resume") }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			if c.outcome == "interrupted" {
				s.UseRealPi()
			}
			s.Configure(args{"herald": args{"model": "mock/vendor/fast"}})
			s.WriteFile(filepath.Join(s.Paths.Agent, "extensions", "again.ts"),
				`export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`)
			s.propose()
			c.act(s)
			s.wantEnd(1, c.outcome)
			s.say("yes")
			s.wantCommits()
			s.awaitTidy()
			s.wantSelection("main", "low")
		})
	}
}

func TestAStepThatCannotBeRecordedIsNotMade(t *testing.T) {
	s := newStory(t)
	s.propose()
	_, err := s.Store().DB().Exec(`CREATE TRIGGER broken BEFORE INSERT ON events WHEN new.type LIKE 'step.%' BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	if err != nil {
		t.Fatal(err)
	}
	s.pi.Type("yes")
	s.pi.AwaitNotify("no room")
	s.wantEnd(1, "failed")
	s.wantCommits()
}

func TestRawWritesAreBlockedDuringARun(t *testing.T) {
	s := newStory(t)
	s.Env = append(s.Env, "PI_GIT_SAFEGUARD=off")
	s.say("/herald commit", testkit.Bash("git add -A && rtk git commit -m x"), testkit.Bash("git push origin main"),
		testkit.Bash("gh pr create --fill"), testkit.Bash("git status && printf 'Latest commit:'"), plan("a", "b"))
	for _, reason := range []string{"herald_run_command", "commit mode", "commit mode", "Latest commit:"} {
		s.wantText(s.pi.AwaitTool("bash").Text, reason)
	}
	s.wantCommits()
}

func TestStopDuringAStepHoldsBackTheRest(t *testing.T) {
	s := newStory(t)
	hook := s.trap("pre-commit", "true")
	s.untried()
	s.propose()
	s.pi.Type("yes")
	hook.sprung()
	s.say("stop")
	hook.release()
	s.wantText(s.pi.AwaitMessage("You replied").Text, "· not run")
	s.wantCommits("Add a")
	s.Eventually("a status line that waits", func() bool {
		statuses := s.pi.Seen(func(o testkit.Output) bool { return o.Kind == "status" && o.Name == "herald" })
		return strings.Contains(statuses[len(statuses)-1].Text, "waiting")
	})
}

func TestOfTwoSessionsThatApproveTheSameWorkOneCommitsIt(t *testing.T) {
	s := newStory(t)
	var sessions []*testkit.Pi
	for range 2 {
		s.start()
		s.propose()
		sessions = append(sessions, s.pi)
	}
	for _, pi := range sessions {
		pi.Send(args{"type": "prompt", "message": "yes"})
	}
	for _, pi := range sessions {
		pi.AwaitMessage("You replied")
	}
	s.wantCommits("Add a", "Add b")
	if s.Repo.Status() != "" {
		t.Errorf("the tree is not clean: %s", s.Repo.Status())
	}
}
