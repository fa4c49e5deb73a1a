// Package executor carries out steps: commits, pushes and the opening of
// requests. Herald and PR flow differ in who allows a step, not in how it is done.
package executor

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
)

// lookTimeout bounds finding out what became of an act that was cut short.
const lookTimeout = 15 * time.Second

// Actor acts on one working tree. It remembers what forges say about their
// repositories, so it should last for one run or flow.
type Actor struct {
	Repo *git.Repo

	engine    *engine.Engine
	described sync.Map
}

// New returns an actor for repo.
func New(eng *engine.Engine, repo *git.Repo) *Actor {
	return &Actor{Repo: repo, engine: eng}
}

// Recorder appends a step.Built or step.Finished to the caller's stream.
type Recorder func(context.Context, domain.Event) error

// Result is an attempt's recorded result.
type Result struct {
	step.Finished
	// Cause is why it did not succeed: a refusal, a *git.HookChange, a
	// *forge.Error or the like.
	Cause error
}

// Perform carries out the sequence's open step, whose step.Attempted is already
// in the log, and records the result, even if ctx has ended. An error means
// that it could not be recorded: the attempt is then still open, for Settle.
func (a *Actor) Perform(ctx context.Context, seq step.Sequence, record Recorder) (Result, error) {
	var finished step.Finished
	var cause error
	switch current := seq.Current(); {
	case current.Commit != nil:
		finished, cause = a.commit(ctx, seq, record)
	case current.Push != nil:
		finished, cause = a.push(ctx, seq)
	default:
		finished, cause = a.open(ctx, seq)
	}
	if cause != nil && finished.Outcome == "" {
		finished.Outcome = step.Failed
	}
	if finished.Outcome == step.Done {
		cause = nil
	} else if ctx.Err() != nil {
		finished.Stopped, finished.Detail = true, strings.TrimSpace("It was stopped.\n"+finished.Detail)
	} else {
		finished.Detail = strings.TrimSpace(cause.Error() + "\n" + finished.Detail)
	}
	finished.Position = seq.Next()
	return Result{finished, cause}, record(context.WithoutCancel(ctx), finished)
}

// Settle finds out what became of the sequence's open step, whose process
// died or could not record it, and records that. It never acts again.
func (a *Actor) Settle(ctx context.Context, seq step.Sequence, record Recorder) (step.Finished, error) {
	var finished step.Finished
	switch current := seq.Current(); {
	case current.Commit != nil:
		finished = settled(a.Repo.SettleCommit(ctx, *current.Commit, seq.Built), seq.Built)
	case current.Push != nil:
		finished = settled(a.Repo.SettlePush(ctx, *current.Push), current.Push.Commit)
	default:
		finished = a.lookForRequest(ctx, seq)
	}
	if finished.Outcome == step.Failed {
		finished.Detail = "It was interrupted before it took effect."
	}
	finished.Position, finished.Settled = seq.Next(), true
	// With ctx, so that a look that was cut short is left for the next start.
	return finished, record(ctx, finished)
}

// CheckText refuses steps that the log would have to redact: what is approved
// is what the log holds, and a credential has no place in history anyway.
func (a *Actor) CheckText(texts ...string) error {
	for _, text := range texts {
		if clean := a.engine.Redact(text); clean != text {
			return domain.Refuse("credential", "This text seems to hold a credential, shown here as [redacted]. Leave it out and try again:\n%s", clean)
		}
	}
	return nil
}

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
	result, err := a.Repo.Land(ctx, commit, parent, built.ID)
	if err != nil {
		return afterFailure(ctx, err, built.ID, func(ctx context.Context) git.Settlement {
			return a.Repo.SettleCommit(ctx, commit, built.ID)
		})
	}
	result.Output = strings.TrimSpace(built.Output + "\n" + result.Output)
	return done(result, built.ID), nil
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

func (a *Actor) push(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	push := *seq.Current().Push
	// The request may have merged while the person was reading the proposal.
	if request := seq.Steps[len(seq.Steps)-1].Request; request != nil {
		if _, err := a.existing(ctx, *request, push.Commit); err != nil {
			return step.Finished{}, err
		}
	}
	result, err := a.Repo.Push(ctx, push)
	if err != nil && !push.UpToDate() {
		return afterFailure(ctx, err, push.Commit, func(ctx context.Context) git.Settlement { return a.Repo.SettlePush(ctx, push) })
	} else if err != nil {
		return step.Finished{}, err
	}
	return done(result, push.Commit), nil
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
