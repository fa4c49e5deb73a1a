package feature

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
)

// tellLosses tells the user when the log has been deleted under the session.
func tellLosses(eng *engine.Engine, host agent.Teller) agent.Feature {
	return agent.Feature{Start: func(context.Context, agent.Session, string) error {
		eng.OnLoss(func(loss engine.Loss) { host.Notify(agent.Warning, loss.String()) })
		return nil
	}}
}
