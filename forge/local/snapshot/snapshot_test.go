package snapshot_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/domain"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
	"docket/forge/local/snapshot"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25") // The command line can still override them.
	os.Exit(m.Run())
}

type scene struct {
	*gittest.Repo
	t     *testing.T
	repo  *git.Repo
	clock int64
}

// newScene has two commits, and then runs the script.
func newScene(t *testing.T, script string) *scene {
	s := &scene{Repo: gittest.New(t), t: t}
	s.sh(`echo one > a; mkdir d; echo one > d/b; echo '*.log' > .gitignore; git add .; git commit -qm one
		echo two > a; echo two > c; git add .; git commit -qm two; ` + script)
	var err error
	s.repo, err = git.Open(t.Context(), s.Dir)
	s.check(err)
	return s
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) sh(script string) string {
	s.t.Helper()
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = s.Dir, gittest.Env(s.t)
	out, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (s *scene) describe() snapshot.Snapshot {
	s.clock++
	return snapshot.Snapshot{ID: fmt.Sprint("undo-", s.clock), Time: time.Unix(1e9+s.clock, 0)}
}

func (s *scene) take() *snapshot.Taken {
	s.t.Helper()
	taken, err := snapshot.Take(s.t.Context(), s.repo, s.describe())
	s.check(err)
	return taken
}

func (s *scene) guarded(script string) {
	s.t.Helper()
	taken := s.take()
	s.sh(script)
	s.check(taken.Seal(s.t.Context()))
}

func (s *scene) undo() error {
	s.t.Helper()
	all, err := snapshot.List(s.t.Context(), s.repo)
	s.check(err)
	_, err = snapshot.Restore(s.t.Context(), s.repo, all[0], s.describe())
	return err
}

// everything describes the files byte for byte, the index, the refs and the stash.
func (s *scene) everything() []string {
	s.t.Helper()
	all := strings.Split(s.sh(`git status --porcelain=v2 --branch; git ls-files -s; git for-each-ref; git stash list --format='%H %gs'`), "\n")
	s.check(filepath.WalkDir(s.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(name)
		target, _ := os.Readlink(name)
		all = append(all, fmt.Sprintf("%q %v %q %q", name, info.Mode(), content, target))
		return err
	}))
	return all
}

func (s *scene) want(before []string) {
	s.t.Helper()
	if diff := cmp.Diff(before, s.everything()); diff != "" {
		s.t.Errorf("(-before +after):\n%s", diff)
	}
}

const (
	wipe     = "git reset -q --hard; git clean -qfd"
	conflict = "git checkout -qb side HEAD~; echo side > a; git commit -qam side; git merge -q main || true;"
)

