package herald_test

import (
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

func TestAPlainYesCommitsWithOneModelCall(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.Repo.Write("CONTRIBUTING.md", "Write subjects in the imperative.\n")
	s.Repo.Git("add", "CONTRIBUTING.md")
	s.say("/herald commit keep them apart", plan("a", "b"))
	s.wantText(s.Model.Requests()[0].Text(), "in the imperative", "alpha", "Start the project", "keep them apart")
	s.wantText(s.proposal().text, "2 commits on", "│ Add a", "A  a.txt  +1 -0", "Stays uncommitted**\n```\nCONTRIBUTING.md")
	s.pi.Await("the status line", testkit.Showing("status", "Herald commit: waiting for your reply · /herald cancel"))
	s.wantCommits()

	s.wantText(s.yes(), s.Repo.Head()[:10])
	s.wantCommits("Add a", "Add b")
	s.wantModelCalls(1)
	s.wantText(string(s.AwaitEvent("herald.approved", 1).Data), `"words":"yes","judge":"rule"`)
	s.wantEnd(1, "completed")
	if status := s.Repo.Status(); status != "A  CONTRIBUTING.md" {
		t.Errorf("the status is %q", status)
	}
	s.awaitTidy()
}

func TestOwnWordsCommitWithThreeModelCalls(t *testing.T) {
	s := newStory(t)
	id := s.propose()
	s.say("No problem, ship it", approve(id), runAll(id))
	s.wantCommits("Add a", "Add b")
	s.wantModelCalls(3)
	s.wantText(string(s.AwaitEvent("herald.approved", 1).Data), `"words":"No problem, ship it","judge":"model"`)
	s.awaitTidy()
}

func TestRepliesThatCommitNothing(t *testing.T) {
	s := newStory(t)
	id := s.propose()
	s.Model.Otherwise(testkit.Say("As you wish."))
	for _, reply := range [][2]string{
		{"what is in b?", "unclear"},
		{"lieber nicht", "denial"},
		{"fine once b is gone", "conditional"},
		{"no", "unconditional-approval"},
		{"yes, but without b", "unconditional-approval"},
	} {
		s.say(reply[0], report(id, reply[1]), runAll(id), testkit.Say("I see."))
		s.wantText(s.pi.AwaitTool("herald_report_reply").Text, reply[0])
		s.wantRefusal("herald_run_command", "not-approved")
	}
	s.wantCommits()
}

func TestInputQueuedBeforeTheProposalCannotApprove(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	gate := testkit.NewGate()
	id := func(r testkit.Request) string {
		at := strings.LastIndex(r.Text(), "proposal-")
		return r.Text()[at : at+len("proposal-")+10]
	}
	s.Model.Script(gate.Before(plan("a", "b")),
		func(r testkit.Request) testkit.Reply { return approve(id(r))(r) },
		func(r testkit.Request) testkit.Reply { return runAll(id(r))(r) })
	s.start()
	s.pi.Type("/herald commit")
	<-gate.Reached
	s.pi.Do(args{"type": "prompt", "message": "yes", "streamingBehavior": "followUp"})
	close(gate.Open)
	s.pi.AwaitSettled()
	s.wantRefusal("herald_report_reply", "no-reply")
	s.wantRefusal("herald_run_command", "not-approved")
	s.wantCommits()

	s.yes()
	s.wantCommits("Add a", "Add b")
}

func TestInputFromAnExtensionCannotApprove(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.WriteFile(filepath.Join(s.Paths.Agent, "extensions", "nod.ts"),
		`export default (pi) => pi.registerCommand("nod", { handler: async () => pi.sendUserMessage("yes") });`)
	id := s.propose()
	s.say("/nod", approve(id), runAll(id))
	s.wantRefusal("herald_report_reply", "cannot-approve")
	s.wantRefusal("herald_run_command", "not-approved")
	s.wantCommits()
}

func TestPrintModeCannotApprove(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.wantText(s.Print("/herald commit", "yes").Stderr, "needs a person")
	id := s.propose()
	s.Model.Script(approve(id), runAll(id))
	s.Print("--session", s.pi.State().SessionFile, "yes")
	s.wantCommits()

	s.yes() // the second process has not disturbed the run either
	s.wantCommits("Add a", "Add b")
}

func TestStepsRunInOrderAndOnceAndARevisionNeverRepeatsOne(t *testing.T) {
	s := newStory(t)
	s.Repo.Write("c.txt", "gamma\n")
	first := s.propose()
	s.say("go on then", approve(first), runStep(first, 1), runStep(first, 0), runStep(first, 0), plan("a", "b"), plan("b", "c"))
	s.wantRefusal("herald_run_command", "step-out-of-order")
	s.pi.AwaitTool("herald_run_command")
	s.wantRefusal("herald_run_command", "step-repeated")
	second := s.proposal()
	if !strings.HasPrefix(second.text, "**Changed since the last proposal**") {
		t.Errorf("the revision is:\n%s", second.text)
	}
	s.wantCommits("Add a")

	s.say("shall we go on?", approve(first), runAll(first), runAll(second.id))
	s.wantRefusal("herald_run_command", "stale-proposal")
	s.wantRefusal("herald_run_command", "not-approved")
	s.yes()
	s.wantCommits("Add a", "Add b", "Add c")
}

func TestAChangeAfterTheProposalStopsTheCommit(t *testing.T) {
	for cause, change := range map[string]func(*story){
		"a.txt changed": func(s *story) { s.Repo.Write("a.txt", "other\n") },
		"b.txt changed": func(s *story) { s.Repo.Write("b.txt", "other\n") },
		"has moved":     func(s *story) { s.Repo.Git("commit", "--allow-empty", "-m", "Elsewhere"); s.base = s.Repo.Head() },
	} {
		t.Run(cause, func(t *testing.T) {
			s := newStory(t)
			id := s.propose()
			s.say("ship it", approve(id), func(r testkit.Request) testkit.Reply {
				change(s)
				return runAll(id)(r)
			}, plan("a", "b"))
			s.wantText(s.pi.AwaitTool("herald_run_command").Text, cause)
			s.wantCommits()
			s.yes()
			s.wantCommits("Add a", "Add b")
		})
	}
}

func TestAFailingHookGoesBackToTheModel(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", "echo 'lint says no' >&2; exit 1")
	s.untried()
	s.propose()
	s.Model.Script(testkit.Call("herald_finish", args{"status": "failed", "summary": "the linter objects"}))
	s.wantText(s.yes(), "✗ failed", "not run", "lint says no")
	s.pi.AwaitSettled()
	s.wantText(s.Model.Requests()[s.setUpCalls+1].Last(), "lint says no")
	s.wantEnd(1, "failed")
	s.wantCommits()
	s.awaitTidy()
}

func TestWhatAHookChangesIsProposedAgainWithoutTheModel(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", "echo ALPHA >a.txt; git add a.txt")
	s.untried()
	s.propose()
	s.yes()
	s.wantText(s.proposal().text, "Why you are asked again", "Edited   a.txt")
	s.wantCommits()
	s.yes()
	s.wantCommits("Add a", "Add b")
	s.wantText(s.Repo.Git("show", "HEAD:a.txt"), "ALPHA")
	s.wantModelCalls(1)
}

func TestTheFirstCommitInAnotherLocale(t *testing.T) {
	gittest.Long(t)
	s := newStory(t)
	s.UseRealPi()
	s.Repo = gittest.New(t)
	s.Repo.Write("a.txt", "alpha\n")
	s.Env = append(s.Env, "LANGUAGE=de", "LC_ALL=C.UTF-8")
	s.say("/herald commit", plan("a"))
	s.wantText(s.Model.Requests()[0].Text(), "no commits yet")
	s.yes()
	s.wantText(s.Repo.Git("log", "--format=%s <%P>"), "Add a <>")
}

func TestADetachedHeadGetsABranchAndAMessageHoldsNoToken(t *testing.T) {
	s := newStory(t)
	s.Repo.Git("switch", "--detach")
	commit := func(message, branch string) testkit.Turn {
		return testkit.Call("herald_propose_commits", args{"branch": branch, "commits": []args{{"message": message, "files": []string{"a.txt"}}}})
	}
	s.say("/herald commit", plan("a"), commit("Use ghp_"+strings.Repeat("a1", 18), "topic"), commit("Add a", "topic"))
	s.wantRefusal("herald_propose_commits", "detached-head")
	s.wantRefusal("herald_propose_commits", "credential")
	s.yes()
	s.wantText(s.Repo.Git("log", "-1", "--format=%D %s"), "HEAD -> topic Add a")
}

func TestWhatCannotWorkIsSaidWithoutTheModel(t *testing.T) {
	s := newStory(t)
	s.start()
	for _, c := range [][2]string{{"/herald comit", "no mode"}, {"/herald resume", "anything left"}, {"/herald cancel", "No Herald run"}, {"/herald", "no remote"}, {"/herald request", "no remote"}} {
		s.pi.Type(c[0])
		s.pi.AwaitNotify(c[1])
	}
	s.Repo.Commit("All of it")
	s.pi.Type("/herald commit")
	s.pi.AwaitNotify("nothing to commit")
	s.wantModelCalls(0)
}

func TestHunksNeedNoListOfFiles(t *testing.T) {
	s := newStory(t)
	s.say("/herald commit", testkit.Call("herald_propose_commits", args{"commits": []args{{"message": "Add a", "hunks": "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+alpha\n"}}}))
	s.yes()
	s.wantCommits("Add a")
}
