// Package feature wires Docket's features together. Each package below it is
// one thing that users name.
package feature

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/cmd/internal/feature/guard"
	"docket/cmd/internal/feature/herald"
	"docket/cmd/internal/feature/journal"
	"docket/cmd/internal/feature/notify"
	"docket/cmd/internal/feature/outbox"
	"docket/cmd/internal/feature/prflow"
	"docket/cmd/internal/feature/summary"
	"docket/cmd/internal/feature/watch"
)

// All returns the features of one session. Their hooks run in this order.
func All(eng *engine.Engine, host agent.Host) []agent.Feature {
	notifier := notify.New(eng)
	host = notifier.Around(host)
	steps := journal.New(eng, host)
	runs := herald.New(eng, host, steps)
	flow := prflow.New(eng, host, runs, steps)
	gate := guard.New(eng, host, runs, flow, steps)
	flow.Confirm = gate.Confirm
	// A flow that is on commits by itself, from the first change on.
	runs.Wanted = func(ctx context.Context, s agent.Session) bool {
		return !flow.Offered(s) && gate.AsksBeforeCommit(ctx, s)
	}
	features := []agent.Feature{
		tellLosses(eng, host),
		notifier.Feature(),
		steps.First(),
		runs.Feature(),
		flow.Feature(),
		gate.Feature(),
		watch.New(eng, host).Feature(),
		outbox.New(eng, host).Feature(),
		summary.New(eng, host).Feature(),
	}
	features = append(features, steps.Last(features))
	return append(features, audit.New(eng, host).Feature(features))
}
