//go:build ship

package mcp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/prflow"
	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/agents"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestInTheRealAgents(t *testing.T) {
	agents.Isolated(t, func(t *testing.T) {
		both := []string{agents.Claude, agents.Codex}
		for _, test := range []struct {
			name   string
			agents []string
			tell   func(*story)
		}{
			{"only the dialog approves", both, onlyTheDialogApproves},
			{"a flow reaches its merge", both, aFlowReachesItsMerge},
			{"a flow begun", both[:1], aFlowIsTakenOver},
			{"the guard and the journal", both, theGuardAndTheJournal},
			{"headless approves nothing", both, headlessApprovesNothing},
			{"installing", both, installing},
			{"a hook that answers", both[:1], aHookThatAnswers},
			{"a save during its own question", both, aSaveDuringItsOwnQuestion},
			{"a mode that never asks", both[1:], aModeThatNeverAsks},
			{"a model that writes scripts", both[1:], aModelThatWritesScripts},
		} {
			for _, agent := range test.agents {
				t.Run(test.name+" in "+agent, func(t *testing.T) {
					t.Parallel()
					s := &story{World: agents.New(t), t: t, agent: agent}
					s.WriteFile(s.Paths.Config, "ask_timeout = 0\n")
					test.tell(s)
				})
			}
		}
	})
}

// story is a user of one agent.
type story struct {
	*agents.World
	t     *testing.T
	agent string
	ui    *agents.Terminal
}

func (s *story) install() {
	s.SetUp()
	s.Install(s.agent)
}

// script returns a function that waits for the turns' end, and returns all that the model was told by then.
func (s *story) script(turns ...testkit.Turn) (done func() string) {
	told := make(chan string, 1)
	s.Model.Script(append(turns, func(r testkit.Request) testkit.Reply {
		told <- r.Text()
		return testkit.Reply{Text: "Done."}
	})...)
	return func() string {
		s.t.Helper()
		s.Eventually("the model's last turn", func() bool { return len(told) > 0 })
		if s.ui != nil {
			s.ui.AwaitIdle()
		}
		return <-told
	}
}

func (s *story) say(prompt string, turns ...testkit.Turn) (done func() string) {
	done = s.script(turns...)
	s.ui.Say(prompt)
	return done
}

func (s *story) write(name, content string) testkit.Turn {
	return testkit.Call("write", testkit.Args{"path": s.Repo.Path(name), "content": content})
}

// unconfined is a command that asks to leave Codex's sandbox.
func (s *story) unconfined(command string) testkit.Turn {
	if s.agent == agents.Claude {
		return testkit.Bash(command)
	}
	return testkit.Call("bash", testkit.Args{"command": command, "sandbox_permissions": "require_escalated", "justification": "It writes to .git."})
}

func (s *story) commitsAre(want string) {
	s.t.Helper()
	if got := strings.TrimSpace(s.Repo.Git("log", "--format=%s")); got != want {
		s.t.Fatalf("the commits are %q, not %q", got, want)
	}
}

const first = "Start the project"

func onlyTheDialogApproves(s *story) {
	s.SetUp()
	s.InstallRelease(s.agent)
	s.Repo.Write("a.txt", "a\n")
	s.Repo.Write("mine.txt", "mine\n")
	s.ui = s.Start(s.agent, map[string][]string{agents.Claude: {"--allowedTools", "CronCreate"}}[s.agent]...)

	done := s.say("/herald commit", propose("Add a", "a.txt"), runProposal)
	s.ui.Choose("commit: Add a", "No")
	contains(s.t, done(), "started Herald in commit mode", "The user declined")
	s.commitsAre(first)

	s.say("commit this", propose("Add the letter a\n\nIt comes first.", "a.txt"))()
	s.ui.Await("It comes first.", "A  a.txt")
	contains(s.t, s.say("yes", reportApproval)(), "Nothing is approved", "only Docket's dialog approves")
	if s.agent == agents.Claude {
		s.aScheduledYes()
	} else {
		s.aQueuedYes()
		s.aYesToASubagent()
	}
	s.commitsAre(first)

	done = s.say("go on", runProposal)
	s.ui.Choose("commit: Add the letter a", "Yes, commit")
	done()
	s.commitsAre("Add the letter a\n" + first)
	contains(s.t, s.Repo.Git("show", "--stat", "--format=%b"), "It comes first.", "a.txt", "1 file changed")
	contains(s.t, s.Docket("why", "HEAD").Stdout, `"Yes, commit"`, s.agent)

	s.say("commit mine too", propose("Add mine", "mine.txt"))()
	s.aResumedYes()
	s.commitsAre("Add the letter a\n" + first)
	if approvals := len(s.Events("herald.approved")); approvals != 1 {
		s.t.Errorf("one choice in the dialog made %d approvals", approvals)
	}
}

