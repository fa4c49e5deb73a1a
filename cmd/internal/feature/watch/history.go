package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"docket/domain/change"
	"docket/domain/watch"
)

// An owner's state holds only the watches that go on. The rest are looked up
// in the log when the user asks about them, or arms one again.

// find returns the watch of a change, even one that has ended, or nil.
func (o owner) find(ctx context.Context, state watch.State, ref change.Ref) (*watch.Watch, error) {
	if w := state.Find(ref); w != nil {
		return w, nil
	}
	ended, err := o.ended(ctx, "AND coalesce(data ->> '$.change.number', data ->> '$.request.ref.number') = ?", ref.Number)
	return watch.State{Watches: ended}.Find(ref), err
}

// all returns the watches that go on, and then the others, the last armed first.
func (o owner) all(ctx context.Context) (watch.State, error) {
	if !o.engine.HasLog() {
		return watch.State{}, nil
	}
	state, err := o.Load(ctx)
	if err != nil {
		return state, err
	}
	ended, err := o.ended(ctx, "")
	ended = slices.DeleteFunc(ended, func(w *watch.Watch) bool { return state.Find(w.Change) != nil })
	return watch.State{Watches: slices.Concat(state.Watches, ended)}, err
}

// ended replays those of the owner's events that an SQL condition picks.
func (o owner) ended(ctx context.Context, condition string, args ...any) ([]*watch.Watch, error) {
	store, err := o.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	var past watch.Past
	args = append([]any{watch.Machine.Stream(cmp.Or(o.session, terminal))}, args...)
	for record, err := range store.Select(ctx, "WHERE stream = ? "+condition+" ORDER BY version", args...) {
		if err != nil {
			return nil, err
		}
		event, err := watch.Machine.Events.Decode(record.Type, record.Data)
		if err != nil {
			return nil, fmt.Errorf("read event %d of the log: %w", record.Seq, err)
		}
		past.Add(event)
	}
	return past.Ended(), nil
}
