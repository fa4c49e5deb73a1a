package guarding_test

import (
	"context"
	"encoding/json"
	"testing"

	"docket/cmd/internal/pitest"
	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/guarding"
	"docket/domain"
	"docket/domain/guard"
)

// flowAlone is a PR flow with no Herald run beside it.
type flowAlone struct{ grant guard.Grant }

func (flowAlone) Mode() string { return "" }

func (f flowAlone) Grant(context.Context) (*guard.Grant, error) { return &f.grant, nil }

func TestAGrantIsHeldAgainstTheRealCheckout(t *testing.T) {
	w := pitest.NewWithoutPi(t)
	w.Repo.AddRemote("origin")
	engine := workflow.NewEngine(w.Paths)
	defer engine.Close()
	flow := flowAlone{guard.Grant{Repo: w.Repo.Dir, Branch: "topic", Remote: "origin", DefaultBranch: "main"}}
	feature := guarding.New(engine, nil, flow, flow).Feature()
	push := func(want string) {
		t.Helper()
		call := workflow.ToolCall{ID: "call", Name: "bash", Input: json.RawMessage(`{"command": "git push"}`)}
		if err := feature.BeforeTool(t.Context(), workflow.Session{Dir: w.Repo.Dir}, call); domain.RefusalCode(err) != want {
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
