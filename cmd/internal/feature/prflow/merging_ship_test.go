//go:build ship

package prflow_test

import (
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
)

func TestMergeMethods(t *testing.T) {
	t.Parallel()
	// The branch has two commits.
	for method, gained := range map[string]string{"squash": "1", "rebase": "2", "merge": "3"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			s := on(t, forgetest.New(t, change.Gitea))
			base := s.Repo.Head()
			s.draft("--merge-method", method, "--review-minutes", "0", "--wait-for-checks", "off")
			s.say(write("b.txt", "b\n"), flow("ready"))
			s.awaitMerge()
			s.Repo.Git("fetch", "origin")
			s.equal("commits gained", s.Repo.Git("rev-list", "--count", base+"..origin/main"), gained)
		})
	}
}

func TestAConflictIsFixedByTheAgent(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := on(t, forge)
		s.draft("--review-minutes", "0", "--wait-for-checks", "off")
		forge.Push(forgetest.Reviewer, "main", "greeting.txt", "hi\n")
		theirs := forge.Head("main")
		s.Model.Script(write("b.txt", "b\n"), flow("ready"), testkit.Say("Done."),
			testkit.Bash("git fetch -q origin && git merge origin/main"), write("greeting.txt", "hello\n"), testkit.Bash("git commit -qam 'Take in main'"), flow("publish"))
		s.pi.Prompt("go on")
		s.succeeded("pr_flow")
		s.Eventually("the conflict is seen", func() bool { return s.state().Seen.Mergeability == change.Conflicting })
		s.time.Skip(time.Minute)
		s.contains(s.pi.AwaitMessage("taken in main").Text, "conflict in greeting.txt", "git merge origin/main")
		s.succeeded("pr_flow")
		s.awaitMerge()
		s.equal("what the request took in", s.Repo.Git("rev-parse", s.state().Head.ID+"^2"), theirs)
		s.equal("dialogs", s.count("dialog", ""), 1)
	})
}
