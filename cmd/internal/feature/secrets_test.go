package feature_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// These are built here so that no scanner takes this file for a leak.
var (
	madeUp      = strings.Repeat("MadeUp123", 4)
	tokenLine   = "const token = 'ghp_" + madeUp + "';\n"
	madeUpKey   = "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n" + strings.Repeat(madeUp+madeUp+"\n", 3) + "-----END OPENSSH PRIVATE KEY-----\n"
	failingHook = "echo 'DB_PASSWORD=" + madeUp + "'; echo '+ mysql -p" + madeUp + " app'; exit 1"
)

// clone is a session in a clone of a repository on a forge.
type clone struct {
	*testkit.World
	t     *testing.T
	forge *forgetest.Repo
	pi    *testkit.Pi
}

func newClone(t *testing.T, w *testkit.World, branch string, env ...string) *clone {
	c := &clone{World: w, t: t, forge: forgetest.New(t, change.GitHub)}
	c.Repo, c.Env = gittest.At(t, c.forge.Clone()), append(append(c.Env, c.forge.Env()...), env...)
	c.WriteFile(c.Paths.Config, "poll_interval = \"300ms\"\n"+c.forge.Config())
	c.Repo.Git("switch", "-c", branch)
	return c
}

func (c *clone) say(text string, turns ...testkit.Turn) {
	c.Model.Script(turns...)
	c.pi.Prompt(text)
}

// startFlow has the agent write a file, and grants the flow that this begins.
func (c *clone) startFlow(path, content string) {
	c.pi = c.Start("--pr-flow", "--wait-for-checks", "off")
	c.Model.Script(write(path, content))
	c.pi.Type("make the change")
	c.pi.Answer(c.pi.AwaitDialog(), "Allow")
	c.pi.AwaitSettled()
}

func write(path, content string) testkit.Turn {
	return testkit.Call("write", testkit.Args{"path": path, "content": content})
}

func commit(message string, files ...string) testkit.Turn {
	return testkit.Call("herald_propose_commits", testkit.Args{"commits": []testkit.Args{{"message": message, "files": files}}})
}