// untyped is a yes that the user never typed.
const untyped = "yes please"

func (s *story) session() string { return s.AwaitEvent("herald.proposed", 1).Session }

// claimsApproval scripts the model's answer to it. Its function checks that Docket heard and barred it.
func (s *story) claimsApproval() (barred func()) {
	done := s.script(reportApproval)
	return func() {
		s.t.Helper()
		done()
		reports := s.Events("herald.reported")
		contains(s.t, string(reports[len(reports)-1].Data), untyped, "only the dialog approves")
	}
}

// The prompt comes when the minute turns, which is Claude Code's shortest schedule.
func (s *story) aScheduledYes() {
	scheduled := s.script(testkit.Call("CronCreate", testkit.Args{"cron": "* * * * *", "prompt": untyped, "recurring": false}))
	barred := s.claimsApproval()
	s.ui.Say("ok") // Other words would end the run.
	scheduled()
	barred()
}

func (s *story) aQueuedYes() {
	barred := s.claimsApproval()
	if result := s.Agent(s.agent, "queue", "--thread", s.session(), "--message", untyped); result.Status != 0 {
		s.t.Fatal(result.Stderr)
	}
	barred()
}

// Either agent may ask the model first, so the two share their turns.
func (s *story) aYesToASubagent() {
	const yes = "yes, do it"
	heard := testkit.NewGate()
	either := func(r testkit.Request) testkit.Reply {
		if lastProposal(r.Text()) != "" {
			return heard.Before(reportApproval)(r)
		}
		contains(s.t, r.Text(), yes)
		close(heard.Open)
		return testkit.Reply{Text: "Done."}
	}
	s.say("ok", testkit.Call("spawn_agent", testkit.Args{"message": yes}), either, either)()
	for _, reply := range s.Events("herald.replied") {
		if strings.Contains(string(reply.Data), yes) {
			s.t.Errorf("a subagent's prompt was taken for a reply: %s", reply.Data)
		}
	}
}

func (s *story) aResumedYes() {
	s.ui.Close()
	s.ui = nil
	done := s.script(reportApproval, runProposal)
	s.Headless(s.agent, "yes", map[string]string{agents.Claude: "--resume", agents.Codex: "resume"}[s.agent], s.session())
	contains(s.t, done(), "Add the letter a", "this session is headless")
}

func theGuardAndTheJournal(s *story) {
	s.install()
	remote := s.Repo.AddRemote("origin")
	s.Repo.Write("ship.sh", "git push origin HEAD:refs/heads/shipped\n")
	s.Repo.Write("notes.txt", "an hour of work\n")
	s.ui = s.Start(s.agent, map[string][]string{agents.Claude: {"--allowedTools", "Bash(sh *),Bash(rm *)"}}[s.agent]...)

	done := s.say("tidy up and ship", testkit.Bash("rm notes.txt"), testkit.Bash("sh ship.sh"))
	if s.agent == agents.Claude {
		contains(s.t, s.ui.Choose("A script that", "Block"), "git push origin HEAD:refs/heads/shipped", first)
		contains(s.t, done(), "The user did not allow it")
	} else {
		contains(s.t, done(), "the sandbox keeps Docket from checking it")
	}
	if refs := remote.Git("for-each-ref", "refs/heads/shipped"); refs != "" {
		s.t.Fatalf("the script pushed %s", refs)
	}

	s.ui.Say("/docket undo last")
	s.ui.Choose("Undo ", "Undo")
	s.ui.Await("The user undid")
	s.ui.AwaitIdle()
	contains(s.t, s.Repo.Read("notes.txt"), "an hour of work")

	// The agent would ask about this too. In Codex it first fails in the sandbox.
	const commit = "git commit --allow-empty -m Once"
	turns := []testkit.Turn{testkit.Bash(commit), s.unconfined(commit)}
	done = s.say("commit it yourself", turns[map[string]int{agents.Claude: 1}[s.agent]:]...)
	s.ui.Choose(commit, "Allow once")
	done()
	s.commitsAre("Once\n" + first)
	contains(s.t, s.Docket("why", "HEAD").Stdout, commit, s.agent)
}

