package guard_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

// useGit makes one the world's git, and $G its absolute path. Pi's own Node stays first.
func useGit(w *testkit.World, git string) {
	w.Env = append(w.Env, "G="+git, "PATH="+strings.Replace(variable(w, "PATH"), os.Getenv("PATH"), filepath.Dir(git)+":"+os.Getenv("PATH"), 1))
}

// eachGit runs a story with the machine's git and with one that takes hooks from its settings.
func eachGit(t *testing.T, story func(t *testing.T, git string)) {
	t.Parallel()
	for name, git := range map[string]string{"machine": gittest.Need(t, "git"), "newest": gittest.Newest(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, git)
		})
	}
}

// withRemote returns a world on a branch, and its remote, which has only main.
func withRemote(w *testkit.World, git string) (*testkit.World, *gittest.Repo) {
	useGit(w, git)
	origin := w.Repo.AddRemote("origin")
	w.Repo.Git("push", "-q", "origin", "main")
	w.Repo.Git("switch", "-qc", "topic")
	return w, origin
}

// asks runs a command, gives its questions the answers, and returns their texts
// followed by what it printed. Any further question is refused, and fails the test.
func asks(t *testing.T, w *testkit.World, pi *testkit.Pi, command string, answers ...string) string {
	t.Helper()
	run(w, pi, command)
	dialog, result := testkit.Showing("dialog", ""), testkit.Showing("tool", "")
	var text string
	for {
		next := pi.Await("a question or the result", func(o testkit.Output) bool { return dialog(o) || result(o) })
		text += next.Text + "\n"
		if result(next) {
			break
		} else if len(answers) == 0 {
			t.Errorf("%s also asked: %s", command, next.Text)
			answers = []string{"Block"}
		}
		pi.Answer(next, answers[0])
		answers = answers[1:]
	}
	pi.AwaitSettled()
	if len(answers) > 0 {
		t.Errorf("%s asked too little:\n%s", command, text)
	}
	return text
}

func wantBranches(t *testing.T, repo *gittest.Repo, want ...string) {
	t.Helper()
	if got := strings.Fields(repo.Git("branch", "--format=%(refname:short)")); !slices.Equal(got, want) {
		t.Errorf("the branches are %q, want %q", got, want)
	}
}

const (
	once, block = "Allow once", "Block"
	unshimmed   = `"$G" commit -q --allow-empty -m more`
)

func TestAGitThatPassesTheShimsByIsAskedAbout(t *testing.T) {
	t.Parallel()
	w, origin := withRemote(inprocess.New(t), gittest.Newest(t))
	w.Repo.Write("sub/.env", "A=1\n")
	pi := w.Start()
	script := func(body string, answers ...string) string {
		t.Helper()
		w.Repo.Script(".git/script", body)
		return asks(t, w, pi, ".git/script", answers...)
	}
	wantText(t, script(`cd sub; "$G" add .; "$G" commit -qnm secret`, block), "makes a commit", "sub/.env", "hooks", "did not allow")
	wantText(t, script(`"$G" push -q origin HEAD:main topic`, block), "default branch")
	script(`"$G" update-ref HEAD "$("$G" commit-tree -p HEAD -m plumbing HEAD^{tree})"`, block)
	wantCommits(t, w, "1")
	wantBranches(t, origin, "main")

	w.Repo.Git("reset", "-q")
	w.Repo.Hook("post-commit", `git update-ref refs/heads/saved HEAD`)
	w.Repo.Git("config", "alias.ci", "commit")
	script(`"$G" -c user.name=Other ci -q --allow-empty -m one; `+unshimmed+`; "$G" push -q origin topic`, "Allow for this session", once)
	wantCommits(t, w, "3")
	wantBranches(t, origin, "main", "topic")
	if finished := w.Events("guard.finished"); len(finished) != 3 {
		t.Errorf("%d commands finished", len(finished))
	} else {
		wantText(t, string(finished[1].Data), w.Repo.Head())
	}
	w.Repo.Write("sub/.env", "A=2\n")
	wantText(t, script(`"$G" add -A; `+unshimmed, block), "sub/.env") // The session's permission does not cover it.
}

