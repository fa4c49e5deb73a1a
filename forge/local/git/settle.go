package git

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/domain"
	"docket/domain/step"
)

// Outcome is what became of an attempt whose result was never recorded.
type Outcome string

// The outcomes. Only an act that is NotDone may be offered again.
const (
	Done    Outcome = "done"
	NotDone Outcome = "not-done"
	// Undone is a commit that was made and later taken off its branch.
	Undone  Outcome = "undone"
	Unknown Outcome = "unknown"
)

// Settlement is an outcome, found by looking and never by acting again.
type Settlement struct {
	Outcome Outcome
	// Warnings say why the outcome is Unknown, or what is amiss although Done.
	Warnings []string
}

// settled trusts a negative finding only if no orphan can still overturn it.
func settled(outcome Outcome, err, orphan error) Settlement {
	if err == nil && outcome == NotDone {
		err = orphan
	}
	if err != nil {
		return Settlement{Outcome: Unknown, Warnings: []string{err.Error()}}
	}
	return Settlement{Outcome: outcome}
}

// SettleCommit finds out whether c landed as id, which is empty if none was
// recorded. If it did and is still checked out, the index is brought in line.
func (r *Repo) SettleCommit(ctx context.Context, c step.Commit, id string) Settlement {
	if id == "" {
		return Settlement{Outcome: NotDone}
	}
	orphan := r.awaitOrphan(ctx, id)
	made, _ := c.Made("")
	outcome, err := r.commitOutcome(ctx, made, id)
	s := settled(outcome, err, orphan)
	if head, _ := r.Head(ctx); s.Outcome == Done && (head.Commit == id || c.For != nil && head.Commit == c.Parent) {
		s.Warnings = r.followCommit(ctx, c)
	}
	return s
}

func (r *Repo) commitOutcome(ctx context.Context, c step.Commit, id string) (Outcome, error) {
	ref := step.BranchRef(c.Branch)
	tip, err := r.Resolve(ctx, ref)
	if err != nil {
		return Unknown, err
	}
	if tip != "" {
		if landed, err := r.IsAncestor(ctx, id, tip); landed || err != nil {
			return Done, err
		}
	}
	logged, err := r.git(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", ref, "HEAD", "--")
	if err != nil || slices.Contains(lines(logged), id) {
		return Undone, err
	}
	if first := c.Parent == "" && !c.Follows; logged == "" && (tip != "" || !first) {
		return Unknown, errors.New("the commit is not on its branch, and there is no reflog to tell whether it ever was")
	}
	return NotDone, nil
}

// SettlePush asks the push URLs whether p arrived, and if so sets tracking.
// NotDone means that the commit is not there now: it may have been merged and
// its branch deleted, which only the forge knows.
func (r *Repo) SettlePush(ctx context.Context, p step.Push) Settlement {
	orphan := r.awaitOrphan(ctx, p.Commit)
	outcome, err := r.pushOutcome(ctx, p)
	s := settled(outcome, err, orphan)
	if s.Outcome == Done {
		s.Warnings = r.track(ctx, p)
	}
	return s
}

func (r *Repo) pushOutcome(ctx context.Context, p step.Push) (Outcome, error) {
	remote, err := r.approvedRemote(ctx, p)
	if err != nil {
		return Unknown, err
	}
	var outcomes []Outcome
	for _, address := range remote.pushAddresses() {
		outcome, err := r.pushOutcomeAt(ctx, p, address)
		if err != nil {
			return Unknown, err
		}
		outcomes = append(outcomes, outcome)
	}
	if len(slices.Compact(outcomes)) > 1 {
		return Unknown, fmt.Errorf("only some of the push URLs of %s have the commit", p.Remote)
	}
	return outcomes[0], nil
}

func (r *Repo) pushOutcomeAt(ctx context.Context, p step.Push, address string) (Outcome, error) {
	tip, err := r.fetchTip(ctx, address, p.Branch)
	if err != nil || tip == "" || tip == p.Expected && !p.UpToDate() {
		return NotDone, err
	}
	if kept, err := r.IsAncestor(ctx, p.Expected, tip); len(p.Replaces) > 0 && (kept || err != nil) {
		return NotDone, err
	}
	if arrived, err := r.IsAncestor(ctx, p.Commit, tip); arrived || err != nil {
		return Done, err
	}
	return Unknown, fmt.Errorf("the remote branch is at %s, which is neither the old commit nor built on the pushed one", domain.ShortID(tip))
}
