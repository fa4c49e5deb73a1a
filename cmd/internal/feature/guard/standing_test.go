package guard_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

const featureRule = "[[rule]]\nverdict = \"allow\"\nacts = [\"commit\", \"push\"]\nbranches = [\"top*\"]\n"

const blockingRule = "[[rule]]\nverdict = \"block\"\nacts = [\"commit\"]\n"

// busyDay is twenty commits and three pushes of one branch.
func busyDay() (commands []string) {
	for i := 1; i <= 20; i++ {
		commands = append(commands, fmt.Sprintf("echo %d >> work.txt && git add -A && git commit -qm 'Step %[1]d'", i))
		if i%6 == 2 && i > 2 {
			commands = append(commands, "git push -q -u origin topic")
		}
	}
	return commands
}

func TestABusyDayTakesTwoQuestions(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	onTopic(w)
	pi := w.Start()
	run(w, pi, busyDay()...)
	wantText(t, answer(pi, "Allow for this session").Text, "commits")
	wantText(t, answer(pi, "Allow for this session").Text, "pushes of topic to", "8 commits", "Step 8")
	wantDialogs(t, pi, 2)
	wantEqual(t, w.Repo.Git("rev-list", "--count", "origin/topic"), "21")
	wantText(t, w.Docket("why", "HEAD").Stdout, "for the session")

	run(w, pi, "git push origin HEAD:main", commit+" --no-verify", "echo TOKEN=x > .env && git add -A && git commit -qm x")
	for _, warning := range []string{"default branch", "skips the repository's hooks", ".env (looks like a secret)"} {
		dialog := answer(pi, "Block")
		wantText(t, dialog.Text, warning)
		wantEqual(t, strings.Join(dialog.Options, ", "), "Allow once, Block, Block with a reason")
	}
	wantDialogs(t, pi, 5)
	wantCommits(t, w, "21")
}

func TestABusyDayTakesNoQuestionUnderARuleEvenWithNoUI(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := inprocess.New(t)
	onTopic(w)
	w.WriteFile(w.Paths.Config, "\ufeff"+strings.ReplaceAll(strings.Replace(featureRule, `"allow"`, `" Allow"`, 1), "\n", "\r\n"))
	for _, command := range append(busyDay(), "git switch -q main && "+commit) {
		w.Model.Script(testkit.Bash(command))
	}
	w.Print("go")
	wantEqual(t, w.Repo.Git("rev-list", "--count", "origin/topic"), "21")
	wantEqual(t, w.Repo.Git("rev-list", "--count", "main"), "1")
	wantText(t, w.Docket("why", "topic").Stdout, "allow commit, push on top*", "config.toml, rule 1")
}

func TestSessionPermissionsAreListedRevokedAndNotInherited(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	pi := w.Start()
	w.Model.Script(testkit.Together(testkit.Bash(commit), testkit.Bash("git tag -f v1")))
	pi.Type("go")
	answer(pi, "Allow for this session")
	answer(pi, "Allow for this session")
	wantDialogs(t, pi, 2)
	pi.KillSidecar()
	run(w, pi, commit)
	wantDialogs(t, pi, 2)

	other := w.Start()
	run(w, other, commit)
	answer(other, "Block")
	wantDialogs(t, other, 1)

	pi.Send(testkit.Args{"type": "prompt", "message": "/docket allowed"})
	pi.AwaitNotify("1. commits, in " + w.Repo.Dir)
	answer(pi, "Revoke commits, in "+w.Repo.Dir)
	pi.AwaitNotify("asks again about: commits")
	run(w, pi, "git tag -f v1", commit)
	wantText(t, answer(pi, "Block").Text, commit)
	wantDialogs(t, pi, 4)
	pi.Type("/docket allowed revoke all")
	pi.AwaitNotify("asks again about: merges")
	wantCommits(t, w, "3")
}