func TestRestoreIsExactEvenAfterGarbageCollection(t *testing.T) {
	for name, c := range map[string]struct{ setup, command string }{
		"staged and unstaged": {"echo staged > a; git add a; echo unstaged > a; echo new > n; git add n; rm d/b; git rm -q --cached c", wipe},
		"odd files": {
			`printf '\0\377' > $'a "b"\\\n\377\r'; echo x > ./-f; ln -s nowhere link; mkdir -p e/mpty u; echo s > u/key; chmod 600 u/key; chmod +x a; : > zero`, wipe,
		},
		"line ends and filters": {
			`git config core.autocrlf input; git config filter.up.clean 'tr a-z A-Z'; echo 'n filter=up' > .git/info/attributes
			printf 'x\r\ny\n' > a; echo small > n`, wipe,
		},
		"a sparse checkout":     {"git sparse-checkout set --no-cone /a /.gitignore; echo edit > a", wipe},
		"a shallow history":     {"git rev-parse HEAD > .git/shallow; echo edit > a", wipe},
		"a moved submodule":     {"git clone -q . sub; git -c protocol.file.allow=always submodule -q add ./sub sub; git commit -qm sub; git -C sub checkout -q HEAD~; git add sub; echo edit > a", wipe},
		"a deleted ignore file": {"rm .gitignore; echo x > a.log", "git clean -qfd; git reset -q --hard"},
		"a staged rename":       {"git mv a z; echo more >> z", wipe},
		"a link over a folder":  {"rm -r d; ln -s .. d", wipe},
		"a hidden mode change":  {"git config core.fileMode false; chmod +x a; echo edit > a", wipe},
		"an aborted rebase":     {"git checkout -qb side HEAD~; echo side > a; git commit -qam side; echo new > n", "git rebase -q main >/dev/null 2>&1 || git rebase --abort; git clean -qf"},
		"a renamed branch":      {"git branch old; echo edit > a", "git branch -M old"},
		"intent to add":         {"echo new > n; git add -N n", wipe},
		"file became a folder":  {"rm a; mkdir a; echo in > a/x", wipe},
		"folder became a file":  {"rm -r d; echo flat > d", wipe},
		"assumed unchanged":     {"echo hidden > a; git update-index --assume-unchanged a", "git update-index --no-assume-unchanged a; " + wipe},
		"ignored by a new rule": {"echo secret >> .gitignore; echo key > secret; echo x > a.log", wipe},
		"an earlier commit":     {"echo edit > a", "git reset -q --hard HEAD~"},
		"a mixed reset":         {"", "git reset -q HEAD~"},
		"an amended commit":     {"echo new > n", "git add .; git commit -q --amend -m other"},
		"a forced switch":       {"git branch old HEAD~; echo edit > a", "git checkout -qf old"},
		"a detached head":       {"git checkout -q --detach; git commit -q --allow-empty -m loose; echo edit > a", "git checkout -qf main"},
		"a branch and a tag":    {"git checkout -qb side; git commit -q --allow-empty -m side; git tag -am note v1; git checkout -q main", "git branch -qD side; git tag -d v1"},
		"stash entries":         {"echo 1 > a; git stash -qm first; echo 2 > n; git stash -qum second", "git stash clear"},
		"a conflict":            {conflict + "echo half resolved > a", "git checkout -q --theirs a; git add a"},
		"no commits yet":        {"git checkout -q --orphan fresh; echo new > n", "git rm -qrf .; git clean -qf"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, c.setup)
			before := s.everything()
			s.guarded(c.command)
			if slices.Equal(before, s.everything()) {
				t.Fatal("the command destroyed nothing")
			}
			s.sh("git reflog expire --expire=now HEAD main 2>/dev/null || true; git gc -q --prune=now")
			s.check(s.undo())
			s.want(before)
		})
	}
}

func TestAnyEditsSurviveAWipe(t *testing.T) {
	steps := []string{"echo %d >> F", "rm -f F", "git add -A -- F", "git rm -q --cached F", "chmod +x F", "ln -sf %d F", "git mv F moved"}
	rapid.Check(t, func(r *rapid.T) {
		script := "echo always > untracked;"
		for i := range rapid.IntRange(1, 8).Draw(r, "steps") {
			file := rapid.SampledFrom([]string{"a", "c", "d/b", "d/new", "new"}).Draw(r, "file")
			script += strings.NewReplacer("F", file, "%d", fmt.Sprint(i)).Replace(rapid.SampledFrom(steps).Draw(r, "step")) + " || true;"
		}
		s := newScene(t, script)
		before := s.everything()
		s.guarded("git reset -q --hard " + rapid.SampledFrom([]string{"HEAD", "HEAD~"}).Draw(r, "target") + "; git clean -qfd")
		s.check(s.undo())
		s.want(before)
	})
}

func TestSnapshotsStayPrivate(t *testing.T) {
	s := newScene(t, "echo secret > key")
	remote := s.AddRemote("origin")
	s.guarded("git reset -q --hard HEAD~; git clean -qfd")
	if log := s.Git("log", "--all", "--format=%s"); log != "one" {
		t.Errorf("the log shows %q", log)
	}
	s.Git("push", "-q", "--mirror", "origin")
	if got, want := remote.Git("cat-file", "--batch-all-objects", "--batch-check"), s.Git("rev-list", "--objects", "main"); strings.Count(got, "\n") != strings.Count(want, "\n") {
		t.Errorf("the mirror holds:\n%s", got)
	}
	if complaints := s.sh("git fsck --strict --no-dangling"); complaints != "" {
		t.Error(complaints)
	}
}

func TestRestoreLeavesLaterWorkAloneAndCanBeUndone(t *testing.T) {
	s := newScene(t, "echo lost > a; git branch side")
	s.guarded("git checkout a")
	s.sh("echo later > a; echo later > c; echo later > n; git branch -f side HEAD~")
	later := s.everything()
	s.check(s.undo())
	if got := s.sh("cat a c n; git log -1 --format=%s side"); got != "lost\nlater\nlater\none\n" {
		t.Errorf("got %q", got)
	}
	s.check(s.undo())
	s.want(later)
}

