package herald_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/eventstore"
	"docket/forge/local/gittest"
)

func TestARunInPiOutlivesTheDataFolder(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := &story{World: testkit.NewUninstalled(t), t: t}
	s.edit()
	if installed := s.Docket("install"); installed.Status != 0 {
		t.Fatal(installed.Stderr)
	}
	s.propose()
	gone := filepath.Join(t.TempDir(), "gone")
	if err := errors.Join(os.Rename(s.Paths.Data, gone), os.RemoveAll(gone)); err != nil {
		t.Fatal(err)
	}
	s.yes()
	s.wantCommits("Add a", "Add b")
	if told := s.pi.Seen(testkit.Showing("notify", "Docket has put it back")); len(told) != 1 {
		t.Errorf("told the user %d times", len(told))
	}
	s.pi.Quit()
	for command, want := range map[string]string{"log": "herald.proposed", "verify": "", "install": "already installed"} {
		if r := s.Docket(command); r.Status != 0 || !strings.Contains(r.Stdout+r.Stderr, want) {
			t.Errorf("docket %s gave %+v", command, r)
		}
	}
}

func TestAYesRunsNothingThatTheLogHasLost(t *testing.T) {
	t.Parallel()
	s := &story{World: inprocess.New(t), t: t}
	s.edit()
	s.propose()
	empty, err := eventstore.Open(t.Context(), s.Paths.Database()+".new")
	if err != nil || empty.Close() != nil || os.Rename(empty.Path(), s.Paths.Database()) != nil {
		t.Fatal("cannot replace the log", err)
	}
	s.pi.Type("yes")
	s.pi.AwaitNotify("have ended")
	s.pi.AwaitSettled()
	s.wantCommits()

	s.propose()
	s.yes()
	s.wantCommits("Add a", "Add b")
}
