package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// rewriter works out a rewrite. It only adds objects to the repository.
type rewriter struct {
	step.Rewrite
	repo *Repo
	user string
	// own are the commits that may be rewritten, oldest first.
	own []step.Recorded
	// dropped says why nothing replaces a commit, unless that was asked for.
	dropped map[string]step.Drop
}

// PlanRewrite works out the rewrite that edits ask for. It changes no branch, no
// working file and not the index, and refuses one that would conflict.
func (r *Repo) PlanRewrite(ctx context.Context, edits step.Edits) (step.Rewrite, error) {
	w, err := r.newRewriter(ctx)
	if err != nil {
		return step.Rewrite{}, err
	}
	if edits.Onto = strings.TrimSpace(edits.Onto); edits.Onto != "" {
		if err := w.moveOnto(ctx, edits.Onto); err != nil {
			return step.Rewrite{}, err
		}
	}
	if err := w.resolve(ctx, edits.Names()); err != nil {
		return step.Rewrite{}, err
	}
	kept := slices.DeleteFunc(slices.Clone(w.own), func(c step.Recorded) bool { return w.dropped[c.ID] != "" && !slices.Contains(edits.Drop, c.ID) })
	picks, err := step.PicksOf(kept).Arrange(edits)
	if err != nil {
		return step.Rewrite{}, err
	}
	return w.plan(ctx, picks)
}

// Steps returns those that carry a plan out: one for each commit or, if any goes
// into an earlier one, a single rewrite.
func (r *Repo) Steps(ctx context.Context, plan step.Plan) ([]step.Step, error) {
	var names []*string
	for i, c := range plan.Commits {
		if c.Into != "" {
			names = append(names, &plan.Commits[i].Into)
		}
	}
	if len(names) == 0 {
		return step.Commits(plan.Commits), nil
	}
	w, err := r.newRewriter(ctx)
	if err != nil {
		return nil, err
	} else if first := plan.Commits[0]; first.Branch != w.Branch || first.Parent != w.Head {
		return nil, refuseMoved(first.Branch)
	} else if err := w.resolve(ctx, names); err != nil {
		return nil, err
	}
	w.Changes = plan.Commits
	picks, err := step.PicksOf(w.own).Fold(plan.Commits)
	if err != nil {
		return nil, err
	}
	rewrite, err := w.plan(ctx, picks)
	return []step.Step{{Rewrite: &rewrite}}, err
}

// aim makes the next commit of the plan one that is folded as the draft asks, and returns its message.
func (p *planner) aim(ctx context.Context, draft step.Draft) (string, error) {
	message := step.CleanMessage(draft.Message)
	if draft.Into == "" {
		return message, nil
	} else if first := append(slices.Clip(p.commits), p.next)[0]; first.NewBranch || len(first.Merges) > 0 {
		return "", domain.Refuse("bad-rewrite", "Changes cannot go into an earlier commit along with a new branch or a merge. Propose that first, by itself.")
	}
	named, err := p.repo.commits(ctx, "--ignore-missing", "--max-count=1", "--end-of-options", strings.TrimSpace(draft.Into))
	if len(named) == 0 || strings.Contains(draft.Into, "..") {
		return "", cmp.Or(ctx.Err(), refuseUnknownCommit(draft.Into))
	}
	p.next.Into = named[0].ID
	return step.FoldMessage(message, named[0]), err
}

func refuseUnknownCommit(name string) error {
	return domain.Refuse("no-such-commit", "%q is not a commit of this branch. Give an id from git log --first-parent.", name)
}

func (r *Repo) newRewriter(ctx context.Context) (*rewriter, error) {
	w := &rewriter{repo: r, dropped: map[string]step.Drop{}}
	var setup commitSetup
	var head Head
	err := together(
		func() error { return r.refuseMidOperation(ctx) },
		func() (err error) { w.user, err = r.userEmail(ctx); return err },
		func() (err error) { head, err = r.Head(ctx); return err },
		func() (err error) { setup, err = r.commitSetup(ctx, rewriteHooks...); return err },
	)
	if err != nil {
		return nil, err
	} else if head.Branch == "" || head.Commit == "" {
		return nil, domain.Refuse("no-branch", "A rewrite needs a branch that has commits. Switch to one.")
	}
	w.Branch, w.Head, w.Base, w.Sign, w.ForceUTF8, w.Hooks = head.Branch, head.Commit, head.Commit, setup.sign, setup.forceUTF8, setup.hooks
	if w.Targets, err = r.targetsOf(ctx, setup.config, w.Branch); err != nil {
		return nil, err
	}
	if w.own, err = r.ownCommits(ctx, w.Head, w.Targets, step.MaxRewritten); len(w.own) > 0 {
		w.Base = w.own[0].Parent()
	}
	return w, err
}

// rewriteHooks are those that a rewrite runs besides a commit's.
var rewriteHooks = []string{step.PreRebase, step.PostCheckout, step.PostRewrite}

// moveOnto takes the commits that git rebase would: no merges, and none that the target has a copy of.
func (w *rewriter) moveOnto(ctx context.Context, name string) error {
	tip, ref, err := w.repo.TargetTip(ctx, w.Branch, name)
	if tip == "" || err != nil {
		return cmp.Or(err, domain.Refuse("no-target", "There is no branch %q to move onto. Name the branch that this one is to be merged into.", name))
	}
	if related, err := w.repo.holds(ctx, "merge-base", tip, w.Head); !related {
		return cmp.Or(err, domain.Refuse("unrelated", "The branch shares no commit with %s. If this clone is shallow, run git fetch --unshallow first.", domain.OneLine(name)))
	}
	if w.own, err = w.repo.commits(ctx, oneTooMany, "--topo-order", "--cherry-mark", "--right-only", tip+"..."+w.Head); err != nil {
		return err
	} else if len(w.own) > step.MaxRewritten {
		return domain.Refuse("too-many-commits", "The branch has more than %d commits that %s lacks. Check that it is the right target.", step.MaxRewritten, domain.OneLine(name))
	}
	for _, c := range w.own {
		if c.IsMerge() {
			w.dropped[c.ID] = step.DropMerge
		} else if c.Duplicate {
			w.dropped[c.ID] = step.DropUpstream
		}
	}
	gained, err := w.repo.Beyond(ctx, tip, w.Head)
	w.Base, w.Gained, w.Onto = tip, gained.Count, strings.SplitN(ref, "/", 3)[2]
	return err
}

// resolve replaces each name with the id of one of the branch's own commits.
func (w *rewriter) resolve(ctx context.Context, names []*string) error {
	for _, name := range names {
		if w.owns(*name) {
			continue
		}
		ids, err := w.repo.peel(ctx, "commit", *name)
		if err != nil {
			return err
		} else if !w.owns(ids[0]) {
			return w.explainForeign(ctx, *name, ids[0])
		}
		*name = ids[0]
	}
	return nil
}

func (w *rewriter) owns(id string) bool {
	return slices.ContainsFunc(w.own, func(c step.Recorded) bool { return c.ID == id })
}

func (w *rewriter) explainForeign(ctx context.Context, name, id string) error {
	if id == "" {
		return refuseUnknownCommit(name)
	}
	beyond, err := w.repo.Beyond(ctx, id, w.Targets...)
	if err != nil || beyond.Count == 0 {
		return cmp.Or(err, refuseOnTarget(id))
	}
	return refuseUnknownCommit(name)
}
