//go:build ship

package prflow_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
)

func TestAnAnswersOutcomeHoldsUntilAGoAhead(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off")
		for _, turn := range []testkit.Turn{answerAs("wait"), answerLast("Understood."), answerAs("fixed")} {
			s.forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "Is this right?")
			s.hears(turn)
		}
		s.heldBy("on greeting.txt:1", "must be waited for", "gives no outcome", "no push since")
		s.forge.Comment(forgetest.Reviewer, 1, "Fine, go ahead.")
		s.hears(answerLast("Thanks."))
		s.merges()
	})
}

func TestCodeOwnersAndAnsweredBotsHoldNothing(t *testing.T) {
	onEach(t, func(s *story) {
		s.Configure(args{"prFlow": args{"bots": []string{forgetest.Bot + "[bot]"}}})
		s.forge.CodeOwner(forgetest.Reviewer)
		s.Repo.Git("pull", "--ff-only")
		s.inReview("--wait-for-checks", "off")
		if s.forge.Kind != change.Gitea {
			s.forge.Comment(forgetest.Bot, 1, "Do not merge: coverage fell.")
			s.hears(answerLast("It is only text."))
		}
		s.merges()
	})
}

func TestChecksThatNeverComeAndApprovalsThatAreRequired(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview("--review-minutes", "0")
		s.setCheck(change.Failed)
		s.hears(write("greeting.txt", "hello\n"), flow("publish"))
		s.forge.SetCheck(s.Repo.Head(), change.Check{Name: "title", State: change.Passed})
		s.contains(s.look(), "checks have until")
		s.heldBy(`"unit-tests" failed earlier`)

		protection := forgetest.Protection{Approvals: 1}
		if s.forge.Kind != change.GitLab { // It requires a pipeline, not checks by name.
			protection.Checks = []string{"build"}
		}
		s.forge.Protect("main", protection)
		s.setCheck(change.Passed)
		s.heldBy("waiting for an approval")
		s.equal("a missing check is named", strings.Contains(s.look(), `"build" is required`), len(protection.Checks) > 0)
		s.equal("attempts to merge", len(s.state().Head.Merges), 0)
		s.forge.SetCheck(s.Repo.Head(), change.Check{Name: "build", State: change.Passed})
		s.forge.Approve(forgetest.Reviewer, 1)
		s.merges()
	})
}

func TestAWriterWhomGiteaDoesNotConfirmHolds(t *testing.T) {
	t.Parallel()
	s := unhurried(t, forgetest.NewInOrganization(t))
	s.inReview("--wait-for-checks", "off")
	s.forge.Comment(forgetest.Reviewer, 1, "This breaks the release.")
	s.heldBy("reviewer may have write access")
	s.say()
	s.equal("the model read it", strings.Contains(s.modelSaw(), "breaks the release"), false)
	s.forge.Approve(forgetest.Reviewer, 1)
	s.merges()
}

func TestAHoldInTheFirstPromptAndTheGrantsExpiry(t *testing.T) {
	onEach(t, func(s *story) {
		s.pi = s.Start("--pr-flow", "--wait-for-checks", "off")
		s.pi.Prompt("Add a greeting, but don't merge it")
		s.change("Allow", write("greeting.txt", "hello\n"), flow("ready"))
		s.heldBy("you put it on hold")
		file := s.pi.State().SessionFile
		s.pi.Quit()
		s.contains(s.pi.AwaitNotify("is left waiting").Text, s.request().Ref.URL(), "pi --session ")

		s.time.Skip(prflow.GrantLife)
		s.pi = s.Start("--session", file)
		s.pi.AwaitMessage("grant has expired")
		s.contains(s.change("Block", testkit.Bash("git commit --allow-empty -m More")).Text, "git commit")
		s.equal("the request", s.request().State, change.Open)
	}, change.GitHub)
}

func TestNeitherAFlagNorTheAgentLoosensTheRepository(t *testing.T) {
	t.Parallel()
	for file, reason := range map[string]string{
		"\ufeffrequireApproval = true\r\n":  "needs an approval",
		"[pr_flow]\nauto_merge = \"Off\"\n": "autoMerge = false",
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s := unhurried(t, forgetest.New(t, change.GitHub))
			s.inReview("--wait-for-checks", "off", "--require-approval", "off", "--auto-merge", "on")
			s.forge.Push(forgetest.Reviewer, "main", ".docket.toml", file)
			s.heldBy(reason, "the forge's main") // The clone has not fetched it.
			s.say(testkit.Bash("git fetch -q && git merge --no-edit origin/main"), write(".docket.toml", "requireApproval = false\n"), flow("publish"))
			s.heldBy(reason)
			s.forge.Approve(forgetest.Reviewer, 1)
			if reason == "needs an approval" {
				s.merges()
			} else {
				s.heldBy(reason)
			}
		})
	}
}

func TestAnUnansweredGrantComesBack(t *testing.T) {
	s := onGitHub(t)
	s.pi = s.Start("--pr-flow")
	s.Model.Script(write("a.txt", "a\n"), write("b.txt", "b\n"))
	s.pi.Type("make the change")
	inprocess.Expire(s.pi, s.pi.AwaitDialog())
	s.contains(s.succeeded("write"), "Nobody was there")
	s.pi.AwaitSettled()
	s.contains(s.Docket("inbox").Stdout, "Allow the PR flow")

	s.Model.Script(flow("publish"))
	s.pi.Type("go on")
	s.pi.AwaitDialog()
	s.pi.Type("/pr-flow off")
	s.pi.AwaitSettled()
	s.pi.Type("/pr-flow on")
	s.change("Allow", flow("publish"))
	s.equal("published", s.published(), "a.txt\nb.txt")
	s.equal("it still waits", strings.Contains(s.Docket("inbox").Stdout, "Allow the PR flow"), false)
}
