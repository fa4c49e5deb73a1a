package guard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/forge/local/git"
)

// effects finds out, for the record, what a command that was let through has done.
// What cannot be found out is left unsaid.
type effects struct {
	mu    sync.Mutex
	trees map[string]*watched
}

// watched is a working tree as it was before the command.
type watched struct {
	repo *git.Repo
	// mark is nil unless the command can make commits, and tracking unless it can push or merge.
	mark     *git.Mark
	tracking map[string]string
	// updates are those that its pushes are known to be for, by guard.Pushed.Ref.
	updates map[string]update
	merges  []guard.Finding
}

type update struct {
	// from is the revision that is pushed, or "" for a deletion.
	from string
	// old is what the remote had, if it was asked and has answered.
	old *string
}

// expect looks at what the acts of a survey are about to change. A shim's survey
// can add to that of the call's text, since it sees the repository as it is by then.
func (e *effects) expect(ctx context.Context, v *survey) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, f := range v.findings {
		// An act whose folder is not known is left to its shim, if one will come.
		if repo := v.repoOf(i); repo != nil && (f.Dir != "" || f.Operands.Unshimmed || len(f.Args) == 0) {
			if e.trees[repo.Top] == nil {
				e.trees[repo.Top] = &watched{repo: repo, updates: map[string]update{}}
			}
			e.trees[repo.Top].expect(ctx, f)
		}
	}
}

func (e *effects) marks() map[string]git.Mark {
	marks := map[string]git.Mark{}
	for top, w := range e.trees {
		if w.mark != nil {
			marks[top] = *w.mark
		}
	}
	return marks
}

func (w *watched) expect(ctx context.Context, f guard.Finding) {
	is := func(kinds ...classify.Kind) bool { return slices.Contains(kinds, f.Kind) }
	if w.mark == nil && f.MayCommit() {
		w.mark = new(w.repo.Mark(ctx))
	}
	if w.tracking == nil && is(classify.Push, classify.ForcePush, classify.MergeRequest, classify.Unknown) {
		w.tracking = w.repo.Tracking(ctx)
	}
	if is(classify.MergeRequest) {
		// By its end the command may have switched to another branch.
		f.Request = cmp.Or(f.Request, f.Branch)
		w.merges = append(w.merges, f)
	}
	w.expectPush(ctx, f)
}

// expectPush asks the remote about what can be overwritten: a tracking branch
// does not show the commits that nobody has fetched, which matter most.
func (w *watched) expectPush(ctx context.Context, f guard.Finding) {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	remote := f.Push.Remote
	if strings.Contains(remote, ":") && len(f.URLs) > 0 {
		remote = f.URLs[0] // It has no password.
	}
	for _, u := range f.Push.Updates[:min(len(f.Push.Updates), mostSurveyed)] {
		name := remote + "/" + strings.TrimPrefix(strings.TrimPrefix(u.To, "refs/heads/"), "refs/")
		known := update{from: u.From, old: w.updates[name].old}
		if known.old == nil && (u.Forced || u.From == "") {
			if tip, err := w.repo.PushTip(ctx, f.Push.Remote, u.To); tip != "" || err == nil {
				known.old = &tip
			}
		}
		w.updates[name] = known
	}
}

// found adds to a command's result what it has done.
func (e *effects) found(ctx context.Context, s *surveyor, result guard.Finished) guard.Finished {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, top := range slices.Sorted(maps.Keys(e.trees)) {
		w := e.trees[top]
		if w.mark != nil {
			made, prints := w.repo.MadeSince(ctx, *w.mark, func(git.Move) bool { return true })
			result.Commits, result.Prints = append(result.Commits, made...), append(result.Prints, prints...)
		}
		if w.tracking != nil {
			result.Pushed = append(result.Pushed, w.pushed(ctx, result.Error == "" && !result.Unseen)...)
			result.Merged = append(result.Merged, w.merged(ctx, s.engine, result.Error == "")...)
		}
	}
	return result
}

// pushed goes by the tracking branches that a push has moved. For a ref that has
// none, it goes by the command's success.
func (w *watched) pushed(ctx context.Context, succeeded bool) (all []guard.Pushed) {
	now, tips := w.repo.Tracking(ctx), map[string]string{}
	for name, tip := range now {
		if tip != w.tracking[name] && len(tips) < mostSurveyed && !w.repo.LastFetched(ctx, name) {
			tips[name] = tip
		}
	}
	for name, u := range w.updates {
		switch {
		case tips[name] != "":
		case u.from == "" && now[name] == "" && (succeeded || w.tracking[name] != ""):
			tips[name] = ""
		case succeeded && now[name] == "":
			tips[name], _ = w.repo.Resolve(ctx, u.from)
		case succeeded && u.old != nil: // It may have put back just what the tracking branch had.
			tips[name] = now[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		if push := w.push(ctx, name, tips[name]); push.Old != push.New {
			all = append(all, push)
		}
	}
	return all
}

func (w *watched) push(ctx context.Context, name, tip string) guard.Pushed {
	push := guard.Pushed{Ref: name, Old: w.tracking[name], New: tip}
	if old := w.updates[name].old; old != nil {
		push.Old = *old
	}
	others := maps.Clone(w.tracking)
	delete(others, name)
	elsewhere := slices.Collect(maps.Values(others))
	switch {
	case push.New == "":
		push.Overwrote = w.repo.Between(ctx, push.Old, elsewhere...)
	case push.Old == "":
		push.Commits = w.repo.Between(ctx, push.New, elsewhere...)
	default:
		push.Commits = w.repo.Between(ctx, push.New, push.Old)
		push.Overwrote = w.repo.Between(ctx, push.Old, push.New)
		if old, _ := w.repo.Resolve(ctx, push.Old+"^{object}"); old == "" {
			push.Commits, push.Overwrote = w.repo.Between(ctx, push.New, elsewhere...), []string{push.Old}
		}
	}
	return push
}
