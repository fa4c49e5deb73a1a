package early_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func TestTheHookIsDoneBeforeTheHeavyPackagesStart(t *testing.T) {
	startsWithout(t, "git status", "reflect", "regexp")
	startsWithout(t, "git status | sort -r", "net", "crypto/tls", "modernc.org/sqlite")
}

func startsWithout(t *testing.T, command string, packages ...string) {
	w := testkit.NewWithoutPi(t)
	w.Env = append(w.Env, "GODEBUG=inittrace=1")
	hook := w.Command("docket", "hook", "claude")
	hook.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"` + command + `"}}`)
	trace := w.Run(hook).Stderr
	if !strings.Contains(trace, "init os ") {
		t.Fatalf("there is no trace: %s", trace)
	}
	for _, heavy := range packages {
		if strings.Contains(trace, "init "+heavy+" ") {
			t.Errorf("%s was initialised first; see what packages relay and early now import", heavy)
		}
	}
}
