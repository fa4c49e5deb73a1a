package executor

import (
	"context"

	"docket/domain/lineage"
	"docket/domain/step"
)

// withPrints adds those of the commits that a step has made, unless it has them.
func (a *Actor) withPrints(ctx context.Context, s step.Step, finished step.Finished) step.Finished {
	if finished.Prints == nil && finished.Outcome != step.Failed {
		finished.Prints = a.prints(ctx, finished.Made(s)...)
	}
	return finished
}

func (a *Actor) prints(ctx context.Context, ids ...string) []lineage.Print {
	prints, err := a.Repo.Prints(context.WithoutCancel(ctx), ids...)
	if err != nil {
		a.engine.Log().Warn("cannot read a new commit", "error", err)
	}
	return prints
}
