package git

import (
	"cmp"
	"context"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// Merged is a branch whose request has merged.
type Merged struct {
	// Branch is its copy on the remote, and Into the branch that it went into.
	Branch, Into Target
	// Head is the commit that has merged.
	Head string
}

// PlanDelete works out the deletion of the remote's copy, which is nil if that is
// gone. It refuses if either copy holds a commit that has not merged.
func (r *Repo) PlanDelete(ctx context.Context, m Merged) (*step.Delete, error) {
	remote, err := r.remote(ctx, m.Branch.Remote)
	if err != nil {
		return nil, err
	}
	there, err := r.destination(ctx, remote, m.Branch.Branch)
	if err != nil {
		return nil, err
	}
	here, err := r.Resolve(ctx, step.BranchRef(m.Branch.Branch))
	if err = cmp.Or(err, r.refuseUnmerged(ctx, m, here), r.refuseUnmerged(ctx, m, there)); err != nil || there == "" {
		return nil, err
	}
	return &step.Delete{Copy: step.Copy{Remote: remote.Name, URLs: remote.PushURLs, Branch: m.Branch.Branch, Head: there}}, nil
}

func (r *Repo) refuseUnmerged(ctx context.Context, m Merged, tip string) error {
	if tip == "" || tip == m.Head {
		return nil
	} else if _, err := r.Obtain(ctx, m.Into, m.Head); err != nil {
		return err
	} else if merged, err := r.Covers(ctx, m.Head, tip); merged || err != nil {
		return err
	}
	return domain.Refuse("unmerged", "It holds commits that have not merged.")
}

// PlanReturn works out the way back to the target. If the branch is checked out, it
// refuses unless the target can be fast-forwarded and checked out with every edit left as it is.
func (r *Repo) PlanReturn(ctx context.Context, m Merged) (s step.Return, err error) {
	s.Branch = m.Branch.Branch
	if err := r.refuseInUse(ctx, s.Branch); err != nil {
		return s, err
	} else if s.Head, err = r.Resolve(ctx, step.BranchRef(s.Branch)); err != nil {
		return s, err
	} else if err := r.refuseUnmerged(ctx, m, s.Head); err != nil {
		return s, err
	}
	current, err := r.Branch(ctx)
	if err != nil {
		return s, err
	}
	forward, err := r.planForward(ctx, m.Into)
	switch {
	case err == nil && current == s.Branch:
		s.Target, s.Remote, err = forward, m.Into.Remote, r.refuseDisturbing(ctx, forward.To)
	case err == nil && forward.From != "":
		s.Target = forward
	case domain.RefusalCode(err) != "" && current != s.Branch:
		err = nil // The branch can go all the same.
	}
	return s, err
}

func (r *Repo) planForward(ctx context.Context, on Target) (p step.Pull, err error) {
	p.Branch = on.Branch
	if p.To, err = r.Refresh(ctx, on); err != nil {
		return p, err
	} else if p.To == "" {
		return p, domain.Refuse("no-target", "%s is gone from %s.", domain.OneLine(on.Branch), publicURL(on.Remote))
	} else if p.From, err = r.Resolve(ctx, step.BranchRef(on.Branch)); p.From == "" || err != nil {
		return p, err
	}
	if forward, err := r.IsAncestor(ctx, p.From, p.To); !forward {
		return p, cmp.Or(err, domain.Refuse("not-fast-forward", "Your %s has commits of its own, so it cannot be fast-forwarded.", domain.OneLine(on.Branch)))
	}
	return p, r.CheckPull(ctx, p)
}

// Delete deletes the remote's branch, provided that it is still where it was.
func (r *Repo) Delete(ctx context.Context, s step.Delete) (Result, error) {
	p := s.PushOf("")
	if _, err := r.approvedRemote(ctx, p); err != nil {
		return Result{}, err
	}
	printed, err := r.act(ctx, s.Head, p.PushArgs())
	return Result{Output: printed.String()}, err
}

// SettleDelete asks the remote whether the branch is gone.
func (r *Repo) SettleDelete(ctx context.Context, s step.Delete) Settlement {
	orphan, tip := r.awaitOrphan(ctx, s.Head), ""
	remote, err := r.approvedRemote(ctx, s.PushOf(""))
	if err == nil {
		tip, err = r.destination(ctx, remote, s.Branch)
	}
	return settled(outcomeIf(tip == ""), err, orphan)
}

// Return deletes the branch last, so that what is cut short can be planned anew.
func (r *Repo) Return(ctx context.Context, s step.Return) error {
	if err := r.checkTip(ctx, s.Branch, s.Head); err != nil {
		return err
	}
	if s.Target.Branch != "" {
		if err := r.advance(ctx, s.Target, s.Branch); err != nil {
			return err
		} else if s.Target.From == "" { // That fails for a remote that is only a URL, which nothing can track.
			_, _ = r.git(ctx, "branch", "--set-upstream-to="+s.Remote+"/"+s.Target.Branch, "--", s.Target.Branch)
		}
	}
	if s.Head == "" {
		return nil
	}
	// A forge that has deleted the branch itself leaves its tracking branch behind.
	if tracking, _ := r.git(ctx, "for-each-ref", "--format=%(upstream)", step.BranchRef(s.Branch)); strings.HasPrefix(tracking, "refs/remotes/") && strings.HasSuffix(tracking, "/"+s.Branch) {
		_, _ = r.git(ctx, "update-ref", "-d", tracking) // The next fetch that prunes does the same.
	}
	_, err := r.act(ctx, s.Head, []string{"branch", "--delete", "--force", "--", s.Branch})
	return err
}

// SettleReturn finds out whether the branch is gone.
func (r *Repo) SettleReturn(ctx context.Context, s step.Return) Settlement {
	orphan := cmp.Or(r.awaitOrphan(ctx, s.Target.To), r.awaitOrphan(ctx, s.Head))
	tip, err := r.Resolve(ctx, step.BranchRef(s.Branch))
	return settled(outcomeIf(tip == "" && s.Head != ""), err, orphan)
}
