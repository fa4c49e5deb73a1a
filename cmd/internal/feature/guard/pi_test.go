package guard_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

const commit = "git commit -q --allow-empty -m more"

// run has the agent run the commands, and returns once it has begun.
func run(w *testkit.World, pi *testkit.Pi, commands ...string) {
	for _, command := range commands {
		w.Model.Script(testkit.Bash(command))
	}
	pi.Type("go")
}

func answer(pi *testkit.Pi, option string) testkit.Output {
	dialog := pi.AwaitDialog()
	pi.Answer(dialog, option)
	return dialog
}

func wantDialogs(t *testing.T, pi *testkit.Pi, want int) {
	t.Helper()
	pi.AwaitSettled()
	if got := pi.Seen(testkit.Showing("dialog", "")); len(got) != want {
		t.Errorf("there were %d dialogs, want %d: %+v", len(got), want, got)
	}
}

func wantEvents(t *testing.T, w *testkit.World, want string) {
	t.Helper()
	var got []string
	for _, record := range w.Events() {
		if name, ok := strings.CutPrefix(record.Type, "guard."); ok {
			got = append(got, name)
		}
	}
	if diff := cmp.Diff(strings.TrimSpace(want), strings.Join(got, " ")); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantCommits(t *testing.T, w *testkit.World, want string) {
	t.Helper()
	if got := w.Repo.Git("rev-list", "--count", "HEAD"); got != want {
		t.Errorf("there are %s commits, want %s", got, want)
	}
}

// dirty leaves an edit and an untracked file, and returns a check that the
// repository is still exactly so.
func dirty(t *testing.T, w *testkit.World) (unchanged func()) {
	w.Repo.Write("tracked", "first\n")
	w.Repo.Commit("Track a file")
	w.Repo.Write("tracked", "edited\r\n")
	w.Repo.Write("new/untracked", "\x00\xffprecious")
	state := func() string {
		return w.Repo.Status() + w.Repo.Git("for-each-ref") + w.Repo.Read("tracked") + w.Repo.Read("new/untracked")
	}
	before := state()
	return func() {
		t.Helper()
		if after := state(); after != before {
			t.Errorf("the repository changed from %q to %q", before, after)
		}
	}
}

func TestBlockLeavesTheRepositoryUntouched(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Write(".git/info/exclude", "env/\n")
	w.Repo.Write("env/pyvenv.cfg", "")
	unchanged := dirty(t, w)
	pi := w.Start()
	run(w, pi, "git reset --hard && git clean -fdx # \x1b[2J", commit)
	dialog := answer(pi, "Block")
	wantText(t, dialog.Text, "discards edits in 1 file", "Cannot be saved or undone: what tools have put in env", "\n\ngit reset --hard && git clean -fdx # \\x1b[2J")
	if diff := cmp.Diff([]string{"Allow once", "Block", "Block with a reason"}, dialog.Options); diff != "" {
		t.Error(diff)
	}
	answer(pi, "allow, I suppose")
	wantDialogs(t, pi, 2)
	wantText(t, pi.AwaitTool("bash").Text, "did not allow")
	unchanged()
	wantEvents(t, w, "asked answered asked answered")
}

func TestNoAnswerBlocks(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	unchanged := dirty(t, w)
	pi := w.Start()
	run(w, pi, "git reset --hard")
	dialog := pi.AwaitDialog()
	wantText(t, string(dialog.Raw), `"timeout":30000`)
	inprocess.Expire(pi, dialog)
	if !pi.AwaitTool("bash").Failed {
		t.Error("the command ran")
	}
	unchanged()
	wantText(t, string(w.AwaitEvent("guard.answered", 1).Data), "unanswered")
}

func TestPrintModeBlocks(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	w.Repo.Script("wipe.sh", "git checkout -- .")
	unchanged := dirty(t, w)
	w.Model.Script(testkit.Bash("git reset --hard"), testkit.Bash("./wipe.sh"))
	w.Print("go")
	unchanged()
	wantText(t, w.Model.Requests()[1].Last(), "no way to ask")
	wantText(t, w.Model.Requests()[2].Last(), "no way to ask")
	wantEvents(t, w, "blocked blocked")
}

func TestAllowOnceRunsOnceWithOneDialog(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Hook("post-commit", "git tag -f hooked")
	w.Repo.Git("config", "alias.ci", "commit -q --allow-empty")
	pi := w.Start()
	command := `git ci -m "$(date)" && git tag -d hooked`
	run(w, pi, command)
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	wantCommits(t, w, "2")
	wantText(t, string(w.AwaitEvent("guard.finished", 1).Data), w.Repo.Head())

	run(w, pi, command)
	answer(pi, "Block")
	wantDialogs(t, pi, 2)
	wantCommits(t, w, "2")
	wantEvents(t, w, "asked answered finished asked answered")
}

func TestAFailedCommandMayBeRetriedOnce(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Hook("pre-commit", "exit 1")
	pi := w.Start()
	run(w, pi, commit, commit, commit)
	answer(pi, "Allow once")
	answer(pi, "Block")
	wantDialogs(t, pi, 2)
	wantEvents(t, w, "asked answered finished passed finished asked answered")
}

func TestAScriptsPushIsStopped(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	remote := w.Repo.AddRemote("origin")
	w.Repo.Git("config", "alias.ship", "push")
	w.Repo.Script("release.sh", "git status -s && git ship origin main")
	w.Repo.Script("scrubbed.sh", `env -i PATH="$PATH" git --git-dir=.git push origin main`)
	pi := w.Start()

	// Allowing the commit does not allow the script's push.
	run(w, pi, commit+" && ./release.sh", "./scrubbed.sh")
	answer(pi, "Allow once")
	wantText(t, answer(pi, "Block").Text, "pushes main to origin", "A script", "git ship origin main")
	answer(pi, "Block")
	wantDialogs(t, pi, 3)
	if refs := remote.Git("for-each-ref"); refs != "" || !pi.AwaitTool("bash").Failed {
		t.Errorf("the remote has %q", refs)
	}

	run(w, pi, "./release.sh")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 4)
	if remote.Git("rev-parse", "main") != w.Repo.Head() {
		t.Error("the allowed push did not arrive")
	}
	wantEvents(t, w, "asked answered asked answered finished asked answered asked answered finished")
}

