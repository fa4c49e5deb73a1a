package guard_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/cmd/internal/inspect"
	"docket/cmd/internal/testkit"
)

func hookInput(w *testkit.World, tool, command string) string {
	input, _ := json.Marshal(testkit.Args{
		"hook_event_name": "PreToolUse", "session_id": "session", "cwd": w.Repo.Dir, "tool_name": tool, "tool_input": testkit.Args{"command": command},
	})
	return string(input)
}

func feed(w *testkit.World, input string, args ...string) testkit.Result {
	command := w.Command("docket", args...)
	command.Stdin = strings.NewReader(input)
	return w.Run(command)
}

func TestCheckResolvesAliasesAndExplains(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	w.Repo.Git("config", "alias.wipe", "!git reset --hard")
	w.Repo.Git("config", "alias.st", "status")
	config := t.TempDir()
	w.WriteFile(filepath.Join(config, "config.yml"), "aliases:\n  land: pr merge\n")
	w.WriteFile(filepath.Join(config, "aliases.yml"), "mine: mr list\n")
	w.Env = append(w.Env, "GH_CONFIG_DIR="+config, "GLAB_CONFIG_DIR="+config)
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"git st; glab mine"}, 0, "allow"},
		{[]string{"git wipe"}, 3, "ask: This command discards uncommitted edits."},
		{[]string{"--json", "gh land 7"}, 3, `"kind":"request-merge"`},
		{[]string{"git", "push"}, 2, "one quoted argument"},
	} {
		result := w.Docket(append([]string{"check"}, c.args...)...)
		wantText(t, result.Stdout+result.Stderr, c.want)
		if result.Status != c.status {
			t.Errorf("%q ended with %d, want %d", c.args, result.Status, c.status)
		}
	}
}

func TestBatchAnswersEveryLine(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	result := feed(w, "\uFEFF"+`{"command": "git push"}`+"\r\n\n"+`git log`+"\n"+`{"command": "ls", "want": "allow"}`, "check", "--batch")
	var verdicts []string
	for line := range strings.Lines(result.Stdout) {
		var answer struct{ Verdict string }
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatal(err)
		}
		verdicts = append(verdicts, answer.Verdict)
	}
	if diff := cmp.Diff([]string{"ask", "ask", "allow"}, verdicts); diff != "" || result.Status != 1 {
		t.Errorf("status %d\n%s", result.Status, diff)
	}
	wantText(t, result.Stderr, "line 3")
}

func TestTheClaudeHookAsksOrStaysSilent(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	if result := feed(w, hookInput(w, "Bash", "git status"), "hook", "claude"); result != (testkit.Result{}) {
		t.Errorf("a read gave %+v", result)
	}
	if _, err := os.Stat(w.Paths.Data); err == nil {
		t.Error("a read opened the database")
	}
	result := feed(w, hookInput(w, "Bash", "git push https://author:hunter2secret@example.invalid/a"), "hook", "claude")
	wantText(t, result.Stdout, `"permissionDecision":"ask"`, `"hookEventName":"PreToolUse"`, "pushes")
	if record := w.AwaitEvent("guard.asked", 1); record.Session != "session" || record.Repo != w.Repo.Dir || strings.Contains(string(record.Data), "hunter2") {
		t.Errorf("the log has %+v: %s", record.Scope, record.Data)
	}

	w.Env = append(w.Env, "DOCKET_HOME="+os.DevNull)
	if result := feed(w, hookInput(w, "Bash", "git push"), "hook", "claude"); result.Status != 0 || !strings.Contains(result.Stdout, `"ask"`) {
		t.Errorf("with a broken log it gave %+v", result)
	}
	wantText(t, feed(w, "git push", "hook", "claude").Stderr, "not a hook's JSON")
}

func TestUndoExplainsWhatIsMissing(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	wantText(t, w.Docket("undo").Stderr, "no steps")
	if result := w.Docket("undo", "last"); result.Status != 1 || !strings.Contains(result.Stderr, "Run `docket undo`") {
		t.Errorf("got %+v", result)
	}
}

func TestEveryToolThatTakesACommandIsInspected(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"bash", `{"command": "git push", "Command": "ls"}`, "[push /repo]"},
		{"powershell", `{"command": "if ($ok) { git push }"}`, "[push /repo]"},
		{"mcp__shell__run", `{"cmd": ["git", "push"], "cwd": "web"}`, "[push /repo/web]"},
		{"spawn", `{"command": "git", "args": ["commit"]}`, "[commit /repo]"},
		{"write", `{"path": "a", "content": "git push"}`, "[]"},
	} {
		subject, _ := inspect.Tool(c.tool, json.RawMessage(c.input), "/repo")
		var got []string
		for _, act := range subject.Acts {
			got = append(got, string(act.Kind), act.Dir)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", c.input, got, c.want)
		}
	}
}

func TestHooksLeaveAWholeLogAndASmallJournal(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	const hooks = 30
	for range hooks {
		feed(w, hookInput(w, "Bash", "git push"), "hook", "claude")
	}
	if info, err := os.Stat(w.Paths.Database() + "-wal"); err == nil && info.Size() > 256<<10 {
		t.Errorf("the write-ahead log has grown to %d bytes", info.Size())
	}
	if result := w.Docket("verify"); result.Status != 0 || len(w.Events()) != hooks {
		t.Errorf("there are %d events, and verify gave %+v", len(w.Events()), result)
	}
}
