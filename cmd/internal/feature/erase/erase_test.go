package erase_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain"
	"docket/domain/guard"
	"docket/eventstore"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

const leaked = "zq7hunter2xk9"

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func erase(w *testkit.World, text string) testkit.Result {
	command := w.Command("docket", "erase", "--yes")
	command.Stdin = strings.NewReader(text)
	return w.Run(command)
}

func succeeds(t *testing.T, result testkit.Result, part string) {
	t.Helper()
	if result.Status != 0 || !strings.Contains(result.Stdout, part) {
		t.Errorf("want %q, got %+v", part, result)
	}
}

// holding leaves the database's files to grep, because closing one here would drop this process's locks.
func holding(w *testkit.World) (found []string) {
	_ = filepath.WalkDir(w.Paths.Data, func(path string, entry fs.DirEntry, _ error) error {
		if strings.HasPrefix(path, w.Paths.Database()) {
			if w.Run(w.Command("grep", "-qa", leaked, path)).Status == 0 {
				found = append(found, path)
			}
		} else if entry != nil && entry.Type().IsRegular() && path != w.Paths.Binary() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(leaked)) {
				found = append(found, path)
			}
		}
		return nil
	})
	return found
}

func TestATextIsErasedEverywhereWhileASessionRuns(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Model.Script(
		testkit.Bash("echo "+leaked+" > notes.txt"),
		testkit.Bash("git add notes.txt && git commit -qm 'Note "+leaked+"'"),
		testkit.Bash("git reset -q --hard HEAD~"),
		testkit.Say("Done."),
		testkit.Bash("echo clean > other.txt"),
		testkit.Bash("echo "+leaked+" | "+testkit.Binary(t)+" erase --yes"),
		testkit.Say("Done again."),
	)
	pi := w.Start()
	pi.Type("write down " + leaked)
	pi.Answer(pi.AwaitDialog(), "Allow once")
	pi.Answer(pi.AwaitDialog(), "Allow once")
	pi.AwaitSettled()
	w.WriteFile(w.Paths.Diagnostics(), "error=\""+leaked+"\"\n")
	succeeds(t, w.Docket("log", leaked, "--json"), leaked)
	before := holding(w)

	succeeds(t, erase(w, "\ufeff"+leaked+"\r\n"), "2 saved files, 3 journal steps, 1 other file")
	if after := holding(w); len(before) < 5 || len(after) > 0 {
		t.Errorf("the text was in %q, and is in %q", before, after)
	}
	succeeds(t, w.Docket("verify"), "erased a text")
	succeeds(t, w.Docket("undo"), "write down [erased]")

	pi.Type("go on")
	pi.Answer(pi.AwaitDialog(), "Allow once")
	pi.AwaitSettled()
	if after := holding(w); len(after) > 0 {
		t.Errorf("after the agent has erased it, the text is in %q", after)
	}
	succeeds(t, w.Docket("prune", "--before", "2100-01-01", "--dry-run"), "would drop")
	succeeds(t, w.Docket("verify"), "OK")
}

func TestALogOfFormatOneForgets(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.WriteFile(w.Paths.Database(), string(logtest.Must(os.ReadFile(filepath.Join(testkit.Root(), "testdata", "logs", "format-1", "docket.db")))))
	const last = "aca1e14f9555c7f433617245456db1ca87b85a60aab4e8eff9744f5318bde520"
	succeeds(t, erase(w, "Add a greeting"), "Erased it from")
	if found := w.Run(w.Command("grep", "-rla", "Add a greeting", w.Paths.Data)); found.Status != 1 {
		t.Errorf("the text is still in %s", found.Stdout)
	}
	succeeds(t, w.Docket("verify", "--head", last), "58 events verified")
	succeeds(t, w.Docket("prune", "--before", "2100-01-01"), "dropped 58 events")
	succeeds(t, w.Docket("verify"), "1 event verified, after 58 pruned")
}

func TestForgettingIsRecorded(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	for _, at := range []time.Time{time.Now().AddDate(-1, 0, 0), time.Now()} {
		logtest.Must(w.Store().Append(t.Context(), eventstore.Batch{Stream: fmt.Sprint("guard/command-", at.Year()), Time: at,
			Events: []domain.Event{guard.Blocked{Reason: "not with " + leaked}}}))
	}
	w.Env = append(w.Env, "GIT_AUTHOR_NAME=Ann", "GIT_AUTHOR_EMAIL=ann@example.com")
	succeeds(t, w.Docket("prune", "--before", "30d"), "dropped 1 event")
	succeeds(t, erase(w, leaked), "Erased it from 1 event")
	succeeds(t, w.Docket("verify"), "Ann <ann@example.com> pruned the events up to 1")
	succeeds(t, w.Docket("log", "--all", "--type", "log"), "Ann <ann@example.com> erased a text from 1 event: 2")
}

func TestATextThatOnlyAReportQuotesIsErased(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.Repo.Git("commit", "--allow-empty", "-m", "Note "+leaked)
	succeeds(t, w.Docket("report", "HEAD"), leaked)
	before := holding(w)
	succeeds(t, erase(w, leaked), "")
	if after := holding(w); len(before) == 0 || len(after) > 0 {
		t.Errorf("the text was in %q, and is in %q", before, after)
	}
}