func TestAScriptsForgeWriteIsStopped(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	tools := gittest.New(t)
	tools.Script("gh", `echo "$@" >> ran`)
	w.Env = append(w.Env, "PATH="+tools.Dir+":"+variable(w, "PATH"))
	w.Repo.Script("merge.sh", "gh pr view 1; gh pr merge 1")
	pi := w.Start()
	run(w, pi, "./merge.sh")
	wantText(t, answer(pi, "Block").Text, "merges pull request 1")
	wantDialogs(t, pi, 1)
	if ran := w.Repo.Read("ran"); ran != "pr view 1\n" {
		t.Errorf("gh ran as %q", ran)
	}
}

func variable(w *testkit.World, name string) (last string) {
	for _, pair := range w.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			last = value
		}
	}
	return last
}

func TestOnlyTheSessionsRepositoryIsGated(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Script("suite.sh", `set -e; git init -q nested; cd nested
git -c user.name=author -c user.email=author@example.invalid commit -q --allow-empty -m test
git reset -q --hard; echo suite passed`)
	linked := t.TempDir() + "/linked"
	w.Repo.Git("worktree", "add", "-q", linked)
	w.Repo.Script("linked.sh", "cd "+linked+" && "+commit)
	pi := w.Start()
	run(w, pi, "./suite.sh", "git log --oneline && echo git push")
	wantDialogs(t, pi, 0)
	wantText(t, pi.AwaitTool("bash").Text, "suite passed")
	wantEvents(t, w, "")

	run(w, pi, "./linked.sh")
	answer(pi, "Block")
	wantDialogs(t, pi, 1)
}

func TestThePersonsOwnCommandsAreNotGated(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	pi := w.Start()
	pi.Prompt("hello")
	pi.Do(testkit.Args{"type": "bash", "command": commit})
	wantCommits(t, w, "2")
}