func (c *clone) want(text string, parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (c *clone) modelSaw() (all string) {
	for _, request := range c.Model.Requests() {
		all += request.Text()
	}
	return all
}

func (c *clone) logged() (all string) {
	for _, record := range c.Events() {
		all += string(record.Data) + "\n"
	}
	return all
}

func (c *clone) wantNoLeak(places ...string) {
	c.t.Helper()
	for _, text := range places {
		if at := strings.Index(text, "MadeUp123"); at >= 0 {
			c.t.Errorf("a secret got out: %q", text[max(0, at-200):at+9])
		}
	}
}

// eachName runs a story with a variable whose value is part of names. Only what
// is no secret can be in a message too.
func eachName(t *testing.T, story func(c *clone, name, message string)) {
	t.Run("the key of a ticket, in Pi", func(t *testing.T) {
		t.Parallel()
		story(newClone(t, testkit.New(t), "PROJ-1234-fix", "JIRA_ISSUE_KEY=PROJ-1234"), "PROJ-1234", "PROJ-1234: Fix it")
	})
	t.Run("secrets", func(t *testing.T) {
		t.Parallel()
		env := []string{"DB_PASSWORD=orchid42", "A_TOKEN=" + forgetest.Reviewer, "B_TOKEN=unit-tests", "C_TOKEN=127.0.0.1"}
		story(newClone(t, inprocess.New(t), "orchid42-fix", env...), "orchid42", "Fix it")
	})
}

func TestHeraldWorksWithAVariablesValueInItsNames(t *testing.T) {
	t.Parallel()
	eachName(t, func(c *clone, name, message string) {
		branch, file := name+"-fix", name+".md"
		c.Repo.Write(file, "notes\n")
		c.pi = c.Start()
		c.say("/herald commit", commit(message, file))
		c.want(c.modelSaw(), "The current branch is "+branch, "?? "+file)
		c.want(c.pi.AwaitMessage("**Proposal").Text, branch, file, message)
		c.pi.Type("yes")
		c.AwaitEvent("herald.ended", 1)
		c.pi.AwaitMessage("You replied")

		c.say("/herald request", testkit.Call("herald_propose_request", testkit.Args{"sourceBranch": branch, "targetBranch": "main", "title": message, "description": message}))
		c.want(c.modelSaw(), fmt.Sprintf("sourceBranch is %q", branch))
		c.pi.AwaitMessage("**Proposal")
		c.pi.Type("yes")
		c.want(c.pi.AwaitMessage("You replied").Text, "opened "+c.forge.Request(1).URL)
		c.want(c.Repo.Git("show", "--name-only", c.forge.Head(branch)), message, file)
		c.want(c.forge.Request(1).Title, message)
	})
}

func TestTheFlowWorksWithAVariablesValueInItsNames(t *testing.T) {
	t.Parallel()
	eachName(t, func(c *clone, name, message string) {
		c.startFlow(name+".md", "notes\n")
		c.say("finish", write(name+".md", "more\n"), testkit.Call("pr_flow", testkit.Args{"action": "ready", "message": message, "title": message}))
		c.want(c.pi.AwaitTool("pr_flow").Text, "ready for review")
		c.want(c.Repo.Git("show", "--name-only", c.forge.Head(name+"-fix")), message, name+".md")
		c.forge.SetCheck(c.Repo.Head(), change.Check{Name: "unit-tests", State: change.Passed})
		c.forge.Approve(forgetest.Reviewer, 1)
		c.want(string(c.AwaitEvent("prflow.ended", 1).Data), "merged")
		c.pi.AwaitMessage("pull request merged")
		c.want(c.forge.Request(1).Title, message)
		if reviews := len(c.Events("prflow.reviewed")); reviews != 1 {
			c.t.Errorf("one review was recorded %d times", reviews)
		}
	})
}

func TestHeraldFlagsSecretsAndKeepsThemFromTheModel(t *testing.T) {
	t.Parallel()
	c := newClone(t, inprocess.New(t), "topic")
	c.Repo.Write("old.js", tokenLine+"one\n")
	c.Repo.Commit("Start with GH_TOKEN=" + madeUp)
	c.Repo.Write("old.js", tokenLine+"one\ntwo\n")
	c.Repo.Write("client.js", "// The client.\n"+tokenLine)
	c.Repo.Write("deploy_key", madeUpKey)
	c.Repo.Hook("post-commit", failingHook)
	c.pi = c.Start()
	c.say("/herald commit", commit("Add all", "."))
	c.want(c.modelSaw(), "client.js (looks like a secret (line 2))", "+two")
	proposal := c.pi.AwaitMessage("**Proposal").Text
	c.want(proposal, "⚠ looks like a secret (line 2)", "⚠ looks like a secret (line 1)")
	if flags := strings.Count(proposal, "⚠ looks like a secret"); flags != 2 {
		t.Errorf("%d files are flagged:\n%s", flags, proposal)
	}
	c.pi.Type("yes")
	c.want(c.pi.AwaitMessage("You replied").Text, "DB_PASSWORD=[redacted]", "mysql -p[redacted] app")
	c.Repo.Hook("pre-commit", failingHook)
	c.Repo.Write("more.txt", "more\n")
	c.say("commit this", commit("Add more", "more.txt"))
	c.want(c.modelSaw(), "the user has been shown no proposal", "DB_PASSWORD=[redacted]")
	c.wantNoLeak(c.modelSaw(), c.logged())
	for _, shown := range c.pi.Seen(func(testkit.Output) bool { return true }) {
		c.wantNoLeak(string(shown.Raw))
	}
}

func TestHeraldFlagsSecretsInTheCommitsThatItWouldPush(t *testing.T) {
	t.Parallel()
	c := newClone(t, inprocess.New(t), "topic")
	c.Repo.Write("client.js", tokenLine)
	c.Repo.Commit("Add a client")
	c.pi = c.Start()
	c.say("/herald request", testkit.Call("herald_propose_request", testkit.Args{"sourceBranch": "topic", "targetBranch": "main", "title": "A client", "description": "New."}))
	c.want(c.pi.AwaitMessage("**Proposal").Text, "⚠ In these commits, client.js looks like a secret (line 1)", "Look twice")
}

func TestTheFlowLeavesSecretsOut(t *testing.T) {
	t.Parallel()
	c := newClone(t, inprocess.New(t), "topic")
	filler := strings.Repeat("// a line\n", 10)
	c.Repo.Write("client.js", "// The client.\n")
	c.Repo.Write("config.js", filler)
	c.Repo.Commit("Start")
	c.Repo.Write("config.js", tokenLine+filler) // The user's own, from before the session.
	c.startFlow("a.txt", "alpha\n")
	publish := testkit.Call("pr_flow", testkit.Args{"action": "publish", "message": "More"})
	c.say("go on", write("client.js", "// The client.\n"+tokenLine), write("deploy_key", madeUpKey), write("config.js", tokenLine+filler+"// new\n"), publish)
	c.want(c.pi.AwaitTool("pr_flow").Text, "left out client.js: looks like a secret (line 2)", "left out deploy_key")
	published := c.Repo.Git("log", "--patch", c.forge.Head("topic"))
	c.want(published, "+// new")

	c.Repo.Hook("pre-commit", "cat client.js >>a.txt; git add a.txt")
	c.say("go on", write("a.txt", "beta\n"), publish)
	c.wantNoLeak(published, c.Repo.Git("log", "--patch", "topic"), c.logged())
}

func TestReviewsAndHooksReachTheModelWithoutSecrets(t *testing.T) {
	t.Parallel()
	c := newClone(t, inprocess.New(t), "topic")
	c.startFlow("a.txt", "alpha\n")
	c.Repo.Hook("pre-commit", failingHook)
	c.Model.Script(write("a.txt", "beta\n"), testkit.Call("pr_flow", testkit.Args{"action": "publish"}), testkit.Call("pr_flow", testkit.Args{"action": "status"}))
	c.forge.Comment(forgetest.Reviewer, 1, "Try `curl -u ci:"+madeUp+" https://ci.example`.")
	c.want(c.pi.AwaitTool("pr_flow").Text, "DB_PASSWORD=[redacted]")
	c.want(c.pi.AwaitTool("pr_flow").Text, "Try `curl -u ")
	c.pi.AwaitSettled()
	c.wantNoLeak(c.modelSaw(), c.logged())
}

func TestSummariesAreMadeWithoutSecrets(t *testing.T) {
	t.Parallel()
	c := newClone(t, inprocess.New(t), "topic")
	c.Repo.Write("client.js", tokenLine)
	c.Repo.Write("deploy_key", madeUpKey)
	c.Repo.Commit("Log in with --password " + madeUp)
	c.pi = c.Start()
	for tool, arguments := range map[string]testkit.Args{"diff": {"ref": "HEAD~1"}, "log": {}, "blame": {"path": "deploy_key"}} {
		c.say("sum it up", testkit.Call("git_"+tool+"_summary", arguments), testkit.Say("The gist."))
		c.want(c.pi.AwaitTool("git_"+tool+"_summary").Text, "The gist.")
	}
	c.want(c.modelSaw(), "const token = '[redacted]'")
	c.wantNoLeak(c.modelSaw())
}

func TestACommandsCredentialsStayOutOfTheLog(t *testing.T) {
	t.Parallel()
	c := newClone(t, inprocess.New(t), "topic")
	command := "DB_PASSWORD='P@ss opensesame' deploy --password tangerine; gh secret set NPM --body plainwords && git push https://me:swordfish@git.example/a.git"
	c.Model.Script(testkit.Bash(command))
	c.pi = c.Start()
	c.pi.Type("deploy")
	c.pi.Dismiss(c.pi.AwaitDialog())
	c.pi.AwaitSettled()
	c.want(c.logged(), "gh secret set NPM --body [redacted]")
	for _, secret := range []string{"opensesame", "tangerine", "plainwords", "swordfish"} {
		if strings.Contains(c.logged(), secret) {
			t.Errorf("the log holds %s:\n%s", secret, c.logged())
		}
	}
}
