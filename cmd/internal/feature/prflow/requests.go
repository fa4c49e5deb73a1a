package prflow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/watch"
	"docket/domain/change"
	"docket/domain/poll"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/query"
)

// request is one that Docket has made, as docket serve reads it while no flow does.
type request struct {
	*Keeper
	// news is the log's latest about it, under the keeper's mu.
	news projections.Entry
	// glance is of the forge just before the last full read, which was made at read.
	glance digest
	read   time.Time
}

func (s *Server) listRequests(ctx context.Context, store *eventstore.Store) error {
	open, err := query.Local(store).OpenRequests(ctx)
	if err != nil {
		return err
	}
	requests := map[string]*request{}
	for _, news := range open {
		news = news.Decoded()
		key := news.Request().Ref.Key()
		requests[key] = cmp.Or(s.requests[key], &request{Keeper: s.keeper})
		s.keeper.locked(func() { requests[key].news = news })
	}
	s.requests = requests
	return nil
}

func (r *request) check(ctx context.Context, _ time.Time, pace poll.Pace) (engine.Reading, error) {
	var news projections.Entry
	r.locked(func() { news = r.news })
	reading := engine.Reading{Next: pace.After(pace.Interval)}
	if r.followed(ctx, news.Request().Ref) {
		r.glance = digest{}
	} else if snapshot, changed, err := r.look(ctx, news); err != nil {
		reading.Failure = err
	} else if changed {
		return reading, r.record(ctx, news, snapshot)
	}
	return reading, nil
}

// followed reports whether a flow reads the request, here or in its session.
func (r *request) followed(ctx context.Context, ref change.Ref) bool {
	own := r.where(func(s prflow.State) bool { return s.Live() && s.Request != nil && s.Request.Ref.Key() == ref.Key() })
	return slices.ContainsFunc(own, func(f *Flow) bool { return f.attended(ctx) || f.mayVisit(ctx) })
}

// look reads a request in full only if it is open, and may have changed.
func (r *request) look(ctx context.Context, news projections.Entry) (_ change.Snapshot, changed bool, _ error) {
	known := news.Request()
	client, err := r.forge(ctx, known.Ref.Repo)
	if err != nil {
		return change.Snapshot{}, false, err
	}
	if known.State == change.Closed {
		r.glance = digest{}
		found, err := client.Poll(ctx, []int{known.Ref.Number})
		if now := cmp.Or(found[known.Ref.Number], *known); err != nil || now.State != change.Open {
			return change.Snapshot{Request: now}, true, err
		}
	}
	last, isRead := news.Event().(prflow.Read)
	glance, err := r.glanceAt(ctx, known.Ref)
	if err != nil || isRead && glance == r.glance && (!last.Restless() || r.now().Sub(r.read) < longestUnseen) {
		return change.Snapshot{}, false, err
	}
	snapshot, err := client.Snapshot(ctx, known.Ref.Number)
	if err == nil {
		r.glance, r.read = glance, r.now()
	}
	return snapshot, true, err
}

func (r *request) record(ctx context.Context, news projections.Entry, snapshot change.Snapshot) error {
	known, scope := news.Request(), eventstore.Scope{Session: news.Session, Repo: news.Repo}
	if known.State == change.Closed && snapshot.State == change.Open {
		if err := watch.Follow(ctx, r.engine, scope, known.Ref); err != nil {
			r.glance = digest{}
			return err
		}
	}
	_, isRead := news.Event().(prflow.Read)
	note := prflow.Note{Snapshot: snapshot, Overtaken: !isRead, Since: news.Time, Now: r.now()}
	_, _, err := engine.Open(r.engine, prflow.Requests, known.Ref.Key(), scope).Do(ctx, note)
	if err != nil {
		r.glance = digest{}
	}
	return err
}
