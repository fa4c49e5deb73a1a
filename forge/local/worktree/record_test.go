package worktree_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/gittest"
	"docket/forge/local/journalstore"
	"docket/forge/local/worktree"
)

// steps describes the steps, oldest first, as "call: change; change".
func (s *scene) steps() (steps []string) {
	history, err := s.journal.History(s.Dir)
	s.check(err)
	for _, step := range slices.Backward(history) {
		steps = append(steps, step.Call.Text+": "+strings.Join(strings.Fields(strings.Join(step.Lines(s.Dir), "; ")), " "))
	}
	return steps
}

func (s *scene) wantSteps(want ...string) {
	s.t.Helper()
	if got := s.steps(); !slices.Equal(got, want) {
		s.t.Errorf("the steps are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestCallsSideBySideGetTheirOwnChanges(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo edit > a")
	write := s.call("write")
	write.Footprint = footprint.Footprint{Reach: footprint.Named, Writes: []string{s.Path("n")}}
	recordings := []*worktree.Recording{s.begin(s.call("make")), s.begin(s.call("git restore a")), s.begin(write)}
	s.sh("git restore a; echo new > n; echo made > out")
	for _, r := range recordings {
		s.end(r)
	}
	s.wantSteps("make: created out (unclear)", "git restore a: changed a", "write: created n")
}

func TestACallIsNotGivenWhatHappenedBeforeItBegan(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	long := s.begin(s.call("make"))
	s.sh("echo mine > a")
	later := s.begin(s.call("sed -i s/x/y/ a"))
	s.end(long)
	s.end(later)
	s.wantSteps("make: changed a (unclear)")
}

func TestWhatACallWritesAndThenDiscardsIsSaved(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo mine > a; echo key > x.log; mkdir o.log; echo deep > o.log/f")
	r := s.begin(s.call("./script"))
	s.sh("echo generated > a; echo generated > n")
	for _, command := range []string{"git reset -q --hard", "git clean -qfdx"} {
		_, err := s.journal.Learn(t.Context(), r, s.call(command).Footprint, false)
		s.check(err)
		s.sh(command)
	}
	s.end(r)
	s.undo("last")
	s.prints("cat a n x.log o.log/f", "generated generated key deep")
	s.undo("last")
	s.prints("cat a", "mine")
}

func TestCommitsAreSavedBeforeTheSameCallPurgesThem(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	before := s.everything()
	r := s.begin(s.call("git reset -q --hard HEAD~;" + collect))
	s.sh("git reset -q --hard HEAD~")
	_, err := s.journal.Learn(t.Context(), r, s.call("git gc --prune=now").Footprint, true)
	s.check(err)
	s.sh(collect)
	s.end(r)
	s.undo("last")
	s.want(before)
}

func TestOnlyCommitsMadeHereAreListed(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	origin := s.Clone()
	origin.Commit("theirs")
	s.agent("git remote add origin " + origin.Dir + "; git pull -q origin main; git commit -q --allow-empty -m ours; git push -q origin HEAD:topic")
	if history, _ := s.journal.History(s.Dir); !slices.Equal(history[0].Parts[0].Commits, []string{s.Head()}) {
		t.Errorf("got %v, want only %s", history[0].Parts[0].Commits, s.Head())
	}
}

func TestWorkComesBeforeACrowd(t *testing.T) {
	worktree.Allow(t, 100)
	s := newScene(t, "mkdir -p crowd src venv/lib; touch crowd/{1..150} venv/lib/{1..150} venv/pyvenv.cfg; seq 1000 > src/feature.ts")
	stake, err := worktree.AtStake(t.Context(), s.call(wipe))
	s.check(err)
	if !strings.Contains(stake.Unsaved, "51 uncommitted files") || !strings.Contains(stake.Unsaved, "crowd/") {
		t.Errorf("got %+v", stake)
	}
	s.agent(wipe)
	if unsaved := s.undo("last").Unsaved; len(unsaved) != 51 {
		t.Errorf("%d files are reported lost", len(unsaved))
	}
	s.prints("tail -1 src/feature.ts; ls crowd | wc -l", "1000 99")
}

func TestAFilePastTheLimitIsNamedAndTheRestSaved(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo small > n; truncate -s 1G huge")
	s.agent(wipe)
	if unsaved := s.undo("last").Unsaved; len(unsaved) != 1 || unsaved[0] != "huge" {
		t.Errorf("got %v", unsaved)
	}
	s.prints("git status --short", "?? n")
}

func TestTheStoreStartsAnewWhenItIsDeleted(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo mine > n; touch -d 2001-01-01 n")
	s.agent("make -v >/dev/null || true; sleep 0.03")
	s.agent("echo x > a")
	s.check(os.RemoveAll(s.store))
	s.agent("perl -e 'unlink q(n)'")
	s.undo("last")
	s.prints("cat n", "mine")
}

func TestPruningKeepsTheNewestAndWhatCallsInProgressNeed(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	for i := range 4 {
		s.sh(fmt.Sprintf("yes %d | head -c 100000 > n", i))
		s.agent("rm n")
	}
	s.sh("echo pending > p")
	r := s.begin(s.call("rm p"))
	s.check(s.journal.Prune(journalstore.Limits{Age: time.Hour, Bytes: 350_000}))
	s.sh("rm p")
	s.end(r)
	s.wantSteps("rm n: deleted n", "rm n: deleted n", "rm p: deleted p")
	s.undo("last")
	s.undo("last")
	s.prints("cat p; head -1 n; find "+s.store+"/contents -size +90k | wc -l", "pending 3 2")

	later := worktree.Open(s.store, func() time.Time { return time.Now().AddDate(0, 0, 31) })
	s.check(later.Prune(worktree.Limits))
	s.prints("find "+s.store+"/contents "+s.store+"/steps -type f", "")
}

func TestADeletedWorkingTreeStillYieldsItsUncommittedFiles(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo mine > n")
	step := s.agent("rm -rf " + s.Dir)
	request, err := s.journal.Resolve(t.Context(), "", step)
	s.check(err)
	_, err = s.journal.Undo(t.Context(), request)
	s.check(err)
	s.prints("cat n a", "mine two")
}

// undoerVariable makes the test binary a process that works on the journal until it is killed.
const undoerVariable = "DOCKET_TEST_UNDOER"

func undoUntilKilled(store string) {
	ctx, steps := context.Background(), worktree.Open(store, time.Now)
	dir, _ := os.Getwd()
	if os.Args[1] == "begin" {
		_, err := steps.Begin(ctx, worktree.Call{Dir: dir, Step: journal.Step{Call: journal.Call{Text: "died"}}})
		fmt.Print(err)
		os.Exit(0)
	}
	request, err := steps.Resolve(ctx, dir, os.Args[1])
	if err == nil {
		_, err = steps.Undo(ctx, request)
	}
	fmt.Print(err)
	os.Exit(0)
}

func (s *scene) inAnotherProcess(arg string, env ...string) string {
	self, err := os.Executable()
	s.check(err)
	command := exec.Command(self, arg)
	command.Dir, command.Env = s.Dir, slices.Concat(s.env, env, []string{undoerVariable + "=" + s.store})
	out, _ := command.CombinedOutput()
	return string(out)
}

func TestACallOutlivesTheProcessThatRecordedIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo mine > n; mkdir many; touch many/{1..600}")
	s.inAnotherProcess("begin")
	s.sh("rm n")
	_, err := s.journal.Recover(t.Context(), s.Dir, "")
	s.check(err)
	s.wantSteps("died: deleted n (unclear)")
	s.undo("last")
	s.prints("cat n", "mine")
}

