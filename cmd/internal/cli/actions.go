package cli

import (
	"context"
	"iter"
	"slices"

	"docket/projections"
	"docket/projections/answer"
	"docket/projections/query"
	"docket/projections/view"
)

// eventsAtOnce is how many events are summed up together.
const eventsAtOnce = 2000

// actionLister prints a line for each action, once.
type actionLister struct {
	*reader
	timeline view.Timeline
	// everything is set for a search, in which each hit must show.
	everything bool
	shown      map[projections.Address][]string
	count      int
}

// listActions prints the newest actions that the filter's events are part of, as
// many as its limit, and returns their number.
func (r *reader) listActions(ctx context.Context, f query.Filter, follow bool) (int, error) {
	l := &actionLister{reader: r, everything: f.Text != "" || len(f.Types) > 0, shown: map[projections.Address][]string{}}
	heads, err := r.log.Heads(ctx)
	if err == nil && f.Limit > 0 {
		err = l.newest(ctx, f)
	} else if err == nil {
		err = l.each(ctx, r.log.Find(ctx, f), eventsAtOnce)
	}
	if err == nil && follow {
		f.Limit = 0
		if err = r.finish(); err == nil {
			err = l.each(ctx, r.flushing(ctx, r.log.FollowFrom(ctx, f, heads)), 1)
		}
	}
	return l.count, err
}

// newest reads further back until it has enough actions.
func (l *actionLister) newest(ctx context.Context, f query.Filter) error {
	for wanted := f.Limit; ; {
		f.Limit *= 8
		entries, err := l.log.List(ctx, f)
		if err != nil {
			return err
		}
		actions, err := answer.Actions(ctx, l.log, entries, l.everything)
		if err != nil || len(actions) > wanted || len(entries) < f.Limit || f.Limit <= 0 {
			l.print(actions[max(len(actions)-wanted, 0):])
			return err
		}
	}
}

// each sums up so many entries at a time. One at a time, it waits for what is running to end.
func (l *actionLister) each(ctx context.Context, entries iter.Seq2[projections.Entry, error], atOnce int) error {
	var page []projections.Entry
	flush := func() error {
		actions, err := answer.Actions(ctx, l.log, page, l.everything)
		l.print(slices.DeleteFunc(actions, func(a answer.Action) bool { return a.Running && atOnce == 1 }))
		page = page[:0]
		if ctx.Err() != nil && atOnce == 1 {
			return nil
		}
		return err
	}
	for entry, err := range entries {
		page = append(page, entry)
		if err == nil && len(page) == atOnce {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

func (l *actionLister) print(actions []answer.Action) {
	for _, a := range actions {
		if at := a.Last.Address(); !slices.Contains(l.shown[at], a.Kind) {
			l.shown[at] = append(l.shown[at], a.Kind)
			row := l.timeline.Action(a)
			if row.Heading != nil && l.count > 0 {
				l.line()
			}
			l.row(row, 9)
			l.count++
		}
	}
}
