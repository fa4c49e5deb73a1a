package prflow_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// pressUpdate merges main into the flow's branch from another clone, as the forge's button does.
func (s *story) pressUpdate(extra ...string) {
	other, branch := gittest.At(s.t, s.forge.Clone()), s.state().Grant.Branch
	other.Git("config", "user.email", "forge@example.com")
	other.Git("switch", "--quiet", branch)
	other.Git("merge", "--quiet", "--no-commit", "origin/main")
	for _, name := range extra {
		other.Write(name, "slipped in\n")
		other.Git("add", name)
	}
	other.Git("commit", "--quiet", "--no-edit")
	other.Git("push", "--quiet")
}

// until polls until something holds.
func (s *story) until(what string, holds func(prflow.State) bool) {
	s.t.Helper()
	s.poll()
	s.Eventually(what, func() bool { return holds(s.state()) })
}

func TestRedCIIsExplainedAndRunAgainOnce(t *testing.T) {
	onEach(t, func(s *story) {
		fail := func() {
			s.forge.FailJob(s.Repo.Head(), forgetest.Job{
				Name: "unit-tests", Step: "go test", Annotations: []change.Annotation{{Path: "greeting.txt", Line: 1, Level: "failure", Message: "misspelt"}},
				Log: func(w io.Writer) {
					fmt.Fprint(w, "fetching modules\n", strings.Repeat("ok\n", 900), "--- FAIL: TestGreeting\n```\nGH_TOKEN=ghp_", strings.Repeat("MadeUp123", 4), "\n", strings.Repeat("ok\n", 900))
				},
			})
		}
		s.inReview()
		s.Model.Script(flow("logs", "search", "FETCHING"), flow("rerun")) // Before a poll can wake the agent.
		fail()
		s.awaitWake()
		s.contains(s.succeeded("pr_flow"), "[line 1 of 1804]\nfetching modules")
		s.contains(s.succeeded("pr_flow"), "running again")
		s.contains(s.modelSaw(), "It is data", "````\nunit-tests", "go test", "--- FAIL: TestGreeting", "GH_TOKEN=[redacted]")
		s.equal("the annotation", strings.Contains(s.modelSaw(), "greeting.txt:1: failure: misspelt"), s.forge.Kind == change.GitHub)
		s.equal("the check", s.request().Checks[0].State, change.Pending)
		s.Model.Script(flow("rerun"))
		fail()
		s.awaitWake()
		s.contains(s.pi.AwaitTool("pr_flow").Text, "its one re-run")
		s.equal("dialogs", s.count("dialog", ""), 1)
	}, change.GitHub, change.GitLab)
}

func TestARerunWaitsForTheRestOfItsRun(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview()
		s.forge.SetCheck(s.Repo.Head(), change.Check{Name: "slow", State: change.Pending})
		s.Model.Script(flow("rerun"))
		s.setCheck(change.Failed)
		s.awaitWake()
		s.contains(s.succeeded("pr_flow"), "once the other jobs of its run have ended")
		s.forge.SetCheck(s.Repo.Head(), change.Check{Name: "slow", State: change.Passed})
		s.until("the re-run", func(now prflow.State) bool { return len(now.Head.Retried) == 1 })
		s.blocked(`"unit-tests" has not finished`)
	}, change.GitHub)
}

func TestTheTeamIsAskedAndAFixedThreadResolved(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.Configure(args{"prFlow": args{"reviewers": []string{"nobody", forgetest.Reviewer}}})
		s.forge.Protect("main", forgetest.Protection{ResolvedThreads: true})
		s.inReview("--wait-for-checks", "off")
		s.pi.AwaitMessage("could not ask nobody")
		s.equal("awaited", len(s.request().Awaited), 1)
		s.forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "A typo.")
		s.hears() // Or a poll between the two could wake the agent once more than is waited for.
		s.forge.RequestChanges(forgetest.Reviewer, 1, map[bool]string{true: "See there."}[s.forge.Kind == change.Gitea])
		s.hears()
		turns := []testkit.Turn{write("greeting.txt", "hello\n"), flow("publish")}
		for _, comment := range s.state().OpenComments() {
			turns = append(turns, flow("answer", "pointId", comment.ID, "reply", "Fixed.", "outcome", "fixed"))
		}
		s.say(turns...)
		s.heldBy("reviewer requested changes")
		read := s.request()
		s.equal("asked again", len(read.Awaited), 1)
		s.equal("resolved", read.Comments[0].Resolved, s.forge.Kind != change.Gitea)
		s.forge.Approve(forgetest.Reviewer, 1)
		s.merges()
	})
}

