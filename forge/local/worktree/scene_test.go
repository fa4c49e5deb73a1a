package worktree_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/command/shell"
	"docket/domain/journal"
	"docket/forge/local/gittest"
	"docket/forge/local/locate"
	"docket/forge/local/worktree"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	if store := os.Getenv(undoerVariable); store != "" {
		undoUntilKilled(store)
	}
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "6") // The command line can still override them.
	os.Exit(m.Run())
}

// scene is a repository in which an agent works under the journal.
type scene struct {
	*gittest.Repo
	t       *testing.T
	store   string
	journal *worktree.Journal
	env     []string
	turn    journal.Turn
}

// newScene has two commits, and then the user runs the script.
func newScene(t *testing.T, script string) *scene {
	s := &scene{Repo: gittest.New(t), t: t, store: filepath.Join(t.TempDir(), "journal"), env: gittest.Env(t)}
	s.journal = worktree.Open(s.store, time.Now)
	s.sh(`echo one > a; mkdir d; echo one > d/b; echo '*.log' > .gitignore; seq 1 20 > long; git add .; git commit -qm one
		echo two > a; echo two > c; git add .; git commit -qm two; ` + script)
	return s
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) try(script string) (string, error) {
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = s.Dir, append(s.env, "GIT_EDITOR=:")
	out, err := command.CombinedOutput()
	return string(out), err
}

// sh runs a script as the user.
func (s *scene) sh(script string) string {
	s.t.Helper()
	out, err := s.try(script)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

func (s *scene) call(script string) worktree.Call {
	return worktree.Call{
		Step: journal.Step{Session: "session", Turn: s.turn, Call: journal.Call{ID: "call", Tool: "bash", Text: script}},
		Dir:  s.Dir, Footprint: footprint.Bash(shell.Start{Dir: s.Dir}, locate.Disk{}, script),
	}
}

func (s *scene) begin(call worktree.Call) *worktree.Recording {
	s.t.Helper()
	recording, err := s.journal.Begin(s.t.Context(), call)
	s.check(err)
	return recording
}

// end returns the name of the last step that it stores, or "".
func (s *scene) end(recording *worktree.Recording) (name string) {
	s.t.Helper()
	steps, err := s.journal.End(s.t.Context(), recording)
	s.check(err)
	for _, step := range steps {
		name = step.ID
	}
	return name
}

// agent runs a script as the agent's call, and then the user's scripts within that call.
func (s *scene) agent(script string, meanwhile ...string) string {
	s.t.Helper()
	recording := s.begin(s.call(script))
	s.sh(strings.Join(append([]string{script}, meanwhile...), "\n"))
	return s.end(recording)
}

// tool has a file tool run a script on a file, after the agent has read the others.
func (s *scene) tool(file, script string, read ...string) string {
	s.t.Helper()
	call := s.call(script)
	call.Footprint = footprint.Footprint{Reach: footprint.Named, Writes: []string{s.Path(file)}}
	for _, name := range read {
		call.Read = append(call.Read, s.Path(name))
	}
	recording := s.begin(call)
	s.sh(script)
	return s.end(recording)
}

func (s *scene) request(name string) worktree.Request {
	s.t.Helper()
	request, err := s.journal.Resolve(s.t.Context(), s.Dir, name)
	s.check(err)
	return request
}

func (s *scene) undo(name string) worktree.Outcome {
	s.t.Helper()
	outcome, err := s.journal.Undo(s.t.Context(), s.request(name))
	s.check(err)
	return outcome
}

// refused checks that an undo says why not, and changes nothing.
func (s *scene) refused(name, code, because string) {
	s.t.Helper()
	before := s.everything()
	request, err := s.journal.Resolve(s.t.Context(), s.Dir, name)
	if err == nil {
		_, err = s.journal.Undo(s.t.Context(), request)
	}
	if domain.RefusalCode(err) != code || !strings.Contains(err.Error(), because) {
		s.t.Errorf("got %v, want %s because of %q", err, code, because)
	}
	s.want(before)
}

// everything describes the files byte for byte, the index, the refs, their settings and the stash.
func (s *scene) everything() []string {
	s.t.Helper()
	all := strings.Split(s.sh(`export GIT_OPTIONAL_LOCKS=0; git status --porcelain=v2 --branch; git ls-files -sv; git for-each-ref
		git stash list --format='%H %gs'; git config --local --list | sort; ls .git | grep -e rebase- -e MERGE_HEAD -e CHERRY || true`), "\n")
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
		s.t.Errorf("(-want +got):\n%s", diff)
	}
}

// prints checks a script's output, with its lines joined by spaces.
func (s *scene) prints(script, want string) {
	s.t.Helper()
	if got := strings.Join(strings.Fields(s.sh(script)), " "); got != want {
		s.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}
