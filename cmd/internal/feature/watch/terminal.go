package watch

import (
	"cmp"
	"context"
	"slices"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/watch"
)

// Listed is a watch and whose it is.
type Listed struct {
	*watch.Watch
	URL string `json:"url"`
	// Session is empty for a watch from the command line.
	Session string `json:"session,omitempty"`
}

func listed(session string, w *watch.Watch) Listed { return Listed{w, w.Change.URL(), session} }

// Terminal is watching as the command line does it.
type Terminal struct{ desk }

// NewTerminal returns the command line's desk for a working directory.
func NewTerminal(eng *engine.Engine, dir string) Terminal {
	return Terminal{newDesk(eng, "", dir)}
}

// Identify returns the change at a link, or with no link the current branch's request.
func (t Terminal) Identify(ctx context.Context, link string) (change.Ref, error) {
	named, err := byLink(toolArgs{URL: link}, watch.ToArm)
	if err != nil {
		return change.Ref{}, err
	}
	return t.identify(ctx, named)
}

// Watch arms a watch and checks it. Then it goes on polling for as long as
// more returns true, which is called with each state of the watch.
func (t Terminal) Watch(ctx context.Context, ref change.Ref, more func(Listed) bool, report func(error)) (Listed, error) {
	poller := newPoller(t.engine, func(w *watch.Watch) bool { return w.Change.Repo.Key() == ref.Repo.Key() }, t.owner)
	defer poller.Close()
	last, err := t.arm(ctx, poller, ref, 2*checkTimeout)
	if err == nil && last.Missing {
		// A script must not wait for ever on a mistyped link.
		_, err = t.owner.do(ctx, last.Repo, watch.Cancel{Change: ref, Dir: t.dir})
		err = cmp.Or(err, domain.Refuse("no-change", "Cannot watch %s: %s.", ref.URL(), last.Problem))
	}
	if err != nil {
		return Listed{}, err
	} else if !more(listed("", last)) {
		return listed("", last), nil
	}
	return t.follow(ctx, poller, last, more, report)
}

func (t Terminal) follow(ctx context.Context, poller *Poller, last *watch.Watch, more func(Listed) bool, report func(error)) (Listed, error) {
	waiting, done := context.WithCancel(ctx)
	defer done()
	var lost error
	poller.AfterStep = func(ctx context.Context) {
		now, err := t.current(ctx, last.Change)
		if domain.RefusalCode(err) != "" {
			lost = err
			done()
		} else if err == nil && now.String() != last.String() {
			last = now
			if !more(listed("", now)) {
				done()
			}
		}
	}
	poller.Poller.Run(waiting, report)
	return listed("", last), cmp.Or(lost, ctx.Err())
}

// List returns everyone's watches, ended ones too, oldest first.
func (t Terminal) List(ctx context.Context) (all []Listed, _ error) {
	if !t.engine.HasLog() {
		return nil, nil
	}
	sessions, _, err := changedOwners(ctx, t.engine, position{})
	if err != nil {
		return nil, err
	}
	for _, session := range sessions {
		state, err := ownerOf(t.engine, session).all(ctx)
		if err != nil {
			return nil, err
		}
		for _, w := range state.Watches {
			all = append(all, listed(session, w))
		}
	}
	slices.SortStableFunc(all, func(a, b Listed) int { return a.Since.Compare(b.Since) })
	return all, nil
}

// Cancel ends everyone's watches of a change and returns them.
func (t Terminal) Cancel(ctx context.Context, ref change.Ref) (cancelled []Listed, _ error) {
	all, err := t.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, w := range all {
		if w.Key != ref.Key() || w.Ended() {
			continue
		}
		o := ownerOf(t.engine, w.Session)
		if _, err := o.do(ctx, w.Repo, watch.Cancel{Change: ref, Dir: cmp.Or(w.Dir, w.Repo)}); err != nil {
			return cancelled, err
		}
		ended, err := desk{engine: t.engine, owner: o}.current(ctx, ref)
		if err != nil {
			return cancelled, err
		}
		cancelled = append(cancelled, listed(w.Session, ended))
	}
	if len(cancelled) == 0 {
		return nil, watch.NotWatched(ref)
	}
	return cancelled, nil
}