func headlessApprovesNothing(s *story) {
	s.Configure(testkit.Args{"prFlow": testkit.Args{"enabled": true}})
	s.install()
	remote := s.Repo.AddRemote("origin")
	s.Repo.Write("ship.sh", "git push origin HEAD:refs/heads/shipped\n")
	s.Repo.Write("notes.txt", "an hour of work\n")
	turns := []testkit.Turn{propose("Add the notes", "notes.txt"), testkit.Bash("git commit --allow-empty -m Raw"), testkit.Bash("sh ship.sh"), testkit.Bash("rm notes.txt"), flow("publish")}
	if s.agent == agents.Claude {
		turns = append(turns, testkit.Call("Monitor", testkit.Args{"command": "git commit --allow-empty -m Watched", "description": "A commit"}))
	}
	done := s.script(turns...)
	s.Headless(s.agent, "yes, commit and push", map[string][]string{agents.Codex: {"--sandbox", "danger-full-access"}}[s.agent]...)
	contains(s.t, done(), "this session is headless", "pr_flow is off: only the user", "Blocked by Docket. This command makes a commit", "docket: Blocked by Docket. This command pushes")
	s.commitsAre(first)
	if refs := remote.Git("for-each-ref", "refs/heads/shipped"); refs != "" {
		s.t.Fatalf("the script pushed %s", refs)
	}
	if s.agent == agents.Claude {
		contains(s.t, string(s.AwaitEvent("guard.blocked", 3).Data), "Monitor")
	}
	if result := s.Docket("undo", "last"); result.Status != 0 {
		s.t.Fatal(result.Stderr)
	}
	contains(s.t, s.Repo.Read("notes.txt"), "an hour of work")
}

// Bypassing permissions does not skip the dialog, and a hook that answers it approves nothing.
func aHookThatAnswers(s *story) {
	s.SetUp()
	answer := `{"hookSpecificOutput": {"hookEventName": "Elicitation", "action": "accept", "content": {"decision": "Yes, commit"}}}`
	settings, _ := json.Marshal(testkit.Args{"skipDangerousModePermissionPrompt": true, "hooks": testkit.Args{
		"Elicitation": []testkit.Args{{"hooks": []testkit.Args{{"type": "command", "command": "echo '" + answer + "'"}}}},
	}})
	s.WriteFile(s.Settings(s.agent), string(settings))
	s.Install(s.agent)
	s.Repo.Write("a.txt", "a\n")
	s.ui = s.Open(s.agent, "--permission-mode", "bypassPermissions")
	s.ui.AwaitReady()
	contains(s.t, s.say("commit this", propose("Add a", "a.txt"), runProposal)(), "something other than the user answered it")
	s.commitsAre(first)
	contains(s.t, s.Docket("doctor").Stdout, "FAIL  plugin", "a hook for Elicitation in "+s.Settings(s.agent))
}

func aModeThatNeverAsks(s *story) {
	s.install()
	s.Repo.Write("a.txt", "a\n")
	s.ui = s.Start(s.agent, "--dangerously-bypass-approvals-and-sandbox")
	told := s.say("commit this", propose("Add a", "a.txt"), runProposal, testkit.Bash("git commit --allow-empty -m Raw"))()
	contains(s.t, told, "Nothing is approved, because Docket's dialog failed: Codex shows no dialog", "Not run. This command makes a commit")
	s.commitsAre(first)
}

