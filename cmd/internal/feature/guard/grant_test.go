package guard_test

import (
	"context"
	"encoding/json"
	"testing"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	guardfeature "docket/cmd/internal/feature/guard"
	"docket/cmd/internal/testkit"
	"docket/domain"
	"docket/domain/guard"
)

// flowAlone is a PR flow with no Herald run beside it.
type flowAlone struct{ grant guard.Grant }

func (flowAlone) Mode() string { return "" }

func (f flowAlone) Grant(context.Context) (*guard.Grant, error) { return &f.grant, nil }

func TestAGrantIsHeldAgainstTheRealCheckout(t *testing.T) {
	w := testkit.NewWithoutPi(t)
	w.Repo.AddRemote("origin")
	eng := engine.New(w.Paths)
	defer eng.Close()
	flow := flowAlone{guard.Grant{Repo: w.Repo.Dir, Branch: "topic", Remote: "origin", DefaultBranch: "main"}}
	feature := guardfeature.New(eng, nil, flow, flow).Feature()
	push := func(want string) {
		t.Helper()
		call := agent.ToolCall{ID: "call", Name: "bash", Input: json.RawMessage(`{"command": "git push"}`)}
		if err := feature.BeforeTool(t.Context(), agent.Session{Dir: w.Repo.Dir}, call); domain.RefusalCode(err) != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	push("no-ui")
	w.Repo.Git("switch", "-qc", "topic")
	push("")
	w.Repo.Git("config", "push.followTags", "true")
	push("no-ui")
	wantEvents(t, w, "blocked passed blocked")
}
