package prflow_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestOffByDefault(t *testing.T) {
	s := onGitHub(t)
	s.UseRealPi()
	trace := filepath.Join(t.TempDir(), "git-trace")
	s.Env = append(s.Env, "GIT_TRACE="+trace)
	s.pi = s.Start()
	s.say(write("a.txt", "a\n"), testkit.Bash("ls"))
	commands, _ := os.ReadFile(trace)
	s.equal("git commands", string(commands), "")
	s.equal("status", s.Repo.Status(), "?? a.txt")
	s.equal("forge calls", len(s.forge.Calls()), 0)
	s.equal("the tool is offered", slices.Contains(s.Model.Requests()[0].Tools, "pr_flow"), false)
	s.equal("the prompt has the flow", strings.Contains(s.modelSaw(), "PR flow"), false)
}

func TestARefusalIsNotAskedAgain(t *testing.T) {
	for _, answer := range []string{"Don't allow", "yes please"} {
		t.Run(answer, func(t *testing.T) {
			s := onGitHub(t)
			s.Configure(args{"prFlow": args{"enabled": true}})
			s.pi = s.Start()
			s.change(answer, write("a.txt", "a\n"), write("b.txt", "b\n"))
			s.crashAndResume()
			s.say(write("c.txt", "c\n"))
			s.equal("dialogs after the resume", s.count("dialog", ""), 0)
			s.equal("status", s.Repo.Status(), "?? a.txt\n?? b.txt\n?? c.txt")
			s.equal("requests", len(s.forge.Requests()), 0)

			s.pi.Type("/pr-flow on")
			s.change("Allow, but leave merging to me", write("d.txt", "d\n"))
			s.blocked("auto-merge is off")
		})
	}
}

func TestWithNoUIOnlyTheFlagGrants(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.UseRealPi()
	s.Configure(args{"prFlow": args{"enabled": true, "reviewMinutes": 0, "waitForChecks": false}})
	s.Model.Script(write("a.txt", "a\n"))
	s.contains(s.Print("go").Stderr, "only the flag --pr-flow")
	s.equal("requests", len(s.forge.Requests()), 0)

	s.Model.Script(write("b.txt", "b\n"), flow("ready"))
	s.Print("go", "--pr-flow")
	s.awaitMerge()
	s.equal("published", s.published(), "b.txt")
	s.equal("granted by", s.state().Grant.By, "flag")
}

func TestTheGrantSurvivesAResumeButNotAForkOrOff(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.UseRealPi()
	s.draft()
	file := s.pi.State().SessionFile
	s.crashAndResume()
	s.say(write("b.txt", "b\n"), flow("publish"))
	s.succeeded("pr_flow")
	s.equal("dialogs after the resume", s.count("dialog", ""), 0)

	resumed := s.pi
	s.pi = s.Start("--fork", file, "--pr-flow")
	s.say(write("c.txt", "c\n"))
	s.contains(s.succeeded("write"), "Another session, which is still open")
	s.pi.Quit()

	s.pi = resumed
	s.pi.Type("/pr-flow off")
	s.pi.AwaitNotify("grant has ended")
	s.say(flow("publish"))
	s.equal("publishing failed", s.pi.AwaitTool("pr_flow").Failed, true)
	s.equal("published", s.published(), "b.txt\ngreeting.txt")
}

func TestTheGrantIsForOneBranchAndOneRepository(t *testing.T) {
	s := onGitHub(t)
	s.draft()
	branch, base := s.state().Grant.Branch, s.forge.Head("main")
	s.Repo.Git("switch", "main")
	s.change("Don't allow", write("b.txt", "b\n"), flow("publish"))
	s.equal("refusal", s.pi.AwaitTool("pr_flow").Details["refusal"], "other-branch")
	s.equal("main", s.Repo.Head(), base)

	other := s.forge.Sibling()
	s.Repo.Git("switch", branch)
	s.Repo.Git("remote", "set-url", "--push", "origin", other.Remote)
	s.say(flow("publish"))
	s.equal("refusal", s.pi.AwaitTool("pr_flow").Details["refusal"], "not-granted")
	s.equal("the other repository's branch", other.Head(branch), "")
}

