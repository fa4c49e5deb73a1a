package executor

import (
	"context"
	"errors"
	"strings"

	"docket/domain"
	"docket/domain/lineage"
	"docket/domain/step"
	"docket/forge/local/git"
)

func (a *Actor) commit(ctx context.Context, seq step.Sequence, record Recorder) (step.Finished, error) {
	commit, parent := *seq.Current().Commit, seq.Parent()
	if err := a.checkLaterCommits(seq); err != nil {
		return step.Finished{}, err
	}
	built, err := a.Repo.Build(ctx, commit, parent)
	if hooked, ok := errors.AsType[*git.HookChange](err); ok {
		return step.Finished{Output: hooked.Output}, err
	} else if err != nil {
		return step.Finished{}, err
	}
	event := step.Built{Position: seq.Next(), Commit: built.ID}
	if len(built.Trailers) > 0 {
		event.Message = built.Message
	}
	if err := record(ctx, event); err != nil {
		return step.Finished{}, err
	}
	// A large commit takes as long to read as to land.
	prints := make(chan []lineage.Print, 1)
	go func() { prints <- a.prints(ctx, built.ID) }()
	result, err := a.Repo.Land(ctx, commit, parent, built.ID)
	if err != nil {
		return afterFailure(ctx, err, built.ID, func(ctx context.Context) git.Settlement {
			return a.Repo.SettleCommit(ctx, commit, built.ID)
		})
	}
	result.Output = strings.TrimSpace(built.Output + "\n" + result.Output)
	finished := done(result, built.ID)
	finished.Prints = <-prints
	return finished, nil
}

func (a *Actor) lookForCommit(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	return settled(a.Repo.SettleCommit(ctx, *seq.Current().Commit, seq.Built), seq.Built), nil
}

// checkLaterCommits keeps a plan that is already out of date from being begun.
func (a *Actor) checkLaterCommits(seq step.Sequence) (err error) {
	for _, later := range seq.Steps[1:] {
		if err == nil && len(seq.Results) == 0 && later.Commit != nil {
			err = a.Repo.CheckWorkingFiles(*later.Commit)
		}
	}
	return err
}

func (a *Actor) push(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
	push := *seq.Current().Push
	// The request may have merged while the person was reading the proposal.
	if request := step.RequestIn(seq.Steps); request != nil {
		if _, err := a.existing(ctx, *request, push.Commit); err != nil {
			return step.Finished{}, err
		}
	}
	result, err := a.Repo.Push(ctx, push)
	if err != nil && !push.UpToDate() {
		finished, err := afterFailure(ctx, err, push.Commit, func(ctx context.Context) git.Settlement { return a.Repo.SettlePush(ctx, push) })
		return pushed(finished, push), err
	} else if err != nil {
		return step.Finished{}, err
	}
	return pushed(done(result, push.Commit), push), nil
}

func (a *Actor) lookForPush(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	push := *seq.Current().Push
	return pushed(settled(a.Repo.SettlePush(ctx, push), push.Commit), push), nil
}

// pushed adds what a push that took effect has overwritten.
func pushed(finished step.Finished, push step.Push) step.Finished {
	if finished.Outcome == step.Done {
		finished.Overwrote = push.Overwrites()
	}
	return finished
}

// afterFailure looks whether an act took effect all the same, as when git was
// stopped or a reply was lost. A refusal needs no look.
func afterFailure(ctx context.Context, cause error, commit string, look func(context.Context) git.Settlement) (step.Finished, error) {
	if domain.RefusalCode(cause) != "" {
		return step.Finished{}, cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookTimeout)
	defer cancel()
	return settled(look(ctx), commit), cause
}

func done(result git.Result, commit string) step.Finished {
	return step.Finished{Outcome: step.Done, Commit: commit, Detail: strings.Join(result.Warnings, "\n"), Output: result.Output}
}

func settled(found git.Settlement, commit string) step.Finished {
	if found.Outcome == git.NotDone {
		return step.Finished{Outcome: step.Failed}
	}
	return step.Finished{Outcome: step.Outcome(found.Outcome), Commit: commit, Detail: strings.Join(found.Warnings, "\n")}
}