func TestTheStrictestCopyOfARepositorysRulesCounts(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.WriteFile(w.Paths.Config, "[[rule]]\nverdict = 'allow'\n")
	verdict := func(want string) {
		t.Helper()
		got, _, _ := strings.Cut(w.Docket("check", commit).Stdout, ":")
		wantEqual(t, got, want)
	}
	verdict("allow")
	w.Repo.Write(".docket.toml", blockingRule)
	verdict("block")
	w.Repo.Commit("Add rules")
	w.Repo.AddRemote("origin")
	w.Repo.Remove(".docket.toml")
	verdict("block")
	w.Repo.Git("push", "-q", "origin", "main")
	w.Repo.Commit("Drop the rules")
	wantText(t, w.Docket("check", commit).Stdout, "block:", "origin/main:.docket.toml, rule 1")
	wantText(t, hook(w, commit), `"permissionDecision":"deny"`, "A rule forbids")
	w.Repo.Git("push", "-q", "origin", "main")
	wantEqual(t, hook(w, commit), "")

	w.Repo.Write(".docket.toml", "[[rule]]\nverdict = 'allow'\nacts = ['force-push']\n")
	result := w.Docket("check", "git push -f origin HEAD:topic")
	wantText(t, result.Stdout+result.Stderr, "ask:", "is ignored")
	w.Repo.Write(".docket.toml", "[[rule]]\nverdict = 'block'\nacts = ['comit']\n")
	verdict("ask")
	wantText(t, w.Docket("check", commit).Stderr, `rule 1: no act is called "comit"`)
}

func hook(w *testkit.World, command string) string {
	claude := w.Command("docket", "hook", "claude")
	claude.Stdin = strings.NewReader(fmt.Sprintf(`{"tool_name": "Bash", "cwd": %q, "tool_input": {"command": %q}}`, w.Repo.Dir, command))
	return w.Run(claude).Stdout
}

func TestTheAgentCannotWriteItselfARule(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	onTopic(w)
	w.Repo.Write(".git/rule", featureRule)
	w.Repo.Script(".git/save.sh", commit)
	w.WriteFile(w.Paths.Config, "")
	pi := w.Start()
	run(w, pi, "cat .git/rule >> "+w.Paths.Config+"; .git/save.sh", commit)
	wantText(t, answer(pi, "Block").Text, commit)
	wantText(t, answer(pi, "Keep the earlier rules").Text, "added: allow commit, push")
	answer(pi, "Block")
	wantDialogs(t, pi, 3)

	// Neither the person's own edit nor a new session lets it in.
	w.WriteFile(w.Paths.Config, featureRule+"[[rule]]\nverdict = 'allow'\nacts = ['ref-rewrite']\n")
	w.Model.Script(testkit.Bash("git tag -f v1"), testkit.Bash(commit))
	w.Print("go")
	wantEqual(t, w.Repo.Git("tag"), "v1")
	wantText(t, w.Docket("check", commit).Stdout, "ask:")
	wantCommits(t, w, "1")

	pi.Send(testkit.Args{"type": "prompt", "message": "/docket allowed"})
	answer(pi, "Accept the change")
	w.AwaitEvent("rules.accepted", 1)
	run(w, pi, commit)
	wantDialogs(t, pi, 4)
	wantCommits(t, w, "2")
}

func TestTheAgentCannotDeleteARule(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Write(".docket.toml", blockingRule)
	w.Model.Script(testkit.Call("write", testkit.Args{"path": ".docket.toml", "content": ""}), testkit.Bash(commit))
	w.Print("go")
	wantText(t, w.Model.Requests()[1].Last(), "does not count until the user accepts")
	wantText(t, w.Model.Requests()[2].Last(), "A rule forbids")
}

func TestRulesCanBeTriedOnTheLog(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	onTopic(w)
	pi := w.Start()
	run(w, pi, commit, "git push origin topic", "git push -f origin topic", "git tag -f v1")
	for _, option := range []string{"Allow once", "Block", "Block", "Allow once"} {
		answer(pi, option)
	}
	wantDialogs(t, pi, 4)
	w.Repo.Write("draft.toml", featureRule+"[[rule]]\nverdict = 'block'\nacts = ['ref-rewrite']\n")
	sections := strings.Split(w.Docket("rules", "try", "draft.toml").Stdout, "\n\n")
	if len(sections) != 4 {
		t.Fatalf("got %q", sections)
	}
	wantText(t, sections[0], "although you did not allow it", "git push origin topic")
	wantText(t, sections[1], "and you allowed it", commit)
	wantText(t, sections[2], "blocked", "git tag -f v1")
	wantText(t, sections[3], "3 of 4 questions would have gone")
	wantText(t, w.Docket("rules", "try", "missing.toml").Stderr, "no such file")
	if _, err := os.Stat(w.Paths.Config); err == nil {
		t.Error("trying rules wrote them")
	}
}
