package prflow_test

import (
	"strings"
	"testing"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestZeroReviewMinutesMergeAsSoonAsItIsReady(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := on(t, forge)
		s.draft("--review-minutes", "0", "--wait-for-checks", "off")
		s.say(flow("ready"))
		s.awaitMerge()
		if forge.Kind != change.Gitea { // It may take its time to say whether it can merge.
			s.contains(s.succeeded("pr_flow"), "has merged, and the grant has ended")
		}
	})
}

func TestWaitForChecksLetsThemFinishAndHasFailuresFixed(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview("--review-minutes", "0")
	s.blocked("checks have until")
	s.setCheck(change.Pending)
	s.blocked(`"unit-tests" has not finished`)

	s.Model.Script(write("greeting.txt", "hello\n"), flow("publish"))
	s.setCheck(change.Failed)
	s.contains(s.pi.AwaitMessage("A check failed").Text, "unit-tests", "https://ci.example/7", "greeting_test broke")
	s.succeeded("pr_flow")
	s.setCheck(change.Passed)
	s.time.Skip(prflow.CheckGrace)
	s.awaitMerge()
	s.equal("reports of the failure", s.count("message", "A check failed"), 1)
}

func TestAutoMergeOffWorksTheWindowAndHandsOver(t *testing.T) {
	s := onGitHub(t)
	s.forge.EnableMergeQueue()
	s.inReview("--auto-merge", "off", "--wait-for-checks", "off")
	s.Model.Script(answerAs("declined"))
	s.forge.Comment(forgetest.Reviewer, 1, "A typo?")
	s.succeeded("pr_flow")
	s.forge.Approve(forgetest.Reviewer, 1)
	s.pi.AwaitMessage("ready for you to merge")
	s.crashAndResume("--auto-merge", "on")
	s.blocked("auto-merge is off")
	s.equal("queued", s.request().Queued, false)
	s.equal("hand-overs", len(s.Events("prflow.handed_over")), 1)
}

func TestBadValuesAreNamed(t *testing.T) {
	s := onGitHub(t)
	s.Configure(args{"prFlow": args{"enabled": true, "merge_method": "octopus", "autoMerg": false, "bots": "one"}})
	s.pi = s.Start("--review-minutes", "10081", "--auto-merge", "of")
	s.contains(s.pi.AwaitNotify("will not start").Text,
		"settings.json", `merge-method is "octopus"`, `no setting "autoMerg"`, `bots is "one"`, `--review-minutes is "10081"`, `--auto-merge is "of"`)
	s.say(write("a.txt", "a\n"))
	s.equal("status", s.Repo.Status(), "?? a.txt")
	s.equal("the prompt has the flow", strings.Contains(s.modelSaw(), "PR flow"), false)
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	s := onGitHub(t)
	s.Configure(args{"prFlow": args{"Enabled": "ON", "review-minutes": " 7.5 ", "MERGE_METHOD": "Rebase", "autoMerge": false}})
	s.Repo.Write(".pi/settings.json", "\ufeff{\"prFlow\": {\"autoMerge\": true}}\r\n")
	for trust, merging := range map[string]string{"--no-approve": "off", "--approve": "on"} {
		s.pi = s.Start(trust, "--wait-for-checks", "No")
		s.pi.Type("/pr-flow")
		s.contains(s.pi.AwaitNotify("PR flow is on").Text, "review-minutes 7.5, merge-method rebase, wait-for-checks off, auto-merge "+merging)
	}
}

func TestOnRereadsTheSettingsOfARunningFlow(t *testing.T) {
	s := onGitHub(t)
	s.draft("--review-minutes", "600")
	s.crashAndResume()
	s.Configure(args{"prFlow": args{"merge-method": "merge"}})
	s.pi.Type("/pr-flow on")
	s.pi.AwaitNotify("review-minutes 600, merge-method merge")
}

func TestFlagsAsPeopleTypeThem(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.UseRealPi()
	s.Configure(args{"prFlow": args{"enabled": true}})
	for flags, want := range map[string]string{
		"--pr-flow=off":   "The PR flow is off",
		"--pr-flow false": "The PR flow is off",
		"--pr-flow=ON --wait-for-checks=0 --auto-merge FALSE": "wait-for-checks off, auto-merge off",
		"--pr-flow fix-it":   "so put a prompt before it",
		"--wait-for-checks=": `--wait-for-checks is ""`,
	} {
		s.pi = s.Start(strings.Fields(flags)...)
		s.pi.Type("/pr-flow")
		s.pi.AwaitNotify(want)
		s.pi.Quit()
	}
	s.contains(s.Print("go", "--wait-for-checks").Stderr, "requires a value")
	s.Model.Script(write("a.txt", "a\n"))
	s.Print("go", "--pr-flow=off")
	s.equal("grants", len(s.Events("prflow.granted")), 0)
}
