package prflow

import (
	"cmp"
	"context"
	"errors"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/policy"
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
	terms, err := f.terms(ctx)
	if err != nil {
		return step.Sequence{}, err
	}
	command := prflow.Step{Terms: terms, Herald: f.inHerald(), Absent: f.served()}
	state, err := f.do(ctx, command)
	if question, asks := errors.AsType[*policy.Question](err); asks {
		if err = f.Confirm(ctx, question); err == nil {
			command.Answered = []step.Step{*question.Act.Step}
			state, err = f.do(ctx, command)
		}
	}
	return state.Sequence, err
}

// perform plans and carries out steps, and returns why it stopped short.
func (f *Flow) perform(ctx context.Context, steps []step.Step) error {
	terms, err := f.terms(ctx)
	if err != nil {
		return err
	}
	result, err := f.execute(ctx, prflow.Plan{Planned: prflow.Planned{Proposal: engine.NewID("plan"), Steps: steps}, Terms: terms})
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
