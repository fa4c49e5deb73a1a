package prflow_test

import (
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
)

const window = 30 * time.Minute

// onEach runs a story on each forge. It polls seldom unless asked to, which spares the machine.
func onEach(t *testing.T, play func(*story), kinds ...change.Kind) {
	t.Parallel()
	if len(kinds) == 0 {
		kinds = []change.Kind{change.Gitea, change.GitHub, change.GitLab}
	}
	forgetest.On(t, func(t *testing.T, forge *forgetest.Repo) { play(unhurried(t, forge)) }, kinds...)
}

func unhurried(t *testing.T, forge *forgetest.Repo) *story {
	s := on(t, forge)
	s.WriteFile(s.Paths.Config, "poll_interval = \"5s\"\n"+forge.Config())
	return s
}

// look reads the forge now, and returns the status.
func (s *story) look() string {
	s.t.Helper()
	s.pi.Type("/pr-flow status")
	return s.pi.AwaitNotify("(review-minutes").Text
}

// poll has the gate look, as it does each poll_interval.
func (s *story) poll() {
	s.t.Helper()
	s.pi.Type("/pr-flow on")
	s.pi.AwaitNotify("(review-minutes")
}

// heldBy lets the window end, and checks that the request is handed over for reasons that have these parts.
func (s *story) heldBy(parts ...string) {
	s.t.Helper()
	s.look()
	s.time.Skip(window)
	s.poll()
	s.Eventually("the hand-over for "+parts[0], func() bool {
		over := s.state().HandedOver
		return over != nil && strings.Contains(joined(over.Reasons), parts[0]) || !s.state().Live()
	})
	if !s.state().Live() {
		s.t.Fatalf("the flow has ended: %s", s.state().Ended)
	}
	s.contains(joined(s.state().HandedOver.Reasons), parts...)
}

func joined(reasons []prflow.Reason) (text string) {
	for _, reason := range reasons {
		text += reason.Text + "\n"
	}
	return text
}

// merges lets the window end, and checks that the flow merges.
func (s *story) merges() {
	s.t.Helper()
	s.look()
	s.time.Skip(window)
	s.poll()
	s.AwaitEvent("prflow.ended", 1)
	s.equal("the request", s.forge.Request(s.state().Request.Ref.Number).State, change.Merged)
}

// hears has the agent woken by what is new, and take its turns.
func (s *story) hears(turns ...testkit.Turn) {
	s.t.Helper()
	s.Model.Script(turns...)
	s.look()
	s.pi.AwaitSettled()
}

func answerAs(outcome string) testkit.Turn { return answerLast("Understood.", "outcome", outcome) }

func TestEachWayOfSayingNotYetHoldsUntilItIsTakenBack(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off")
		s.forge.Label(1, "do-not-merge")
		s.forge.RequestReview(forgetest.Author, 1, forgetest.Reviewer)
		s.heldBy(`the label "do-not-merge"`, "reviewer was asked for a review")

		s.forge.RequestChanges(forgetest.Reviewer, 1, "Why this?")
		s.hears(answerAs("declined"))
		s.forge.Approve(forgetest.Reviewer, 1)
		s.look()
		s.say(write("greeting.txt", "hello\n"), flow("publish"))
		s.forge.Unlabel(1)
		s.heldBy("has approved only")

		s.forge.Comment(forgetest.Reviewer, 1, "Please don't merge until tomorrow")
		s.hears(answerAs("noted"))
		s.heldBy("reviewer asked not to merge", "http")

		s.pi.Prompt("Don't merge yet")
		s.forge.Approve(forgetest.Reviewer, 1)
		s.crashAndResume()
		s.heldBy("you put it on hold: Don't merge yet")
		s.pi.Prompt("OK, you can merge it now")
		s.merges()
	})
}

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

func TestOnlyTheUserLiftsAHoldOrMergesOverIt(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off", "--auto-merge", "off")
		s.say(write("scratch.txt", "scratch\n"), publishing("leave", "scratch.txt"), flow("hold", "message", "the user is unsure"))
		s.pi.Prompt("go ahead")
		s.heldBy("the agent put it on hold: the user is unsure")
		s.pi.Type("/pr-flow release")
		s.pi.Type("/pr-flow hold")

		order := func() testkit.Output {
			s.pi.Send(args{"type": "prompt", "message": "/pr-flow merge"})
			return s.pi.AwaitDialog()
		}
		s.pi.Dismiss(order())
		dialog := order()
		s.contains(dialog.Text, "into main", "you put it on hold")
		s.forge.Label(1, "WIP")
		s.pi.Answer(dialog, "Merge anyway")
		s.pi.AwaitNotify("new since you were asked")

		s.Repo.Write(".docket.toml", "[[rule]]\nverdict = 'block'\nacts = ['request-merge']\n")
		s.pi.Type("/pr-flow merge")
		s.pi.AwaitNotify("A rule forbids")
		s.Repo.Remove(".docket.toml")
		s.pi.Answer(order(), "Merge anyway")
		s.awaitMerge()
		s.contains(s.Docket("why", s.request().Ref.URL()).Stdout, "The user decided in a dialog to merge", "although you put it on hold", `"WIP"`)
	}, change.Gitea, change.GitHub)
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
