package prflow

import (
	"cmp"
	"context"
	"errors"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
)

// execute runs a command, and then the steps that it has planned, if any.
func (f *Flow) execute(ctx context.Context, command prflow.Command) (executor.Result, error) {
	earlier := f.state().Sequence.ID
	state, err := f.do(ctx, command)
	if err != nil || state.Sequence.ID == earlier {
		return executor.Result{}, err
	}
	actor, err := f.enter(ctx, state.Grant.Top)
	if err != nil {
		return executor.Result{}, err
	}
	return actor.Run(ctx, executor.Workflow{Attempt: f.attempt, Record: f.record})
}

func (f *Flow) attempt(ctx context.Context) (step.Sequence, error) {
	state, err := f.do(ctx, prflow.Step{})
	return state.Sequence, err
}

// perform plans and carries out steps, and returns why it stopped short.
func (f *Flow) perform(ctx context.Context, steps []step.Step) error {
	result, err := f.execute(ctx, prflow.Plan{Proposal: engine.NewID("plan"), Steps: steps})
	return cmp.Or(err, result.Cause, ctx.Err())
}

// edit executes a command for the agent, who needs to know at once what became
// of a call whose reply was lost.
func (f *Flow) edit(ctx context.Context, command prflow.Command) error {
	result, err := f.execute(ctx, command)
	if !errors.Is(err, executor.ErrNoReply) {
		return cmp.Or(err, result.Cause)
	}
	found, lookErr := f.settle(ctx)
	if lookErr != nil {
		return domain.Refuse("outcome-unknown", "%v\nDocket will look at the forge and report if this needs doing again.", err)
	} else if found.Outcome != step.Done {
		return domain.Refuse("not-done", "%v\nA look at the forge shows that it did not take effect. Call it again.", err)
	}
	return nil
}

// settle looks what became of the open attempt.
func (f *Flow) settle(ctx context.Context) (step.Finished, error) {
	state := f.state()
	actor, err := f.enter(ctx, state.Grant.Top)
	if err != nil {
		return step.Finished{}, err
	}
	return actor.Settle(ctx, state.Sequence, f.record)
}