// The undo runs git between its stages, so a git that kills it, or fails, stops it at each.
func TestAnUndoIsAllOrNothing(t *testing.T) {
	program := gittest.Need(t, "git")
	for _, mishap := range []string{"kill -9 $PPID; exit 1", "echo No space left on device >&2; exit 128"} {
		for _, stage := range []string{"index-pack", "update-index", "update-ref", "store", "merge-base"} {
			t.Run(stage+" "+mishap[:4], func(t *testing.T) {
				t.Parallel()
				s := newScene(t, "echo 1 > c; git stash -q; echo edit > a; mkdir -m 700 u; echo new > u/n; rm -r d; echo flat > d")
				before := s.everything()
				step := s.agent("git reset -q --hard HEAD~; git clean -qfd; git stash clear; echo x > made")
				s.sh(collect)
				after := s.everything()
				bin := t.TempDir()
				s.check(os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil,
					"#!/bin/sh\ncase \" $* \" in *\" %s \"*) mkdir %s/once 2>/dev/null && { %s; };; esac\nexec %s \"$@\"\n", stage, bin, mishap, program), 0o700))
				out := s.inAnotherProcess(step, "PATH="+bin+":"+os.Getenv("PATH"))
				_, err := s.journal.Recover(t.Context(), s.Dir, "")
				s.check(err)
				if out != "<nil>" {
					s.want(after)
					s.undo("last")
				}
				s.want(before)
			})
		}
	}
}

func TestOfAHomeFolderOnlyTrackedAndNamedFilesAreSaved(t *testing.T) {
	s := newScene(t, "echo edit > a; mkdir photos; echo private > photos/p; echo named > n")
	t.Setenv("HOME", s.Dir)
	s.agent("rm n; git restore a")
	s.undo("last")
	s.prints("cat a n; grep -rl private "+s.store+" || true", "edit named")
}

func TestAFullDiskStopsAnUndoBeforeItChangesAnything(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo edit > a; yes | head -c 1000000 > z")
	step := s.agent("git reset -q --hard HEAD~; git clean -qfd")
	after := s.everything()
	self, err := os.Executable()
	s.check(err)
	if out := s.sh(fmt.Sprintf("trap '' XFSZ; ulimit -f 500; %s=%s %s %s", undoerVariable, s.store, self, step)); !strings.Contains(out, "nothing was changed") {
		t.Errorf("got %q", out)
	}
	s.want(after)
}

func TestAnUndoThatIsKilledAmongItsRenamesIsTakenBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, "mkdir m; for i in {100..699}; do echo $i > m/$i; done; git add m/[1-3]*; git commit -qm many; sed -i s/$/x/ m/[1-3]*")
	step := s.agent("git reset -q --hard; git clean -qfd; touch m/{1..30}")
	after := s.everything()
	self, err := os.Executable()
	s.check(err)
	s.sh(fmt.Sprintf("%s=%s %s %s & while test -e m/1 && kill -0 $!; do :; done; kill -9 $! || true; wait", undoerVariable, s.store, self, step))
	_, err = s.journal.Recover(t.Context(), s.Dir, "")
	s.check(err)
	if len(s.steps()) == 1 { // Otherwise it had finished.
		s.want(after)
		s.undo(step)
	}
	s.prints("cat m/100 m/699; ls -A . m | wc -l", "100x 699 610")
}
