package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// CheckRewrite refuses if anything that w depends on has changed since it was planned.
func (r *Repo) CheckRewrite(ctx context.Context, w step.Rewrite) error {
	return together(
		func() error { _, err := r.checkHead(ctx, step.Commit{Branch: w.Branch}, w.Head); return err },
		func() error { return r.refuseMidOperation(ctx) },
		func() error { return r.checkSetup(ctx, w.Sign, w.Hooks, rewriteHooks...) },
		func() error { return r.CheckTargets(ctx, w) },
		func() error { return r.checkRewriteContent(ctx, w) },
	)
}

func (r *Repo) checkRewriteContent(ctx context.Context, w step.Rewrite) error {
	trees := []string{cmp.Or(w.Base, w.Head)}
	for _, made := range w.After {
		trees = append(trees, made.Tree)
	}
	if found, err := r.peel(ctx, "tree", trees...); err != nil || slices.Contains(found, "") {
		return cmp.Or(err, errPruned)
	}
	for _, c := range w.Changes {
		if err := cmp.Or(r.CheckWorkingFiles(c), r.checkStaged(ctx, c)); err != nil {
			return err
		}
	}
	if len(w.Files) == 0 {
		return nil
	}
	_, err := r.checkCheckout(ctx, w.Head, trees[len(trees)-1])
	return err
}

// BuildRewrite checks w, runs the hooks and makes the new commits. No branch
// moves. Record the result's id, which is the new head, then call LandRewrite.
func (r *Repo) BuildRewrite(ctx context.Context, w step.Rewrite) (Built, error) {
	if err := r.CheckRewrite(ctx, w); err != nil {
		return Built{}, err
	}
	messages, output, err := r.passRewriteHooks(ctx, w)
	if err != nil {
		return Built{}, err
	}
	id, err := r.remake(ctx, w, messages)
	return Built{ID: id, Output: output}, err
}

// passRewriteHooks returns the new message, if any, of each commit of After, with the trailers that hooks add.
func (r *Repo) passRewriteHooks(ctx context.Context, w step.Rewrite) (messages []string, output string, err error) {
	if w.Runs(step.PreRebase) {
		printed, err := r.Run(ctx, raw.Git(w.PreRebaseArgs()...))
		if err != nil {
			return nil, "", fmt.Errorf("the pre-rebase hook did not pass, so nothing was changed: %w", err)
		}
		output = printed.String()
	}
	final := map[int]string{}
	for _, c := range w.Changes {
		built, _, err := r.throughHooks(ctx, c, w.Head)
		if hooked, ok := errors.AsType[*HookChange](err); ok {
			hooked.Number = c.Number
		}
		if err != nil {
			return nil, "", err
		} else if !c.KeepsMessage() {
			final[c.Number] = built.Message
		}
		output += "\n" + built.Output
	}
	for i, made := range w.After {
		built, err := r.passMessageHooks(ctx, w, i)
		if err != nil {
			return nil, "", err
		} else if _, same := step.AddedTrailers(made.Message, built.Message); !same {
			return nil, "", &HookChange{Message: built.Message, Reworded: true, Output: built.Output, Number: i + 1}
		}
		for _, number := range made.Takes {
			built.Message = cmp.Or(final[number], built.Message)
		}
		if built.Message != "" {
			built.Message += "\n"
		}
		messages, output = append(messages, built.Message), output+"\n"+built.Output
	}
	return messages, strings.TrimSpace(output), nil
}

// passMessageHooks returns what the hooks make of the message of the i-th commit of After.
func (r *Repo) passMessageHooks(ctx context.Context, w step.Rewrite, i int) (Built, error) {
	c := w.AsCommit(i)
	if len(c.HooksBefore()) == 0 {
		return Built{Message: c.Message}, nil
	}
	return r.passHooks(ctx, c, nil)
}

// TryRewrite returns w with its new messages as the hooks leave them.
func (r *Repo) TryRewrite(ctx context.Context, w step.Rewrite) (step.Rewrite, error) {
	for _, c := range step.NewMessages([]step.Step{{Rewrite: &w}}) {
		built, err := r.passMessageHooks(ctx, w, c.Number-1)
		if err != nil {
			return w, err
		}
		w = w.Hooked(c.Number-1, built.Message)
	}
	return w, nil
}

