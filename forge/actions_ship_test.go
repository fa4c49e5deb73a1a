//go:build ship

package forge_test

import (
	"fmt"
	"io"
	"testing"

	"docket/domain/change"
	"docket/domain/joblog"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestAJobOfGiteaActionsCanBeRead(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	client, ctx, n := r.Client(), t.Context(), r.Open("topic").Number
	head := r.FailWorkflow("topic", forgetest.Job{Name: "test", Step: "unit", Log: func(w io.Writer) { fmt.Fprint(w, "starting\n--- FAIL: TestLogin\n") }})
	r.Warn(head, "lint")
	checks := must(client.Snapshot(ctx, n))(t).Checks
	equal(t, "checks", []any{checks[0].Name, checks[0].State, checks[1].State}, []any{"CI / test (push)", change.Failed, change.Passed})
	reads := func(client forge.CI) {
		excerpt := joblog.Telling()
		succeeds(t, client.Log(ctx, head, checks[0], excerpt))
		equal(t, "log", excerpt.Text(), "[line 1 of 2]\nstarting\n--- FAIL: TestLogin")
		equal(t, "steps, which this version all calls failed", must(client.Failure(ctx, head, checks[0]))(t).Steps, nil)
		contains(t, fails(0, client.Rerun(ctx, head, checks[0]))(t, forge.ErrRefused), "1.26")
	}
	reads(r.OwnersClient())
	contains(t, fails(0, client.Log(ctx, head, checks[0], io.Discard))(t, forge.ErrRefused), "only to its owners")
	r.MakePublic()
	reads(client)
}
