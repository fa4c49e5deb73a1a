package projections

import (
	"context"
	"maps"
	"slices"

	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/prflow"
)

// stream returns the events of one origin's stream, up to before unless that is 0.
func (l *Log) stream(ctx context.Context, source, name string, before int64) ([]Entry, error) {
	return l.decoded(ctx, Filter{Source: source, streams: []string{name}, Before: before})
}

func (l *Log) decoded(ctx context.Context, f Filter) ([]Entry, error) {
	entries, err := l.list(ctx, f)
	for i, entry := range entries {
		entries[i] = entry.Decoded()
	}
	return entries, err
}

// episode returns the run, guarded command or PR flow that an event is part of.
// Any other event stands alone.
func (l *Log) episode(ctx context.Context, of Entry, before int64) ([]Entry, error) {
	if !of.in(herald.Machine.Kind) && !of.in(guard.Machine.Kind) && !of.in(prflow.Machine.Kind) {
		return []Entry{of}, nil
	}
	entries, err := l.stream(ctx, of.Source, of.Stream, before)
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

// episodes returns the episode of each of the events, once.
func (l *Log) episodes(ctx context.Context, events []Entry) (episodes [][]Entry, err error) {
	covered := map[position]bool{}
	for _, event := range events {
		if covered[event.position()] {
			continue
		}
		episode, err := l.episode(ctx, event, 0)
		if err != nil {
			return nil, err
		}
		for _, entry := range episode {
			covered[entry.position()] = true
		}
		episodes = append(episodes, episode)
	}
	return episodes, nil
}

func (l *Log) requestEpisodes(ctx context.Context, ref change.Ref, source string) ([][]Entry, error) {
	naming, err := l.decoded(ctx, Filter{names: &ref, Source: source})
	if err != nil {
		return nil, err
	}
	return l.episodes(ctx, naming)
}

// findForRequest applies the rest of the filter to a request's episodes.
func (l *Log) findForRequest(ctx context.Context, f Filter, yield func(Entry, error) bool) error {
	episodes, err := l.requestEpisodes(ctx, *f.Request, f.Source)
	if len(episodes) == 0 {
		return err
	}
	members, streams, seqs := map[position]bool{}, map[string]bool{}, []int64{}
	for _, entry := range slices.Concat(episodes...) {
		members[entry.position()], streams[entry.Stream], seqs = true, true, append(seqs, entry.Seq)
	}
	within := f
	within.Request, within.Limit, within.streams = nil, 0, slices.Collect(maps.Keys(streams))
	within.After, within.Before = max(f.After, slices.Min(seqs)-1), slices.Max(seqs)+1
	if f.Before > 0 {
		within.Before = min(within.Before, f.Before)
	}
	entries, err := l.list(ctx, within)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !members[e.position()] })
	if f.Limit > 0 {
		entries = entries[max(len(entries)-f.Limit, 0):]
	}
	Each(entries)(yield)
	return err
}
