//go:build ship

package herald_test

import (
	"testing"
)

func TestAfterKillTheNextStartSettlesAndNoCommitIsMadeTwice(t *testing.T) {
	for name, c := range map[string]struct {
		hook, condition, outcome, offered string
	}{
		"before the commit is built": {"pre-commit", "true", "failed", "2 commits on"},
		"while the branch moves":     {"reference-transaction", `[ "$1" = prepared ]`, "done", "1 commit on"},
		"after the branch has moved": {"post-commit", "true", "done", "1 commit on"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			s.UseRealPi()
			hook := s.trap(c.hook, c.condition)
			s.untried()
			s.propose()
			s.pi.Type("yes")
			hook.sprung()
			s.pi.Crash()
			hook.release()

			s.start()
			s.wantText(s.pi.AwaitNotify("was interrupted").Text, "Add a, is "+c.outcome)
			s.pi.Type("/herald resume")
			s.wantText(s.proposal().text, c.offered)
			s.yes()
			s.wantCommits("Add a", "Add b")
			s.wantModelCalls(1)
			if status := s.Repo.Status(); status != "" {
				t.Errorf("the status is %q", status)
			}
		})
	}
}