func TestWithoutASidecarShimsPassReadsAndRefuseWrites(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	pi := w.Start()
	run(w, pi, "export -p > .git/environment")
	pi.AwaitSettled()
	pi.Quit()
	result := w.Run(w.Command("bash", "-c", ". .git/environment; git log --format=%s && "+commit))
	wantText(t, result.Stdout, "Start the project")
	wantText(t, result.Stderr, "out of reach")
	wantCommits(t, w, "1")
}

func TestUndoBringsBackWhatWasDestroyed(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	unchanged := dirty(t, w)
	w.Repo.Script(".git/wipe.sh", "git checkout -- tracked")
	pi := w.Start()
	for i, command := range []string{"git reset --hard && git clean -fd", ".git/wipe.sh"} {
		run(w, pi, command)
		wantText(t, answer(pi, "Allow once").Text, "discards edits in 1 file", "docket undo")
		wantDialogs(t, pi, i+1)
		if w.Repo.Read("tracked") != "first\n" {
			t.Fatal("the command did not run")
		}
		var newest struct{ ID string }
		if err := json.NewDecoder(strings.NewReader(w.Docket("undo", "--json").Stdout)).Decode(&newest); err != nil {
			t.Fatal(err)
		}
		wantText(t, w.Docket("undo", newest.ID).Stdout, "Restored")
		unchanged()
	}
	wantText(t, w.Docket("undo").Stdout, "git reset --hard")
	wantEvents(t, w, strings.Repeat("asked answered finished ", 2))
}

func TestWarnModeRecordsSavesAndNotifies(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	unchanged := dirty(t, w)
	w.Env = append(w.Env, "PI_GIT_SAFEGUARD=warn")
	pi := w.Start()
	run(w, pi, "git reset --hard", "git restore tracked") // The second has nothing left to destroy.
	wantDialogs(t, pi, 0)
	pi.AwaitNotify("warn mode: git reset --hard")
	wantEvents(t, w, "passed finished passed finished")
	wantText(t, w.Docket("undo", "last").Stdout, "Restored 1 file")
	unchanged()
}

func TestOffDisablesAndAnyOtherValueGuards(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Env = append(w.Env, "PI_GIT_SAFEGUARD=off")
	pi := w.Start()
	run(w, pi, commit)
	wantDialogs(t, pi, 0)
	wantCommits(t, w, "2")

	w.Env = append(w.Env, "PI_GIT_SAFEGUARD=0")
	pi = w.Start()
	pi.AwaitNotify(`PI_GIT_SAFEGUARD="0"`)
	run(w, pi, commit)
	answer(pi, "Block")
	wantDialogs(t, pi, 1)
	wantEvents(t, w, "asked answered")
}

func TestHeraldBlocksEvenWithTheGuardOff(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Env = append(w.Env, "PI_GIT_SAFEGUARD=off")
	w.Repo.Script("save.sh", commit)
	pi := w.Start()
	w.Model.Script(testkit.Bash("rtk "+commit), testkit.Bash("./save.sh"), testkit.Bash("git push"))
	pi.Prompt("/herald commit")
	for _, want := range []string{"herald_propose_commits", "herald_run_command", "commit mode"} {
		wantText(t, pi.AwaitTool("bash").Text, want)
	}
	wantCommits(t, w, "1")
}

func TestCallsNestedInAnotherToolAreGated(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	pi := w.Start("--tools", "bash,codemode")
	w.Model.Script(testkit.Call("codemode", testkit.Args{"code": `await tools.bash({command: "` + commit + `"})`}))
	pi.Type("go")
	wantText(t, answer(pi, "Block").Text, commit)
	wantDialogs(t, pi, 1)
	wantCommits(t, w, "1")
}

func TestScriptsAreStillGatedAfterTheSidecarRestarts(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.New(t)
	w.Repo.Script("save.sh", commit)
	pi := w.Start()
	pi.Prompt("hello")
	pi.KillSidecar()
	run(w, pi, "./save.sh")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	wantCommits(t, w, "2")
}
