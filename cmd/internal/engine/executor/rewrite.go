package executor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"docket/domain/change"
	"docket/domain/step"
	"docket/forge/local/git"
)

// askTimeout bounds asking the remote where a branch's targets are.
const askTimeout = 10 * time.Second

// PlanRewrite works out the rewrite that edits ask for.
func (a *Actor) PlanRewrite(ctx context.Context, edits step.Edits) (step.Rewrite, error) {
	w, err := a.Repo.PlanRewrite(ctx, edits)
	if err == nil {
		err = a.checkRewrite(ctx, &w)
	}
	return w, err
}

// Steps returns those that carry a plan of commits out.
func (a *Actor) Steps(ctx context.Context, plan step.Plan) ([]step.Step, error) {
	steps, err := a.Repo.Steps(ctx, plan)
	if err == nil && steps[0].Rewrite != nil {
		err = a.checkRewrite(ctx, steps[0].Rewrite)
	}
	return steps, err
}

// CheckMessages is CheckText for a rewrite's new messages.
func (a *Actor) CheckMessages(w step.Rewrite) error {
	var texts []string
	for _, made := range w.After {
		texts = append(texts, made.Message)
	}
	return a.CheckText(texts...)
}

// checkRewrite asks the remote and the forge about commits that another branch
// has. Only those can have reached a target that the clone does not know of.
func (a *Actor) checkRewrite(ctx context.Context, w *step.Rewrite) error {
	if err := a.CheckMessages(*w); err != nil || len(w.AlsoOn) == 0 {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	for _, name := range a.targetsOf(bounded, w.Branch) {
		if tip, _, _ := a.Repo.TargetTip(bounded, w.Branch, name); tip != "" {
			w.Targets = append(w.Targets, tip)
		}
	}
	return a.Repo.CheckTargets(ctx, *w)
}

// targetsOf names the default branches, and those that the branch's requests are
// for. What cannot be found out now is checked when the branch is published.
func (a *Actor) targetsOf(ctx context.Context, branch string) []string {
	names, _ := a.Repo.DefaultBranches(ctx, change.Trunks)
	requests, _ := a.RequestsFrom(ctx, branch)
	for _, request := range requests {
		names = append(names, request.TargetBranch)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (a *Actor) rewrite(ctx context.Context, seq step.Sequence, record Recorder) (step.Finished, error) {
	w := *seq.Current().Rewrite
	built, err := a.Repo.BuildRewrite(ctx, w)
	if hooked, ok := errors.AsType[*git.HookChange](err); ok {
		return step.Finished{Output: hooked.Output}, err
	} else if err != nil {
		return step.Finished{}, err
	}
	if err := record(ctx, step.Built{Position: seq.Next(), Commit: built.ID}); err != nil {
		return step.Finished{}, err
	}
	// The commits take as long to read as to land.
	read := make(chan step.Finished, 1)
	go func() {
		read <- a.withPrints(ctx, seq.Current(), a.withFates(context.WithoutCancel(ctx), w, done(git.Result{}, built.ID)))
	}()
	result, err := a.Repo.LandRewrite(ctx, w, built.ID)
	if err != nil {
		finished, err := afterFailure(ctx, err, built.ID, func(ctx context.Context) git.Settlement { return a.Repo.SettleRewrite(ctx, w, built.ID) })
		return a.withFates(context.WithoutCancel(ctx), w, finished), err
	}
	finished := <-read
	finished.Detail, finished.Output = strings.Join(result.Warnings, "\n"), strings.TrimSpace(built.Output+"\n"+result.Output)
	return finished, nil
}

func (a *Actor) lookForRewrite(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	w := *seq.Current().Rewrite
	return a.withFates(ctx, w, settled(a.Repo.SettleRewrite(ctx, w, seq.Built), seq.Built)), nil
}

// withFates adds what became of each commit, if the rewrite took effect.
func (a *Actor) withFates(ctx context.Context, w step.Rewrite, finished step.Finished) step.Finished {
	if finished.Outcome != step.Done && finished.Outcome != step.Undone {
		return finished
	}
	finished.Rewritten, _ = a.Repo.Rewritten(ctx, w, finished.Commit) // The result stands without them.
	for _, o := range w.Dropped() {
		finished.Dropped = append(finished.Dropped, o.ID)
	}
	return finished
}
