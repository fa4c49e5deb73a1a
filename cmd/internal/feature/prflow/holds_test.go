package prflow_test

import (
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

const window = 30 * time.Minute

// onEach runs a story on the given forges, or on each. It polls seldom unless asked to, which spares the machine.
func onEach(t *testing.T, play func(*story), kinds ...change.Kind) {
	t.Parallel()
	test := func(t *testing.T, forge *forgetest.Repo) { play(unhurried(t, forge)) }
	if len(kinds) == 0 {
		forgetest.Story(t, test)
	} else {
		forgetest.On(t, test, kinds...)
	}
}

func unhurried(t *testing.T, forge *forgetest.Repo) *story {
	s := on(t, forge)
	s.WriteFile(s.Paths.Config, "poll_interval = \"20s\"\n"+forge.Config())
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
	s.look() // It waits for a poll in progress, which could read half of what the test does next.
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
	s.awaitWake()
}

func (s *story) awaitWake() {
	s.t.Helper()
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

func TestOnlyTheUserLiftsAHoldOrMergesOverIt(t *testing.T) {
	gittest.Long(t)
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
		s.contains(s.Docket("why", s.request().Ref.URL()).Stdout, "<author@example.com>", "decided in a dialog to merge", "although you put it on hold", `"WIP"`)
	})
}
