package git

import (
	"cmp"
	"context"

	"docket/domain"
	"docket/domain/step"
)

// CheckPull refuses to move a branch that another working tree has checked out, or
// whose move would disturb an edit in this one.
func (r *Repo) CheckPull(ctx context.Context, p step.Pull) error {
	if err := r.refuseInUse(ctx, p.Branch); err != nil {
		return err
	}
	if current, err := r.Branch(ctx); current != p.Branch || err != nil {
		return err
	}
	return r.refuseDisturbing(ctx, p.To)
}

func (r *Repo) refuseInUse(ctx context.Context, branch string) error {
	return cmp.Or(r.refuseInOtherTree(ctx, branch), r.refuseMidOperation(ctx))
}

// refuseDisturbing refuses if checking a commit out would write a file that has uncommitted changes.
func (r *Repo) refuseDisturbing(ctx context.Context, commit string) error {
	_, err := r.checkCheckout(ctx, "HEAD", commit)
	return err
}

// Pull moves the branch, provided that it is still where it was.
func (r *Repo) Pull(ctx context.Context, p step.Pull) error { return r.advance(ctx, p, p.Branch) }

// advance moves a branch, and checks it out if that or the branch to leave is. Git
// carries uncommitted changes over, or refuses.
func (r *Repo) advance(ctx context.Context, p step.Pull, leave string) error {
	current, err := r.Branch(ctx)
	if err != nil {
		return err
	} else if err := r.checkTip(ctx, p.Branch, p.From); err != nil {
		return err
	}
	if current != p.Branch && current != leave {
		_, err = r.act(ctx, p.To, []string{"branch", "--force", "--no-track", "--", p.Branch, p.To})
		return err
	}
	_, err = r.act(ctx, p.To, []string{"switch", "--quiet", "--no-track", "--no-overwrite-ignore", "--force-create", p.Branch, p.To})
	// The exit status is also that of the post-checkout hook, which runs when all is done.
	if head, _ := r.Head(context.WithoutCancel(ctx)); head == (Head{Branch: p.Branch, Commit: p.To}) {
		return nil
	}
	return err
}

func (r *Repo) checkTip(ctx context.Context, branch, expected string) error {
	tip, err := r.Resolve(ctx, step.BranchRef(branch))
	if err == nil && tip != expected {
		return domain.Refuse("head-moved", "The branch %s has just moved.", domain.OneLine(branch))
	}
	return err
}

// SettlePull finds out whether the branch has moved.
func (r *Repo) SettlePull(ctx context.Context, p step.Pull) Settlement {
	orphan := r.awaitOrphan(ctx, p.To)
	moved, err := r.IsAncestor(ctx, p.To, step.BranchRef(p.Branch))
	return settled(outcomeIf(moved), err, orphan)
}

func outcomeIf(done bool) Outcome {
	if done {
		return Done
	}
	return NotDone
}
