package executor

import (
	"context"
	"errors"
	"fmt"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
	"docket/forge"
)

// call is the one call to the forge that edits an open request.
type call func(context.Context, forge.Forge, step.Step) (step.Finished, error)

// editing does not look at once for an edit whose reply was lost: the forge may
// still be at work on it, and the request is about to be read anyway.
func (a *Actor) editing(send call) handler {
	act := func(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
		client, err := a.Forge(ctx, seq.Current().Edit().On().Repo)
		if err != nil {
			return step.Finished{}, err
		}
		finished, err := send(ctx, client, seq.Addressed())
		switch {
		case err == nil:
			finished.Outcome = step.Done
		case unanswered(ctx, err):
			err = fmt.Errorf("%w: %w", ErrNoReply, err)
		default:
			finished = step.Finished{Refused: errors.Is(err, forge.ErrRefused)}
		}
		return finished, err
	}
	return handler{act, a.lookForEdit}
}

// unanswered reports whether a call that failed may have reached the forge.
func unanswered(ctx context.Context, err error) bool {
	return errors.Is(err, forge.ErrUnknownOutcome) || err != nil && ctx.Err() != nil
}

func (a *Actor) lookForEdit(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	edit := seq.Addressed().Edit()
	client, err := a.Forge(ctx, edit.On().Repo)
	if err != nil {
		return step.Finished{}, err
	}
	var self change.User
	read, err := client.Snapshot(ctx, edit.On().Number)
	if err == nil && len(read.Comments) > 0 {
		self, err = client.Self(ctx)
	}
	return edit.Found(read, self), err
}

func update(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	if s.Update.Replaces != "" {
		if now, err := client.Snapshot(ctx, s.Update.Request.Number); err != nil {
			return step.Finished{}, err
		} else if step.TextOf(now) != s.Update.Replaces {
			return step.Finished{}, domain.Refuse("text-changed", "Somebody has edited the title or the description since the proposal, so both stay. Propose again.")
		}
	}
	return step.Finished{}, client.Update(ctx, s.Update.Request.Number, s.Update.Title, s.Update.Description)
}

func markReady(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.MarkReady(ctx, s.Ready.Request.Number)
}

func answer(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.Answer(ctx, s.Answer.Request.Number, s.Answer.Comment, s.Answer.Body())
}

func merge(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	merged, err := client.Merge(ctx, s.Merge.Request.Number, s.Merge.Head, s.Merge.Method)
	return step.Finished{Commit: merged.Commit, Queued: merged.Queued}, err
}

func dequeue(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	queue, ok := client.(forge.Queue)
	if !ok {
		return step.Finished{}, errors.ErrUnsupported
	}
	return step.Finished{}, queue.Dequeue(ctx, s.Dequeue.Request.Number)
}

func askReview(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.AskReview(ctx, s.AskReview.Request.Number, s.AskReview.Reviewers)
}

func label(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.AddLabels(ctx, s.Label.Request.Number, s.Label.Labels)
}

func retarget(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.Retarget(ctx, s.Retarget.Request.Number, s.Retarget.Target)
}

func resolve(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.Resolve(ctx, s.Resolve.Request.Number, s.Resolve.Comment)
}

func rerun(ctx context.Context, client forge.Forge, s step.Step) (step.Finished, error) {
	return step.Finished{}, client.Rerun(ctx, s.Rerun.Head, s.Rerun.Checks[0])
}