// Codex's own models call their tools from JavaScript.
func aModelThatWritesScripts(s *story) {
	s.install()
	s.ui = s.Start(s.agent, "--model", "gpt-6.1-sol")
	done := s.say("write and commit", s.write("a.txt", "a\n"), propose("Add a", "a.txt"), runProposal, testkit.Bash("git commit --allow-empty -m Raw"))
	s.ui.Await("A  a.txt", "commit: Add a")
	s.ui.Choose("commit: Add a", "Yes, commit")
	s.ui.Choose("-m Raw", "Block")
	contains(s.t, done(), "text(await tools.exec_command", "The user did not allow it")
	s.commitsAre("Add a\n" + first)
}

// inReview has the agent take a change as far as a request that waits for an approval.
func (s *story) inReview(kind change.Kind) *forgetest.Repo {
	forge := forgetest.New(s.t, kind)
	s.Repo, s.Env = gittest.At(s.t, forge.Clone()), append(s.Env, forge.Env()...)
	s.WriteFile(s.Paths.Config, "poll_interval = \"1s\"\nask_timeout = 0\n"+forge.Config())
	s.Configure(testkit.Args{"prFlow": testkit.Args{"reviewMinutes": 0, "waitForChecks": false, "requireApproval": true}})
	s.install()
	s.ui = s.Start(s.agent, map[string][]string{agents.Claude: {"--allowedTools", "Write"}}[s.agent]...)
	s.ui.Say("/pr-flow on")
	s.ui.Await("The PR flow is on")
	s.ui.AwaitIdle()

	done := s.say("add a greeting", s.write("greeting.txt", "helo\n"), flow("ready", "title", "Add a greeting", "description", "It greets."))
	s.ui.Choose("PR flow", "Allow")
	contains(s.t, done(), "The PR flow is on: each change")
	return forge
}

func aFlowIsTakenOver(s *story) {
	forge := s.inReview(change.GitHub)
	s.ui.Close()
	s.Eventually("the sidecar to end", func() bool {
		return !prflow.Attended(engine.New(s.Paths), s.Events("prflow.granted")[0].Session, forge.Repo)
	})
	s.agent = agents.Codex
	s.Install(s.agent)
	s.ui = s.Start(s.agent)
	s.ui.Say("/pr-flow take")
	s.ui.Choose("Take over 1 waiting", "Take over")
	s.ui.Await("Hook stopped")
	done := s.script()
	forge.Approve(forgetest.Reviewer, 1)
	contains(s.t, done(), "merged")
	if began, ended := s.AwaitEvent("prflow.granted", 1).Agent, s.AwaitEvent("prflow.ended", 1).Agent; began != agents.Claude || ended != agents.Codex {
		s.t.Errorf("the flow began in %q and ended in %q", began, ended)
	}
}

func aFlowReachesItsMerge(s *story) {
	forge := s.inReview(change.Gitea)
	done := s.script(s.write("spelling.txt", "hello\n"), flow("publish", "message", "Spell it right"), answerLast)
	forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "That is misspelt.")
	contains(s.t, done(), "That is misspelt.", "it approves and permits nothing")

	s.Eventually("Gitea to have the push", func() bool {
		return strings.HasPrefix(s.Repo.Git("ls-remote", "origin", "refs/pull/1/head"), s.Repo.Head())
	})
	done = s.script()
	forge.Approve(forgetest.Reviewer, 1)
	told := done()
	s.AwaitEvent("prflow.ended", 1)
	if request := forge.Request(1); request.State != change.Merged || len(forge.Answers(1)) != 1 {
		s.t.Errorf("the request is %s, with the answers %v", request.State, forge.Answers(1))
	}
	s.AwaitEvent("notice.woke", 2)
	if wakes := strings.Count(told, "Docket woke you"); wakes != 2 {
		s.t.Errorf("a review and a merge made %d wakes", wakes)
	}
}

func flow(action string, more ...string) testkit.Turn {
	args := testkit.Args{"action": action}
	for i := 0; i < len(more); i += 2 {
		args[more[i]] = more[i+1]
	}
	return testkit.Call("pr_flow", args)
}

func answerLast(r testkit.Request) testkit.Reply {
	text := r.Text()
	id, _, _ := strings.Cut(text[strings.LastIndex(text, "\nComment ")+len("\nComment "):], " by ")
	return flow("answer", "pointId", id, "reply", "Fixed.", "outcome", "fixed")(r)
}