func TestARefusedRebaseOrMergeHasNotBegun(t *testing.T) {
	t.Parallel()
	w, _ := withRemote(inprocess.New(t), gittest.Newest(t))
	w.Repo.Write("theirs", "x")
	w.Repo.Commit("Theirs")
	w.Repo.Git("switch", "-qc", "mine", "main")
	unchanged := dirty(t, w)
	w.Repo.Script(".git/script", `"$G" rebase --autostash topic; "$G" merge --autostash topic; "$G" pull --no-rebase . topic; "$G" status`)
	pi := w.Start()
	wantText(t, asks(t, w, pi, ".git/script", block, block, block), "rebasing", "merges topic", "pulls", "On branch mine\nChanges not staged")
	unchanged()
	wantText(t, asks(t, w, pi, ".git/script", once, once, once), "Successfully rebased")
}

func TestWhatWasAllowedOnceIsNotAskedAboutAgainByGitsHook(t *testing.T) {
	t.Parallel()
	git := gittest.Newest(t)
	w, origin := withRemote(inprocess.New(t), git)
	linked := filepath.Join(t.TempDir(), "linked")
	w.Repo.Git("worktree", "add", "-q", linked)
	w.WriteFile(linked+"/sub/file", "x")
	w.Repo.Script(".git/again", unshimmed)
	pi := w.Start()
	direct := git + strings.TrimPrefix(commit, "git")
	asks(t, w, pi, direct+" && "+git+" push -q origin topic", once)
	asks(t, w, pi, "cd "+linked+"/sub && git add . && "+direct, once)
	asks(t, w, pi, "PATH="+filepath.Dir(git)+":$PATH; "+commit, once)
	asks(t, w, pi, commit+" && git -c alias.p=push p -q origin topic", once)
	asks(t, w, pi, direct+" && .git/again", once, block)
	wantCommits(t, w, "5")
	wantBranches(t, origin, "main", "topic")
}

func TestGitsHookLeavesAllElseAlone(t *testing.T) {
	t.Parallel()
	w, _ := withRemote(inprocess.New(t), gittest.Newest(t))
	dirty(t, w)
	w.Env = append(w.Env, "OTHER="+t.TempDir())
	w.Repo.Script(".git/script", `set -e; PATH=$(dirname "$G"):$PATH
		git stash -qu; git fetch -q; git switch -qc new main; git branch other; git tag v1; git checkout -q --detach topic
		git stash pop -q; git pack-refs --all; git push -qn origin topic; git worktree add -q "$OTHER/tree"
		cd "$OTHER"; git init -q --bare remote; git init -q; `+commit+`; git push -q remote main; echo "still $(git config user.name)"`)
	pi := w.Start()
	wantText(t, asks(t, w, pi, ".git/script"), "still Author")
	if listed := asks(t, w, pi, "git config --list"); strings.Contains(listed, "hook.") {
		t.Errorf("a read sees Docket's settings: %s", listed)
	}
	pi.Do(testkit.Args{"type": "bash", "command": unshimmed + " && " + commit})
	wantCommits(t, w, "4")
	wantEvents(t, w, "")
}

func TestAHookAsksOnlyIfItPublishes(t *testing.T) {
	eachGit(t, func(t *testing.T, git string) {
		w, origin := withRemote(inprocess.New(t), git)
		tools := gittest.New(t)
		tools.Script("tea", "echo tea ran")
		w.Env = append(w.Env, "PATH="+tools.Dir+":"+variable(w, "PATH"))
		w.Repo.Hook("post-commit", "git tag -f built; git reset -q --hard; tea pulls; tea comment 1 built; exec git push -q origin topic")
		pi := w.Start()
		wantText(t, asks(t, w, pi, commit, once, block, block), "tea ran", "comments", "pushes topic to origin")
		wantText(t, w.Repo.Git("tag"), "built")
		wantBranches(t, origin, "main")

		w.Repo.Hook("pre-push", "git push -q --no-verify origin topic:backup")
		asks(t, w, pi, "git push -q origin topic", once, block)
		wantBranches(t, origin, "main")
		asks(t, w, pi, "git push origin topic", once, once)
		wantBranches(t, origin, "backup", "main", "topic")
	})
}

func TestScriptsThatGitStartsAreSeen(t *testing.T) {
	eachGit(t, func(t *testing.T, git string) {
		w, origin := withRemote(inprocess.New(t), git)
		w.Repo.Script(".git/release", commit+"; git push -q origin topic")
		w.Repo.Git("config", "alias.release", "!.git/release")
		w.Repo.Git("config", "alias.both", "!"+commit+" && git push -q origin HEAD:both")
		w.Repo.Hook("post-checkout", "git push -q origin HEAD:visited")
		pi := w.Start()
		asks(t, w, pi, "git release", block, block)
		asks(t, w, pi, "git switch -q main", block)
		asks(t, w, pi, "git both", once)
		wantBranches(t, origin, "both", "main")
	})
}

