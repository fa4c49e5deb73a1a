package worktree_test

import (
	"testing"
	"time"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal/authorship"
	"docket/forge/local/worktree"
)

func (s *scene) edit(file string, texts ...string) worktree.Call {
	call := s.call("edit " + file)
	call.Footprint, call.Dictation = footprint.Footprint{Reach: footprint.Named, Writes: []string{s.Path(file)}}, authorship.Dictation{Texts: texts}
	return call
}

func (s *scene) wantShares(want string) {
	s.t.Helper()
	if got := s.shares(); got != want {
		s.t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestASaveWhileAFileToolWaitsStaysTheUsers(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	recording := s.begin(s.edit("a", "two\n", "two\nagent\n"))
	s.sh("sed -i '1i mine' a; echo agent >> a")
	step := s.end(recording)
	s.wantShares("a agent user [two agent]")
	s.undo(step)
	s.prints("cat a", "mine two")
}

func TestEditsOfOneFileSideBySideAreBothTheAgents(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	first, second := s.begin(s.edit("a", "two", "first\ntwo")), s.begin(s.edit("a", "two", "two\nsecond"))
	s.sh("printf 'first\ntwo\nsecond\n' > a")
	s.end(first)
	s.end(second)
	s.wantShares("a agent")
}

func TestWhatChangesAfterACrashCannotBeClaimed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, did, want string }{
		"a file tool":        {"", "echo agent >> a; echo mine >> a", "a agent user [two agent]"},
		"one that never ran": {"", "echo mine >> a", "a user"},
		"a command":          {"echo agent >> a", "echo agent >> a; echo mine >> c", "a agent; c user"},
		"in the same file":   {"echo agent >> a", "echo agent >> a; echo mine >> a", "a user"},
		"a deletion":         {"rm a", "rm a c", "a agent; c user"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "")
			call := s.call(c.command)
			if c.command == "" {
				call = s.edit("a", "two\n", "two\nagent\n")
			}
			worktree.Abandon(s.begin(call))
			s.sh(c.did)
			s.journal = worktree.Open(s.store, time.Now)
			_, err := s.journal.Recover(t.Context(), s.Dir, "")
			s.check(err)
			_, err = s.journal.Claim(t.Context(), s.Dir, "session", []domain.Path{"a", "c"})
			s.check(err)
			s.wantShares(c.want)
		})
	}
}

func TestUndoingACallThatACrashCutOffKeepsLaterWork(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ later, look, want string }{
		"an edit":    {"echo later >> c", "tail -1 c", "later"},
		"a new file": {"echo later > new", "cat new", "later"},
		"a commit":   {"echo later > new; git add new; git commit -qm later", "git log -1 --format=%s; cat new", "later later"},
		"a stash":    {"echo later >> c; git stash -q", "git show stash:c | tail -1", "later"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "echo mine > n; echo edit >> a")
			worktree.Abandon(s.begin(s.call("./wipe")))
			s.sh("rm n; git checkout -q a; " + c.later)
			s.journal = worktree.Open(s.store, time.Now)
			_, err := s.journal.Recover(t.Context(), s.Dir, "")
			s.check(err)
			if len(s.undo("last").Left) == 0 {
				t.Error("the undo does not say what it left")
			}
			s.prints("cat n; tail -1 a; "+c.look, "mine edit "+c.want)
		})
	}
}

func TestOneUndoBringsBackWhatACutOffCallDestroyed(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"git stash drop -q", "git reset -q --hard HEAD~", "git branch -qD kept", "git clean -qfd"} {
		for _, later := range []string{":", "echo later > new"} {
			if later != ":" && command == "git reset -q --hard HEAD~" { // Its branch then waits for --unclear.
				continue
			}
			t.Run(command+"; "+later, func(t *testing.T) {
				t.Parallel()
				s := newScene(t, "git switch -qc kept; git commit -q --allow-empty -m kept; git switch -q -; echo 1 > c; git stash -q; echo edit >> a; echo mine > n")
				before := s.everything()
				worktree.Abandon(s.begin(s.call(command)))
				s.sh(command + "; " + later)
				s.journal = worktree.Open(s.store, time.Now)
				_, err := s.journal.Recover(t.Context(), s.Dir, "")
				s.check(err)
				s.undo("last")
				if later != ":" {
					s.sh("rm new")
				}
				s.want(before)
			})
		}
	}
}

func TestACommitThatMerelyAppearsDuringACallIsNotTheAgents(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.agent("git commit -q --allow-empty -m agent")
	own := s.Head()
	s.agent("sleep 0; perl -e 1", "git commit -q --allow-empty -m mine")
	made, err := s.journal.Commits(s.Dir, "session")
	if err != nil || !made[own] || made[s.Head()] {
		t.Errorf("got %v, %v; want only %s", made, err, own)
	}
}

func TestIgnoredWorkThatAScriptDestroysComesBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, `printf 'notes/\n*.db\nenv/\n' >> .gitignore; git commit -qam ignore
		mkdir -p notes/deep env; echo plan > notes/deep/plan; echo idea > notes/idea; seq 99999 > local.db; touch env/pyvenv.cfg env/lib`)
	s.agent("perl -e 1")
	s.sh("echo more >> notes/deep/plan")
	before := s.everything()
	s.undo(s.agent(`perl -e 'system q(echo gone | tee no*/idea)'`))
	s.want(before)
	s.undo(s.agent(`perl -e 'system q(rm -r no* *.db)'`))
	s.want(before)
	if step := s.agent(`perl -e 'system q(rm en*/lib)'`); step != "" {
		t.Errorf("a tool's folder made the step %s", step)
	}
}
