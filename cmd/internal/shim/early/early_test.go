package early_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func TestTheHookIsDoneBeforeTheHeavyPackagesStart(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	w.Env = append(w.Env, "GODEBUG=inittrace=1")
	hook := w.Command("docket", "hook", "claude")
	hook.Stdin = strings.NewReader(`{"tool_name": "Bash", "tool_input": {"command": "git status"}}`)
	trace := w.Run(hook).Stderr
	if !strings.Contains(trace, "init os ") {
		t.Fatalf("there is no trace: %s", trace)
	}
	for _, heavy := range []string{"net", "crypto/tls", "modernc.org/sqlite"} {
		if strings.Contains(trace, "init "+heavy+" ") {
			t.Errorf("%s was initialised first; see what package early now imports", heavy)
		}
	}
}
