package query

import (
	"context"
	"maps"
	"slices"

	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections"
	"docket/projections/table"
)

// stream returns the events of one origin's stream, up to before unless that is 0.
func (l *Log) stream(ctx context.Context, origin, name string, before int64) ([]projections.Entry, error) {
	return l.Decoded(ctx, Filter{Origin: origin, Streams: []string{name}, Before: before})
}

// Decoded is List for those who will look at each event repeatedly.
func (l *Log) Decoded(ctx context.Context, f Filter) ([]projections.Entry, error) {
	entries, err := l.List(ctx, f)
	for i, entry := range entries {
		entries[i] = entry.Decoded()
	}
	return entries, err
}

// Episode returns the run, guarded command or PR flow that an event is part of.
// Any other event stands alone.
func (l *Log) Episode(ctx context.Context, of projections.Entry, before int64) ([]projections.Entry, error) {
	if !of.In(herald.Machine.Kind) && !of.In(guard.Machine.Kind) && !of.In(prflow.Machine.Kind) {
		return []projections.Entry{of}, nil
	}
	entries, err := l.stream(ctx, of.Origin, of.Stream, before)
	start := 0
	for i, entry := range entries {
		if _, begins := entry.Event().(prflow.Granted); begins && entry.Seq > of.Seq {
			return entries[start:i], err
		} else if begins {
			start = i
		}
	}
	return entries[start:], err
}

// Episodes returns the episode of each of the events, once.
func (l *Log) Episodes(ctx context.Context, events []projections.Entry) (episodes [][]projections.Entry, err error) {
	covered := map[projections.Address]bool{}
	for _, event := range events {
		if covered[event.Address()] {
			continue
		}
		episode, err := l.Episode(ctx, event, 0)
		if err != nil {
			return nil, err
		}
		for _, entry := range episode {
			covered[entry.Address()] = true
		}
		episodes = append(episodes, episode)
	}
	return episodes, nil
}

// RequestEpisodes returns the episodes that are about a request.
func (l *Log) RequestEpisodes(ctx context.Context, ref change.Ref, origin string) ([][]projections.Entry, error) {
	naming, err := l.Decoded(ctx, Filter{Naming: &ref, Origin: origin})
	if err != nil {
		return nil, err
	}
	episodes, err := l.Episodes(ctx, naming)
	return slices.DeleteFunc(episodes, func(episode []projections.Entry) bool { return onlyNames(episode, ref) }), err
}

// onlyNames reports whether an episode is about another request, as a flow is that is stacked on this one.
func onlyNames(episode []projections.Entry, ref change.Ref) (other bool) {
	for _, entry := range episode {
		granted, _ := entry.Event().(prflow.Granted)
		if result, ok := entry.Event().(step.Finished); ok && result.Request != nil {
			if table.RequestLabel(result.Request.Ref) == table.RequestLabel(ref) {
				return false
			}
			other = true
		}
		other = other || len(granted.Below) > 0
	}
	return other
}

// findForRequest applies the rest of the filter to a request's episodes.
func (l *Log) findForRequest(ctx context.Context, f Filter, yield func(projections.Entry, error) bool) error {
	episodes, err := l.RequestEpisodes(ctx, *f.Request, f.Origin)
	if len(episodes) == 0 {
		return err
	}
	members, streams, seqs := map[projections.Address]bool{}, map[string]bool{}, []int64{}
	for _, entry := range slices.Concat(episodes...) {
		members[entry.Address()], streams[entry.Stream], seqs = true, true, append(seqs, entry.Seq)
	}
	within := f
	within.Request, within.Limit, within.Streams = nil, 0, slices.Collect(maps.Keys(streams))
	within.After, within.Before = max(f.After, slices.Min(seqs)-1), slices.Max(seqs)+1
	if f.Before > 0 {
		within.Before = min(within.Before, f.Before)
	}
	entries, err := l.List(ctx, within)
	entries = slices.DeleteFunc(entries, func(e projections.Entry) bool { return !members[e.Address()] })
	if f.Limit > 0 {
		entries = entries[max(len(entries)-f.Limit, 0):]
	}
	projections.Each(entries)(yield)
	return err
}
