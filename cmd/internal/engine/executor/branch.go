package executor

import (
	"context"

	"docket/domain/step"
	"docket/forge/local/git"
)

func (a *Actor) catchUp(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
	s := seq.Current().CatchUp
	result, err := a.Repo.Publish(ctx, s.PushOf(s.Commit))
	if err != nil {
		return afterFailure(ctx, err, s.Commit, func(ctx context.Context) git.Settlement { return a.Repo.SettlePush(ctx, s.PushOf(s.Commit)) })
	}
	return done(result, s.Commit), nil
}

func (a *Actor) lookForCatchUp(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	s := seq.Current().CatchUp
	return settled(a.Repo.SettlePush(ctx, s.PushOf(s.Commit)), s.Commit), nil
}

func (a *Actor) pull(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
	if err := a.Repo.Pull(ctx, *seq.Current().Pull); err != nil {
		return step.Finished{}, err
	}
	return step.Finished{Outcome: step.Done}, nil
}

func (a *Actor) lookForPull(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	return settled(a.Repo.SettlePull(ctx, *seq.Current().Pull), ""), nil
}

func (a *Actor) delete(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
	s := *seq.Current().Delete
	result, err := a.Repo.Delete(ctx, s)
	if err != nil {
		return afterFailure(ctx, err, "", func(ctx context.Context) git.Settlement { return a.Repo.SettleDelete(ctx, s) })
	}
	return done(result, ""), nil
}

func (a *Actor) lookForDelete(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	return settled(a.Repo.SettleDelete(ctx, *seq.Current().Delete), ""), nil
}

func (a *Actor) goBack(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
	if err := a.Repo.Return(ctx, *seq.Current().Return); err != nil {
		return step.Finished{}, err
	}
	return step.Finished{Outcome: step.Done}, nil
}

func (a *Actor) lookForReturn(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	return settled(a.Repo.SettleReturn(ctx, *seq.Current().Return), ""), nil
}