// LandRewrite moves the branch to id, which BuildRewrite returned, brings the
// index and the working files in line, and runs the hooks that follow. An error
// means that the branch did not move; trouble after that is a warning.
func (r *Repo) LandRewrite(ctx context.Context, w step.Rewrite, id string) (Result, error) {
	if len(w.Files) > 0 && len(w.Hooks) > 0 { // They have had time to write.
		if _, err := r.checkCheckout(ctx, w.Head, id); err != nil {
			return Result{}, err
		}
	}
	if err := r.moveBranch(ctx, w.Branch, w.Head, id, w.LandArgs(id)); err != nil {
		return Result{}, err
	}
	var result Result
	var announcing sync.WaitGroup
	var pairs string
	announcing.Go(func() { pairs = r.announce(ctx, w, id) })
	result.Warnings = r.followRewrite(context.WithoutCancel(ctx), w, id)
	announcing.Wait()
	if w.Runs(step.PostCheckout) {
		result.afterHook(step.PostCheckout)(r.Run(ctx, raw.Git(w.PostCheckoutArgs(id)...)))
	}
	if w.Runs(step.PostCommit) {
		result.afterHook(step.PostCommit)(r.Run(ctx, raw.Git(step.HookArgs(step.PostCommit, "")...)))
	}
	if w.Runs(step.PostRewrite) && pairs != "" {
		result.afterHook(step.PostRewrite)(r.feedHook(ctx, step.PostRewrite, pairs, w.Verb()))
	}
	return result, nil
}

// followRewrite brings the index and the working files in line with id. It returns warnings.
func (r *Repo) followRewrite(ctx context.Context, w step.Rewrite, id string) (warnings []string) {
	for _, c := range w.Changes {
		warnings = append(warnings, r.updateIndex(ctx, c)...)
	}
	if len(w.Files) == 0 {
		return warnings
	} else if err := r.checkOut(ctx, w.Head, id); err != nil {
		return []string{fmt.Sprintf("The branch was rewritten, but the files are still the old ones. Run git read-tree -m -u %s HEAD before you commit again. The cause: %v", domain.ShortID(w.Head), err)}
	}
	return nil
}

// announce leaves what git leaves after a rewrite: ORIG_HEAD and copies of the notes.
// It returns the old and new ids, as the post-rewrite hook reads them.
func (r *Repo) announce(ctx context.Context, w step.Rewrite, id string) string {
	if !w.Amends() {
		_, _ = r.git(ctx, "update-ref", "ORIG_HEAD", w.Head) // The reflog has it too.
	}
	pairs, _ := r.Rewritten(ctx, w, id) // Without them there is nothing to announce.
	var list strings.Builder
	for _, pair := range pairs {
		if pair.Old != "" {
			list.WriteString(pair.Old + " " + pair.New + "\n")
		}
	}
	_, _ = r.Run(ctx, raw.Command{Args: []string{"notes", "copy", "--for-rewrite=" + w.Verb()}, Stdin: strings.NewReader(list.String())}) // Git ignores a failure too.
	return list.String()
}

// Rewritten says what replaced what, given the head that w was built with.
func (r *Repo) Rewritten(ctx context.Context, w step.Rewrite, id string) ([]step.Rewritten, error) {
	ids, err := r.git(ctx, "rev-list", "--first-parent", "--reverse", "--max-count="+strconv.Itoa(len(w.After)), id, "--")
	return w.Pairs(lines(ids)), err
}

// SettleRewrite finds out whether w landed as id, which is empty if none was
// recorded. If it did and is still checked out, the index and the files follow.
func (r *Repo) SettleRewrite(ctx context.Context, w step.Rewrite, id string) Settlement {
	if id == "" {
		return Settlement{Outcome: NotDone}
	}
	orphan := r.awaitOrphan(ctx, id)
	outcome, err := r.rewriteOutcome(ctx, w, id)
	s := settled(outcome, err, orphan)
	if head, _ := r.Head(ctx); s.Outcome == Done && head == (Head{Branch: w.Branch, Commit: id}) {
		s.Warnings = r.followRewrite(ctx, w, id)
	}
	return s
}

// rewriteOutcome cannot go by the new head alone, which the branch had all along
// if the last commits are only dropped.
func (r *Repo) rewriteOutcome(ctx context.Context, w step.Rewrite, id string) (Outcome, error) {
	if len(w.After) > 0 || len(w.Before) == 0 {
		return r.commitOutcome(ctx, step.Commit{Branch: w.Branch, Parent: w.Head}, id)
	} else if kept, err := r.IsAncestor(ctx, w.Head, step.BranchRef(w.Branch)); kept || err != nil {
		return NotDone, err
	}
	return Done, nil
}