func TestEarlierEditsAndSecretsStayOut(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	const middle = "2\n3\n4\n5\n6\n7\n8\n"
	s.forge.Push(forgetest.Reviewer, "main", "shared.txt", "1\n"+middle+"9\n")
	s.Repo.Git("pull", "--ff-only")
	s.Repo.Write("shared.txt", "mine\n"+middle+"9\n")
	s.Repo.Write("README.md", "mine\n")
	s.Repo.Write("notes-\xff.txt", "mine\n")
	s.Repo.Git("add", "README.md")

	s.pi = s.Start("--pr-flow", "--review-minutes", "0", "--wait-for-checks", "off")
	s.change("Allow", testkit.Bash("sed -i.log s/9/nine/ shared.txt; echo KEY=1 > .env"))
	s.contains(s.succeeded("bash"), "left out .env: looks like a secret")
	s.crashAndResume()
	s.say(testkit.Bash("sed -i.log s/nine/NINE/ shared.txt"), flow("publish"))
	s.equal("published", s.published(), "shared.txt")
	s.equal("shared.txt as committed", s.Repo.Git("show", "HEAD:shared.txt"), "1\n"+middle+"NINE")
	s.equal("shared.txt on disk", s.Repo.Read("shared.txt"), "mine\n"+middle+"NINE\n")
	s.contains(s.Repo.Status(), "M  README.md")

	s.say(write("README.md", "mine, reworded\n"), flow("ready"))
	s.contains(s.pi.AwaitMessage("handed over").Text, "README.md overlap")
	s.equal("published", s.published(), "shared.txt")
}

func TestEditsToTheUsersNewFileHoldTheMerge(t *testing.T) {
	for name, c := range map[string]struct {
		users, published string
		release          func(*story)
	}{
		"included": {"package stub\n", "greeting.txt\nstub.go", func(s *story) {
			s.pi.Send(args{"type": "prompt", "message": "/pr-flow include"})
			s.pi.Answer(s.pi.AwaitDialog(), "Include them")
		}},
		"empty, and left": {"", "greeting.txt", func(s *story) { s.say(publishing("leave", "stub.go")) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			s.Repo.Write("stub.go", c.users)
			s.draft("--review-minutes", "0", "--wait-for-checks", "off")
			s.say(write("stub.go", c.users+"\nfunc Needed() {}\n"), flow("ready"))
			s.contains(s.succeeded("pr_flow"), "left out stub.go: it is a new file of the user's")
			s.contains(s.pi.AwaitMessage("handed over").Text, "stub.go")
			s.equal("published", s.published(), "greeting.txt")
			c.release(s)
			s.pi.AwaitMessage("request merged")
			s.equal("merged", s.forge.Bare().Git("diff", "--name-only", "main~", "main"), c.published)
		})
	}
}

func TestWritingInAFileThatWasLeftOutHoldsTheMergeAgain(t *testing.T) {
	for name, c := range map[string]struct {
		create func(*story)
		holds  string
	}{
		"the user's": {func(s *story) { s.Repo.Write("stub.go", "stub\n"); s.say(write("stub.go", "stub\nfirst\n")) }, "edits to stub.go"},
		"unclear":    {func(s *story) { s.say(testkit.Bash("perl -e 'open F, q(>stub.go); print F qq(stub\\nfirst\\n)'")) }, "changes to stub.go"},
	} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			s.draft("--review-minutes", "0", "--wait-for-checks", "off")
			c.create(s)
			s.say(publishing("leave", "stub.go"))
			s.say(write("stub.go", "stub\nfirst\nfunc Needed() {}\n"), flow("ready"))
			s.blocked(c.holds)
			s.say(publishing("leave", "stub.go"))
			s.awaitMerge()
		})
	}
}

func TestTheAgentCannotCommitEarlierEditsUnasked(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Write("README.md", "mine\n")
	s.draft()
	s.change("no", testkit.Bash("git commit -am All"))
	s.equal("status", strings.TrimSpace(s.Repo.Status()), "M README.md")
}

func TestTheFlowWaitsForHerald(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Write("a.txt", "a\n")
	s.pi = s.Start("--pr-flow")
	s.Model.Script(write("b.txt", "b\n"), flow("publish"))
	s.pi.Type("/herald commit")
	s.equal("refusal", s.pi.AwaitTool("pr_flow").Details["refusal"], "herald-running")
	s.equal("dialogs", s.count("dialog", ""), 0)
}

func TestAFlowThatNeverCommittedDoesNotHoldUpOtherBranches(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Write("mine.txt", "mine\n")
	s.pi = s.Start("--pr-flow")
	s.change("Allow", flow("publish"))
	result := s.pi.AwaitTool("pr_flow")
	s.contains(result.Text, "mine.txt stay out", "nothing to request")
	s.Repo.Git("switch", "main")
	s.change("Allow", write("a.txt", "a\n"))
	s.equal("published", s.published(), "a.txt")
}

func TestAFlowThatNeverCommittedStartsFromAPulledTarget(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Write("mine.txt", "mine\n")
	s.pi = s.Start("--pr-flow")
	s.change("Allow", flow("publish"))
	s.forge.Push(forgetest.Reviewer, "main", "README.md", "theirs\n")
	s.Repo.Git("switch", "main")
	s.Repo.Git("branch", "--delete", s.state().Grant.Branch)
	s.Repo.Git("pull", "--ff-only")
	s.Repo.Write("README.md", "theirs\nmine\n")
	s.say(write("a.txt", "a\n"), flow("publish"))
	s.equal("published", s.published(), "a.txt")
}
