package executor

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// Workflow is the stream that holds a sequence, and the rule for who may start
// its steps.
type Workflow struct {
	// Attempt appends the step.Attempted of the next step, or refuses. It returns
	// the sequence with that step open.
	Attempt func(context.Context) (step.Sequence, error)
	Record  Recorder
}

// Recorder appends a step.Built or step.Finished to a workflow's stream.
type Recorder func(context.Context, domain.Event) error

// Result is an attempt's recorded result.
type Result struct {
	step.Finished
	// Cause is why it did not succeed: a refusal, a *git.HookChange, a
	// *forge.Error or the like.
	Cause error
	// last says that no step can follow.
	last bool
}

// ErrNoReply marks an act that may or may not have taken effect. Its attempt is
// still open, for Settle.
var ErrNoReply = errors.New("the forge's reply did not arrive")

// handler is how one kind of step is done, and how it is looked for afterwards.
type handler struct {
	// act has the effect. With an error, an empty outcome means that it failed.
	act func(context.Context, step.Sequence, Recorder) (step.Finished, error)
	// look has none. An error means that it is worth looking again later.
	look func(context.Context, step.Sequence) (step.Finished, error)
}

func (a *Actor) handlerOf(s step.Step) (handler, error) {
	switch s.Kind() {
	case step.KindCommit:
		return handler{a.commit, a.lookForCommit}, nil
	case step.KindRewrite:
		return handler{a.rewrite, a.lookForRewrite}, nil
	case step.KindPush:
		return handler{a.push, a.lookForPush}, nil
	case step.KindRequest:
		return handler{a.open, a.lookForRequest}, nil
	case step.KindUpdate:
		return a.editing(update), nil
	case step.KindReady:
		return a.editing(markReady), nil
	case step.KindAnswer:
		return a.editing(answer), nil
	case step.KindMerge:
		return a.editing(merge), nil
	case step.KindDequeue:
		return a.editing(dequeue), nil
	case step.KindAskReview:
		return a.editing(askReview), nil
	case step.KindLabel:
		return a.editing(label), nil
	case step.KindRetarget:
		return a.editing(retarget), nil
	case step.KindResolve:
		return a.editing(resolve), nil
	case step.KindCatchUp:
		return handler{a.catchUp, a.lookForCatchUp}, nil
	case step.KindPull:
		return handler{a.pull, a.lookForPull}, nil
	case step.KindDelete:
		return handler{a.delete, a.lookForDelete}, nil
	case step.KindReturn:
		return handler{a.goBack, a.lookForReturn}, nil
	case step.KindRerun:
		return a.editing(rerun), nil
	}
	return handler{}, step.ErrUnknownKind
}

// Run performs the remaining steps until one does not succeed, the workflow
// refuses one or ctx ends. It returns the last result.
func (a *Actor) Run(ctx context.Context, w Workflow) (Result, error) {
	for {
		result, err := a.Step(ctx, w)
		if err != nil || result.last || ctx.Err() != nil {
			return result, err
		}
	}
}

// Step records the next step's attempt, acts, and records the result, even if
// ctx has ended. After an error the attempt may still be open, for Settle.
func (a *Actor) Step(ctx context.Context, w Workflow) (Result, error) {
	seq, err := w.Attempt(ctx)
	if err != nil {
		return Result{}, err
	}
	h, err := a.handlerOf(seq.Current())
	if err != nil {
		return Result{}, err
	}
	finished, cause := h.act(ctx, seq, w.Record)
	if errors.Is(cause, ErrNoReply) {
		return Result{}, cause
	}
	result := explain(a.withPrints(ctx, seq.Current(), finished), cause, ctx.Err() != nil)
	result.Position = seq.Next()
	result.last = !seq.Apply(result.Finished).Pending()
	return result, w.Record(context.WithoutCancel(ctx), result.Finished)
}

func explain(finished step.Finished, cause error, stopped bool) Result {
	if finished.Outcome == step.Done {
		return Result{Finished: finished}
	}
	finished.Outcome = cmp.Or(finished.Outcome, step.Failed)
	reason := cause.Error()
	if stopped {
		reason = "It was stopped."
	}
	finished.Stopped, finished.Detail = stopped, strings.TrimSpace(reason+"\n"+finished.Detail)
	return Result{Finished: finished, Cause: cause}
}

// Settle finds out what became of the sequence's open step, which got no reply
// or whose process died, and records that. It never acts again.
func (a *Actor) Settle(ctx context.Context, seq step.Sequence, record Recorder) (step.Finished, error) {
	h, err := a.handlerOf(seq.Current())
	if err != nil {
		return step.Finished{}, err
	}
	finished, err := h.look(ctx, seq)
	if err != nil {
		return step.Finished{}, err
	}
	if finished.Outcome == step.Failed {
		finished.Detail = "It was interrupted before it took effect."
	}
	finished = a.withPrints(ctx, seq.Current(), finished)
	finished.Position, finished.Settled = seq.Next(), true
	// With ctx, so that a look that was cut short is left for the next start.
	return finished, record(ctx, finished)
}