func TestRestoreSavesAnIgnoredFileThatItOverwrites(t *testing.T) {
	s := newScene(t, "echo first > n")
	s.guarded(wipe)
	s.sh("echo n > .git/info/exclude; echo second > n")
	for _, want := range []string{"first\n", "second\n"} {
		s.check(s.undo())
		if s.Read("n") != want {
			t.Errorf("got %q, want %q", s.Read("n"), want)
		}
	}
}

func TestAnUnsealedSnapshotIsRestoredWhole(t *testing.T) {
	s := newScene(t, "echo edit > a; echo new > n")
	before := s.everything()
	s.take()
	s.sh("git reset -q --hard HEAD~; git clean -qfd")
	s.check(s.undo())
	s.want(before)
}

func TestARemovedWorktreeComesBack(t *testing.T) {
	s := newScene(t, "git worktree add -q linked; echo edit > linked/a; echo new > linked/n")
	before := s.everything()
	linked, err := git.Open(t.Context(), s.Path("linked"))
	s.check(err)
	taken, err := snapshot.Take(t.Context(), linked, s.describe())
	s.check(err)
	s.sh("git worktree remove -f linked; git gc -q --prune=now")
	s.check(taken.Seal(t.Context()))
	s.check(s.undo())
	s.want(before)
}

func TestRefusalsChangeNothing(t *testing.T) {
	for name, c := range map[string]struct{ later, code string }{
		"a folder in the way": {"mkdir -p u/n; echo x > u/n/keep.log", "in-the-way"},
		"a link in the way":   {"ln -s d u", "in-the-way"},
		"a merge":             {conflict, "operation-in-progress"},
		"a lock":              {"touch .git/index.lock", "index-locked"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "mkdir u; echo new > u/n")
			s.guarded(wipe)
			s.sh(c.later)
			before := s.everything()
			if err := s.undo(); domain.RefusalCode(err) != c.code {
				t.Errorf("got %v, want %s", err, c.code)
			}
			s.want(before)
		})
	}
}

func TestAFilePastTheLimitIsNamedAndTheRestSaved(t *testing.T) {
	s := newScene(t, "echo small > n; : > huge")
	s.check(os.Truncate(s.Path("huge"), 1<<30))
	unsaved, err := snapshot.Unsaved(t.Context(), s.repo)
	s.check(err)
	if !strings.Contains(unsaved, "256 MiB") || !strings.Contains(unsaved, "huge") {
		t.Errorf("got %q", unsaved)
	}
	s.guarded(wipe)
	s.check(s.undo())
	if s.Status() != "?? n" {
		t.Errorf("the status is %q", s.Status())
	}
}

func TestARepositoryStartsWithNoSnapshots(t *testing.T) {
	s := newScene(t, "")
	if all, err := snapshot.List(t.Context(), s.repo); len(all) > 0 || err != nil {
		t.Errorf("got %v, %v", all, err)
	}
}

func TestABranchIsNotRestoredOntoAnother(t *testing.T) {
	s := newScene(t, "")
	s.guarded("git reset -q --hard HEAD~")
	s.sh("git switch -qc other")
	before := s.everything()
	if err := s.undo(); domain.RefusalCode(err) != "other-branch" {
		t.Errorf("got %v", err)
	}
	s.want(before)
}

func TestAnEditedIgnoreFileDoesNotPullInWhatOthersIgnore(t *testing.T) {
	s := newScene(t, "echo new >> .gitignore; mkdir venv; echo '*' > venv/.gitignore; echo library > venv/lib")
	s.take()
	s.sh("! git cat-file -e $(git hash-object venv/lib)")
}

func TestLargeFilesComeBackAsTheyWereOnDisk(t *testing.T) {
	gittest.Need(t, "git-lfs")
	s := newScene(t, `git lfs install --local; git lfs track '*.bin'; echo one > x.bin; echo one > y.bin; git add .; git commit -qm large
		echo two > y.bin; git commit -qam larger; echo edit > x.bin`)
	before := s.everything()
	s.guarded("git reset -q --hard HEAD~")
	s.check(s.undo())
	s.want(before)
}
