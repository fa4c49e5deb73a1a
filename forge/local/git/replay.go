package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"docket/domain"
	"docket/domain/step"
)

// plan replays the picks on Base, and describes the result.
func (w *rewriter) plan(ctx context.Context, picks step.Picks) (step.Rewrite, error) {
	for ; len(picks) > 0 && picks[0].Keeps(w.Base); picks = picks[1:] {
		w.Base = picks[0].Commits[0].ID
		w.own = slices.DeleteFunc(w.own, func(c step.Recorded) bool { return c.ID == w.Base })
	}
	if len(picks) == 0 && w.Base == w.Head {
		return w.Rewrite, domain.Refuse("nothing-to-rewrite", "That would leave the branch as it is. Tell the user, or ask for something else.")
	} else if err := w.checkShape(ctx); err != nil {
		return w.Rewrite, err
	}
	p := &player{}
	err := together(
		func() error {
			return w.repo.withTrees(ctx, w.Head, func(t *trees) error { return w.replay(ctx, p, t, picks) })
		},
		func() (err error) {
			if len(w.own) > 0 {
				w.AlsoOn, err = w.repo.alsoOn(ctx, w.Branch, w.own[0].ID)
			}
			return err
		},
	)
	if err != nil {
		return w.Rewrite, err
	}
	if w.Base == "" && len(w.After) == 0 {
		return w.Rewrite, domain.Refuse("bad-rewrite", "That would leave the branch without any commit. Keep at least one.")
	}
	if err := w.listBefore(ctx, p); err != nil {
		return w.Rewrite, err
	}
	err = w.listFiles(ctx, p)
	return w.Rewrite, err
}

// checkShape refuses history that a replay would falsify.
func (w *rewriter) checkShape(ctx context.Context) error {
	if _, err := os.Lstat(filepath.Join(w.repo.CommonDir, "shallow")); err == nil && w.Base == "" {
		return domain.Refuse("shallow", "This clone is shallow, and lacks the parent of the oldest commit to rewrite. Run git fetch --unshallow first.")
	}
	for _, c := range w.own {
		for i := 1; i < len(c.Parents) && w.Onto == ""; i++ {
			if forked, err := w.repo.IsAncestor(ctx, w.own[0].ID, c.Parents[i]); forked || err != nil {
				return cmp.Or(err, domain.Refuse("bad-rewrite", "The merge %s brings in work that builds on %s, which would then be on the branch twice. Move the branch onto its target first, which leaves merges out.", c, w.own[0]))
			}
		}
	}
	return nil
}

// player applies changes to a tree, one after another.
type player struct {
	merger *trees
	tree   string
	// trees holds those of the commits that matter, and under "" the empty one.
	trees map[string]string
}

func (w *rewriter) replay(ctx context.Context, p *player, merger *trees, picks step.Picks) (err error) {
	p.merger, p.trees = merger, map[string]string{}
	ids := []string{w.Base, w.Head}
	for _, c := range w.own {
		p.trees[c.ID], ids = c.Tree, append(ids, c.Parent())
	}
	for _, id := range ids {
		if p.trees[id] == "" && err == nil {
			p.trees[id], err = merger.of(id)
		}
	}
	p.tree = p.trees[w.Base]
	for i := 0; i < len(picks) && err == nil; i++ {
		err = w.play(ctx, p, picks[i])
	}
	return err
}

// play adds the pick's commit. Like git, it drops one that has become empty, but not one that always was.
func (w *rewriter) play(ctx context.Context, p *player, pick step.Pick) error {
	start, changedAny := p.tree, false
	for _, c := range pick.Commits {
		changedAny = changedAny || c.Tree != p.trees[c.Parent()] && !c.IsMerge()
		if err := p.apply(ctx, p.trees[c.Parent()], c.Tree, "Commit "+c.String()+" conflicts in its new place"); err != nil {
			return err
		}
	}
	for _, c := range pick.Changes {
		changedAny = changedAny || c.Tree != c.Base
		if err := p.apply(ctx, c.Base, c.Tree, "The changes for "+cmp.Or(domain.ShortID(c.Into), "a new commit")+" conflict with later ones"); err != nil {
			return err
		}
	}
	if p.tree != start || !changedAny || slices.ContainsFunc(pick.Commits, step.Recorded.IsMerge) {
		w.After = append(w.After, pick.Replacement(p.tree))
		return nil
	}
	for _, c := range pick.Commits {
		w.dropped[c.ID] = step.DropEmpty
	}
	return nil
}

// apply makes the change between two trees, as git cherry-pick would.
func (p *player) apply(ctx context.Context, from, to, conflict string) (err error) {
	var conflicts []domain.Path
	if p.tree, conflicts, err = p.merger.carryOver(ctx, from, to, p.tree); len(conflicts) > 0 {
		return refuseConflict(conflict, conflicts)
	}
	return err
}

func refuseConflict(what string, paths []domain.Path) error {
	return domain.Refuse("rewrite-conflict", "%s, in %s. Nothing was changed. Propose another place or order, or a new commit; or run git merge or git rebase yourself and resolve the conflict.", what, listPaths(paths))
}

// listBefore says what becomes of each commit, and what is lost with those that were asked to go.
func (w *rewriter) listBefore(ctx context.Context, p *player) (err error) {
	replaced := map[string]bool{}
	for _, made := range w.After {
		for _, id := range made.From {
			replaced[id] = true
		}
	}
	for _, c := range w.own {
		o := c.Original(w.user)
		if !replaced[c.ID] {
			o.Dropped = cmp.Or(w.dropped[c.ID], step.DropAsked)
		}
		if o.Dropped == step.DropAsked {
			if o.Files, err = w.repo.numstat(ctx, []string{p.trees[c.Parent()], c.Tree, "--"}); err != nil {
				return err
			}
		}
		w.Before = append(w.Before, o)
	}
	if w.Onto == "" { // Then own holds no commit of a target's.
		return nil
	}
	return w.repo.CheckTargets(ctx, w.Rewrite)
}

// listFiles notes how the checked-out files change, and refuses if uncommitted work is in the way.
func (w *rewriter) listFiles(ctx context.Context, p *player) error {
	if len(w.Changes) > 0 && w.Changes[len(w.Changes)-1].Tree != p.tree {
		deltas, err := w.repo.between(ctx, w.Changes[len(w.Changes)-1].Tree, p.tree)
		return cmp.Or(err, refuseConflict("Later commits would undo or repeat the changes", pathsOf(deltas)))
	} else if len(w.Changes) > 0 || p.trees[w.Head] == p.tree {
		return nil
	}
	deltas, err := w.repo.checkCheckout(ctx, w.Head, p.tree)
	for _, d := range deltas[:min(len(deltas), maxLeft)] {
		w.Files = append(w.Files, d.File)
	}
	w.FileCount = len(deltas)
	return err
}

func pathsOf(deltas []delta) (paths []domain.Path) {
	for _, d := range deltas {
		paths = append(paths, d.Path)
	}
	return paths
}