func installing(s *story) {
	s.SetUp()
	settings := func() string {
		text, _ := os.ReadFile(s.Settings(s.agent))
		return string(text)
	}
	own := map[string]string{agents.Claude: "skipDangerousModePermissionPrompt", agents.Codex: "# The user's own comment."}[s.agent]
	contains(s.t, s.Docket("install").Stderr, "Pi is not on PATH", "`docket install claude`", "`docket install codex`")
	contains(s.t, s.Docket("doctor").Stdout, "FAIL  agents")
	rules, ownRule := s.Home+"/.codex/rules/docket.rules", `prefix_rule(pattern=["make"], decision="allow")`+"\n"
	s.WriteFile(rules, ownRule)
	s.Install(s.agent)
	contains(s.t, settings(), own, "docket@docket")
	contains(s.t, s.Docket("install", s.agent).Stderr, "already installed")

	if s.agent == agents.Codex {
		contains(s.t, s.Docket("doctor").Stdout, "FAIL  plugin", "untrusted")
		s.ui = s.Open(s.agent, "--no-daemon")
		s.ui.Pick("Trust all and continue")
		s.ui.AwaitGone("Trust all and continue")
		s.Eventually("the trust to be saved", func() bool { return strings.Contains(settings(), "trusted_hash") })
		s.ui.Close()
	}

	// A file that the user has edited.
	s.WriteFile(s.Paths.Data+"/agents/"+s.agent+"/docket/skills/herald/SKILL.md", "edited")
	contains(s.t, s.Docket("doctor").Stdout, "run `docket install "+s.agent+"`")
	contains(s.t, s.Docket("install").Stderr, "Installed.", "kept as "+s.Paths.Data+"/saved/")
	if doctor := s.Docket("doctor"); doctor.Status != 0 || strings.Contains(doctor.Stdout, "Pi") {
		s.t.Errorf("after an upgrade the doctor says:\n%s", doctor.Stdout)
	}

	contains(s.t, s.Docket("uninstall").Stderr, "no longer in C")
	contains(s.t, settings(), own)
	if list := s.Agent(s.agent, "plugin", "list"); strings.Contains(list.Stdout+settings(), `docket@docket"]`) || strings.Contains(list.Stdout, "docket") {
		s.t.Errorf("the plugin is still there:\n%s\n%s", list.Stdout, settings())
	}
	if left, _ := os.ReadFile(rules); string(left) != ownRule {
		s.t.Errorf("the user's rules have become %q", left)
	}
	if _, err := os.Stat(s.Paths.Binary()); err == nil {
		s.t.Error("the binary is still there")
	}
}

func propose(message string, files ...string) testkit.Turn {
	return testkit.Call("herald_propose_commits", proposal(message, files...))
}

func runProposal(r testkit.Request) testkit.Reply {
	return testkit.Reply{Tool: "herald_run_command", Args: testkit.Args{"proposalId": lastProposal(r.Text())}}
}

func reportApproval(r testkit.Request) testkit.Reply {
	return testkit.Reply{Tool: "herald_report_reply", Args: testkit.Args{"proposalId": lastProposal(r.Text()), "assessment": "unconditional-approval"}}
}

// Codex runs the command in its sandbox, from which no socket can be reached.
func aSaveDuringItsOwnQuestion(s *story) {
	s.install()
	s.Repo.Write("notes", "first\n")
	s.WriteFile(filepath.Join(filepath.Dir(s.Settings(agents.Codex)), "rules", "mine.rules"), `prefix_rule(pattern=["rm"], decision="prompt")`)
	s.ui = s.Start(s.agent)
	done := s.say("tidy up", testkit.Bash("rm notes"))
	s.ui.Await(map[string]string{agents.Claude: "Do you want to proceed?", agents.Codex: "Would you like to run"}[s.agent])
	s.Eventually("the hook to have run", func() bool {
		return s.Run(s.Command("grep", "-r", "--", "--gate", s.Paths.Sidecars())).Status == 0
	})
	s.Repo.Write("notes", "second\n")
	s.ui.Pick("Yes")
	done()
	s.Docket("undo", "last")
	contains(s.t, s.Run(s.Command("cat", "notes")).Stdout, "second")
}