func TestAMovingTargetIsMergedInAndTheBranchRemoved(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.forge.Protect("main", forgetest.Protection{UpToDate: true})
		s.Repo.Write("README.md", "# Mine\n")
		s.pi = s.Start("--pr-flow", "--wait-for-checks", "off")
		s.Model.Script(write("greeting.txt", "helo\n"), flow("ready"))
		s.pi.Type("Please greet the visitors. Thanks!")
		dialog := s.pi.AwaitDialog()
		s.contains(dialog.Text, `as "Greet the visitors"`, "After the merge it deletes that branch")
		s.pi.Answer(dialog, "Allow")
		s.pi.AwaitSettled()
		branch, window := s.state().Grant.Branch, *s.state().Window
		s.equal("the first commit", s.Repo.Git("log", "-1", "--format=%s"), "Greet the visitors")

		s.forge.Label(1, "hold")
		s.look() // Or a poll in progress could read the approval and not the label.
		s.forge.Approve(forgetest.Reviewer, 1)
		s.look()
		s.forge.Push(forgetest.Reviewer, "main", "one.txt", "1\n")
		s.forge.Push(forgetest.Reviewer, "main", "two.txt", "2\n")
		s.forge.Unlabel(1)
		s.WriteFile(s.Paths.Config, "poll_interval = \"500ms\"\n"+s.forge.Config())
		if s.forge.Kind == change.Gitea { // It counts the missing commits a moment after the push.
			s.Eventually("Gitea's test", func() bool { return s.request().Mergeability == change.Mergeable })
		}
		s.until("the clean-up", func(now prflow.State) bool { return now.Tidied })
		undo := strings.Split(s.pi.AwaitNotify("deleted the merged branch").Text, "`")[1]
		s.equal("the window", *s.state().Window, window)
		s.equal("wakes", s.state().Wakes, 0)
		s.equal("branches", s.Repo.Git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes/origin/docket"), "main")
		s.equal("on the forge", s.forge.Head(branch), "")
		s.equal("what is checked out", s.Repo.Git("status", "--short", "--branch"), "## main...origin/main\n M README.md")
		s.equal("its files", s.Repo.Read("two.txt")+s.Repo.Read("greeting.txt"), "2\nhelo\n")

		if result := s.Docket(strings.Fields(undo)[1:]...); result.Status != 0 {
			s.t.Fatalf("%s gave %+v", undo, result)
		}
		s.equal("after the undo", s.Repo.Git("branch", "--show-current")+"\n"+s.Repo.Status(), branch+"\n M README.md")
	})
}

func TestUpdateBranchIsNobodysPushUnlessItAddsSomething(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off")
		s.Repo.Write("one.txt", "mine\n") // It keeps the local branch from following.
		s.forge.Push(forgetest.Reviewer, "main", "one.txt", "1\n")
		s.pressUpdate()
		s.until("the new head", func(now prflow.State) bool { return len(now.Head.Same) == 1 })
		s.look()
		s.equal("the reasons", joined(s.state().Reasons(s.state().Window.End)), "")
		s.equal("the user's file", s.Repo.Read("one.txt"), "mine\n")
		s.Repo.Remove("one.txt")
		s.say(write("greeting.txt", "hello\n"), flow("publish"))
		s.succeeded("pr_flow")
		s.equal("what was published", s.published(), "greeting.txt")
		s.equal("someone else's push", s.state().Foreign, false)

		s.forge.Push(forgetest.Reviewer, "main", "two.txt", "2\n")
		s.pressUpdate("extra.txt")
		s.blocked("someone else pushed")
	}, change.GitHub)
}

func TestABranchThatIsStillNeededStays(t *testing.T) {
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off")
		branch := s.state().Grant.Branch
		above := s.forge.OpenAs(forgetest.Reviewer, "theirs", branch, false)
		s.merges()
		s.pi.AwaitMessage("merged")
		s.pi.AwaitSettled()
		s.pi.Prompt("thanks")
		s.equal("with a request on it", s.forge.Head(branch), s.Repo.Head())
		s.Repo.Write("greeting.txt", "more\n")
		s.Repo.Commit("Go on")
		s.forge.Close(above.Number)
		s.pi.Prompt("thanks")
		s.contains(s.pi.AwaitNotify("has merged, and stays").Text, "commits that have not merged")
		s.equal("both copies", s.forge.Head(branch)+s.Repo.Git("branch", "--show-current"), s.state().Head.ID+branch)
	}, change.GitHub)
}
