//go:build ship

package prflow_test

import (
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
)

func TestSomeoneElsesRequestIsOnlyPushedTo(t *testing.T) {
	onEach(t, func(s *story) {
		s.forge.OpenAs(forgetest.Reviewer, "theirs", "main", true)
		before := s.request()
		s.Repo.Git("fetch", "origin")
		s.Repo.Git("switch", "theirs")
		s.pi = s.Start("--pr-flow", "--review-minutes", "0", "--wait-for-checks", "off")
		dialog := s.change("Allow", write("theirs.txt", "no typo\n"), flow("ready", "title", "Fix a typo", "description", "Mine."))
		s.contains(dialog.Text, "the branch of reviewer's", "does not edit it")
		s.contains(s.succeeded("pr_flow"), "pushing only")
		after := s.request()
		s.equal("the head", after.Head, s.Repo.Head())
		s.equal("its text", after.Title+after.Description, before.Title+before.Description)
		s.equal("draft", after.Draft, true)

		s.forge.SetDraft(1, false)
		s.time.Skip(window)
		s.contains(s.look(), "it is reviewer's")
		s.contains(s.change("Block", testkit.Bash("git merge --no-edit origin/main")).Text, "git merge")
		s.equal("the request", s.request().State, change.Open)
	})
}

func TestTheCommitsOfAnotherRequestWaitForIt(t *testing.T) {
	onEach(t, func(s *story) {
		lower := s.forge.OpenAs(forgetest.Reviewer, "lower", "main", false)
		s.Repo.Git("fetch", "origin")
		s.Repo.Git("switch", "--no-track", "-c", "upper", "origin/lower")
		s.forge.Push(forgetest.Reviewer, "lower", "more.txt", "more\n")
		s.inReview("--wait-for-checks", "off")
		s.heldBy("commits of "+lower.URL(), "has to merge first")
		if s.forge.Kind == change.GitLab {
			s.forge.Close(lower.Number)
			s.crashAndResume()
			s.heldBy("closed without merging")
		} else {
			s.forge.Merge(lower.Number)
			s.merges()
		}
	})
}

func TestATargetThatHasMergedIsHandedOver(t *testing.T) {
	onEach(t, func(s *story) {
		lower := s.forge.Open("lower")
		s.Repo.Git("fetch", "origin")
		s.Repo.Git("switch", "--no-track", "-c", "upper", "origin/lower")
		s.Repo.Write("upper.txt", "upper\n")
		s.Repo.Commit("Upper")
		s.Repo.Git("push", "-u", "origin", "upper")
		s.forge.OpenAs(forgetest.Author, "upper", "lower", true)
		s.inReview("--wait-for-checks", "off")
		s.forge.Merge(lower.Number)
		s.heldBy("lower has itself merged", "change the target to main")
	})
}
