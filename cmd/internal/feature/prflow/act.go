package prflow

import (
	"cmp"
	"context"
	"errors"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge"
)

// act runs a command that may open an attempt, and carries the attempt out.
func (f *Flow) act(ctx context.Context, s agent.Session, command prflow.Command) error {
	state, err := f.do(ctx, command)
	if err != nil || state.Attempt == nil {
		return err
	}
	attempt := *state.Attempt
	actor, err := f.enter(ctx, state.Grant.Top)
	if err != nil {
		return err
	}
	client, err := actor.Forge(ctx, attempt.Request.Repo)
	if err != nil {
		return err
	}
	if err = f.call(ctx, client, state); !errors.Is(err, forge.ErrUnknownOutcome) {
		return err
	}
	if f.sync(ctx, s, agentBusy) != nil {
		return domain.Refuse("outcome-unknown", "%v\nDocket will look at the forge and report if this needs doing again.", err)
	} else if f.state().Result.Outcome == step.Done {
		return nil
	}
	return domain.Refuse("not-done", "%v\nA look at the forge shows that it did not take effect. Call it again.", err)
}

// call makes the open attempt's one call to the forge and records the reply.
// Without a reply the attempt stays open, for the next read to settle.
func (f *Flow) call(ctx context.Context, client forge.Forge, state prflow.State) (cause error) {
	var merge forge.Merge
	switch a := state.Attempt; a.Act {
	case prflow.Updating:
		cause = client.Update(ctx, a.Request.Number, a.Title, a.Text)
	case prflow.Readying:
		cause = client.MarkReady(ctx, a.Request.Number)
	case prflow.Answering:
		comment, _ := state.Comment(a.Comment)
		cause = client.Answer(ctx, a.Request.Number, comment.Comment, a.Body())
	case prflow.Merging:
		merge, cause = client.Merge(ctx, a.Request.Number, a.Head, a.Method)
	case prflow.Dequeuing:
		cause = errors.ErrUnsupported
		if queue, ok := client.(forge.Queue); ok {
			cause = queue.Dequeue(ctx, a.Request.Number)
		}
	}
	if errors.Is(cause, forge.ErrUnknownOutcome) || cause != nil && ctx.Err() != nil {
		return cause
	}
	result := prflow.Finished{Outcome: step.Done, Queued: merge.Queued}
	if cause != nil {
		result = prflow.Finished{Outcome: step.Failed, Detail: cause.Error(), Refused: errors.Is(cause, forge.ErrRefused)}
	}
	_, err := f.do(context.WithoutCancel(ctx), prflow.Finish{Finished: result, Commit: merge.Commit, Now: f.now()})
	if act := state.Attempt.Act; act == prflow.Merging || act == prflow.Dequeuing {
		return err // The gate deals with its own failures.
	}
	return cmp.Or(err, cause)
}