func TestAPushInASubmoduleIsAnotherPush(t *testing.T) {
	t.Parallel()
	w, _ := withRemote(inprocess.New(t), gittest.Need(t, "git"))
	w.Env = append(w.Env, "GIT_ALLOW_PROTOCOL=file")
	library := gittest.New(t)
	library.Commit("Start a library")
	w.Repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.Dir, "library")
	w.Repo.Commit("Add the library")
	w.Repo.Hook("pre-push", "cd library && git push -q origin HEAD:copy")
	pi := w.Start()
	asks(t, w, pi, "git push -q origin HEAD:copy", once, block)
	wantBranches(t, library, "main")
	asks(t, w, pi, "git submodule foreach git push -q origin HEAD:copy", once)
	wantBranches(t, library, "copy", "main")
}

func TestARefusalThatAShimPrintsHoldsNoSecret(t *testing.T) {
	t.Parallel()
	w, _ := withRemote(inprocess.New(t), gittest.Need(t, "git"))
	w.Env = append(w.Env, "DEPLOY_TOKEN=k7Qw2xLp9Zr4Tn6B")
	w.Repo.Script(".git/script", `git tag -d "$DEPLOY_TOKEN" 2>.git/printed`)
	asks(t, w, w.Start(), ".git/script", block)
	if printed := w.Repo.Read(".git/printed"); strings.Contains(printed, "k7Qw2x") || !strings.Contains(printed, "did not allow") {
		t.Error(printed)
	}
}

func TestARuleCoversAGitThatPassesTheShimsByExceptForWhatIsGrave(t *testing.T) {
	t.Parallel()
	w, origin := withRemote(inprocess.New(t), gittest.Newest(t))
	w.WriteFile(w.Paths.Config, "[[rule]]\nverdict = \"allow\"\nacts = [\"commit\", \"push\"]\n")
	w.Repo.Script(".git/script", unshimmed+`; "$G" push -q origin topic; "$G" push -q origin topic:main`)
	wantText(t, asks(t, w, w.Start(), ".git/script", block), "default branch")
	wantBranches(t, origin, "main", "topic")
	wantEvents(t, w, "passed finished passed finished asked answered")
}

func TestTheAgentsGitWaitsForNoEditor(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Script(".git/editor", `echo "By the user's editor" > "$1"`)
	editor := w.Repo.Path(".git/editor")
	w.Env = append(w.Env, "EDITOR="+editor, "GIT_EDITOR="+editor, "PI_GIT_SAFEGUARD=off", "G="+gittest.Need(t, "git"))
	w.Repo.Git("config", "core.editor", editor)
	w.Repo.Git("config", "sequence.editor", editor)
	for _, branch := range []string{"theirs", "mine"} {
		w.Repo.Git("switch", "-qc", branch, "main")
		w.Repo.Write("README.md", branch)
		w.Repo.Commit("Say " + branch)
	}
	pi := w.Start()
	const amend, write = " commit -q --amend", `'sed -i.bak 1s/.*/%s/'`
	for _, c := range [][2]string{
		{`git rebase theirs; git add -A; "$G" rebase --continue`, "Say mine"},
		{"git commit --allow-empty; git tag -a v1; git rebase -i main; git" + amend, "Say mine"},
		{"git -c core.editor=" + strings.Replace(write, "%s", "Setting", 1) + amend, "Setting"},
		{"GIT_EDITOR=" + strings.Replace(write, "%s", "Variable", 1) + " git" + amend, "Variable"},
		{"EDITOR=" + strings.Replace(write, "%s", "Plain", 1) + ` "$G"` + amend, "Plain"},
		{"GIT_SEQUENCE_EDITOR='sed -i.bak 2s/pick/squash/' git rebase -i main", "Say theirs"},
	} {
		if printed := asks(t, w, pi, c[0]); w.Repo.Git("log", "-1", "--format=%s", "mine") != c[1] {
			t.Errorf("%s did not leave %q:\n%s", c[0], c[1], printed)
		}
	}
	wantCommits(t, w, "2")
	suite := `cd "$(mktemp -d "$HOME/XXXX")" && git init -q && git config core.editor 'echo Scripted >' && git commit --allow-empty`
	wantText(t, asks(t, w, pi, suite), "] Scripted")
	for _, git := range []string{"git", `"$G"`} {
		pi.Do(testkit.Args{"type": "bash", "command": git + " commit --allow-empty"})
	}
	wantText(t, w.Repo.Git("log", "--format=%s"), "By the user's editor\nBy the user's editor\n")
}
