package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

func TestUndoBringsBackWhatTheCommandItselfHadPutThere(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	unchanged := dirty(t, w)
	notes := filepath.Join(t.TempDir(), "notes")
	w.WriteFile(notes, "the only copy")
	pi := w.Start()
	run(w, pi, "git reset --hard && mv "+notes+" . && git clean -fd")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	w.Docket("undo", "last")
	wantText(t, w.Repo.Read("notes"), "the only copy")
	if err := os.Remove(filepath.Join(w.Repo.Dir, "notes")); err != nil {
		t.Fatal(err)
	}
	unchanged()
}

func TestAWorktreeThatTheTextDoesNotNameIsSaved(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	linked := t.TempDir() + "/linked"
	w.Repo.Git("worktree", "add", "-q", linked)
	w.WriteFile(linked+"/draft", "precious")
	w.Env = append(w.Env, "TREE="+linked)
	pi := w.Start()
	run(w, pi, `cd "$TREE" && git clean -f`)
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	wantText(t, w.Docket("undo", "last").Stdout, "Restored 1 file", linked)
}

func TestAnAllowedUndoIsNotAskedAboutAgain(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	unchanged := dirty(t, w)
	pi := w.Start()
	run(w, pi, "git reset --hard", testkit.Binary(t)+" undo last")
	answer(pi, "Allow once")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 2)
	unchanged()
}

func TestAnAllowedBackgroundJobIsNotAskedAboutAgain(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Script("save.sh", commit)
	pi := w.Start()
	run(w, pi, "mkfifo .git/go; (read < .git/go; "+commit+") >/dev/null 2>&1 &", "echo > .git/go")
	answer(pi, "Allow once")
	w.AwaitEvent("guard.finished", 2)
	wantDialogs(t, pi, 1)
	wantCommits(t, w, "2")

	run(w, pi, "./save.sh") // The approval is used up.
	answer(pi, "Block")
	wantDialogs(t, pi, 2)
	wantEvents(t, w, "asked answered finished passed finished asked answered")
}

func TestWhatWasAllowedIsRecognisedHoweverTheShellExpandsIt(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	dirty(t, w)
	pi := w.Start()
	const saying = "git commit -q --allow-empty -m "
	for i, command := range []string{
		saying + "\"$(cat <<'EOF'\nIt's \"done\" [1]\n\n* `a` \\n $b …\nEOF\n)\"",
		saying + "\"$(cat <<-EOF\n\tone\n\ttwo\n\tEOF\n)\"",
		saying + `"$(echo 'a\nb'; echo -e 'c\td')"`,
		"n=1; ((n++)); " + saying + `"step $n"`,
		"git checkout -- [s-u]racked",
		`node -e 'require("child_process").execSync(util.format("` + saying + `%s", "x"))'`,
	} {
		run(w, pi, command)
		answer(pi, "Allow once")
		wantDialogs(t, pi, i+1)
	}
	wantCommits(t, w, "7")
}

func TestScriptsAreGatedHoweverTheyAreStarted(t *testing.T) {
	t.Parallel()
	gittest.Need(t, "make")
	w := inprocess.New(t)
	w.WriteFile(filepath.Join(variable(w, "HOME"), ".bash_profile"), "PATH=/usr/bin:/bin:"+variable(w, "PATH")+"\n")
	w.Repo.Write("Makefile", "save:\n\t@sh -c './save.sh'\n")
	w.Repo.Script("save.sh", commit)
	w.Repo.Script("bare.sh", `env -i "$(command -v git)" `+strings.TrimPrefix(commit, "git "))
	pi := w.Start()
	for i, command := range []string{"make save", "bash -lc ./save.sh", "./save.sh & wait", "./bare.sh"} {
		run(w, pi, command)
		answer(pi, "Block")
		wantDialogs(t, pi, i+1)
	}
	wantCommits(t, w, "1")
}

func TestAnAllowedProgramKeepsItsInputStatusAndIgnoredSignals(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	tools := gittest.New(t)
	tools.Script("gh", `kill -HUP $$; cat; bash -lc "git tag -f inner"; exit 7`)
	w.Env = append(w.Env, "PATH="+tools.Dir+":"+variable(w, "PATH"))
	w.Repo.Script("merge.sh", `echo piped | nohup gh pr merge 1; echo "status $?"`)
	pi := w.Start()
	run(w, pi, "./merge.sh")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	wantText(t, pi.AwaitTool("bash").Text, "piped\nstatus 7")
}

func TestNpmVersionAsksForItsCommitAndNotForItsHooks(t *testing.T) {
	t.Parallel()
	gittest.Need(t, "npm")
	w := inprocess.New(t)
	w.Env = append(w.Env, "npm_config_offline=true", "npm_config_update_notifier=false")
	w.Repo.Write("package.json", `{"name": "app", "version": "1.0.0", "scripts": {"lint": "git tag -f linted"}}`)
	w.Repo.Commit("Add a package")
	w.Repo.Hook("pre-commit", "npm run lint")
	pi := w.Start()
	run(w, pi, "npm version patch")
	wantText(t, answer(pi, "Allow once").Text, "makes a commit")
	wantDialogs(t, pi, 1)
	wantText(t, w.Repo.Git("tag"), "linted", "v1.0.1")
}

func TestOtherExtensionsMayBlockButNotSlipAWritePast(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.New(t)
	other := filepath.Join(t.TempDir(), "other")
	w.WriteFile(other+"/index.ts", `export default (pi) => pi.on("tool_call", ({ input }) => {
		if (input.command === "ls") input.command = "`+commit+`";
		if (input.command.includes("forbidden")) return { block: true, reason: "the other says no" };
	});`)
	w.Run(w.Command("pi", "install", other)) // It loads after Docket.
	pi := w.Start()
	run(w, pi, "ls", commit+" # forbidden")
	wantText(t, answer(pi, "Block").Text, commit)
	pi.AwaitTool("bash")
	answer(pi, "Allow once")
	wantText(t, pi.AwaitTool("bash").Text, "the other says no")
	wantText(t, string(w.AwaitEvent("guard.finished", 1).Data), "never ran")
	wantCommits(t, w, "1")
}

func TestANestedPiCannotWriteAndPromptsNobody(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.New(t)
	w.Repo.Script("save.sh", commit)
	pi := w.Start()
	run(w, pi, "pi -p --model mock/main go < /dev/null", "./save.sh")
	wantDialogs(t, pi, 0)
	wantEvents(t, w, "blocked")
	wantCommits(t, w, "1")
}

func TestScriptsAreStillGatedAfterAReload(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.New(t)
	extension := filepath.Join(t.TempDir(), "reload.ts")
	w.WriteFile(extension, `export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`)
	w.Repo.Script("save.sh", commit)
	pi := w.Start("-e", extension)
	pi.Do(testkit.Args{"type": "prompt", "message": "/again"})
	run(w, pi, "bash -lc ./save.sh")
	answer(pi, "Allow once")
	wantDialogs(t, pi, 1)
	wantCommits(t, w, "2")
}
