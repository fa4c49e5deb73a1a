package query

import (
	"context"
	"database/sql"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/eventstore"
	"docket/projections"
)

// batchSize is how many terms or streams one query asks for.
const batchSize = 200

// inBatches reads for many items at once, on every processor, and keeps their order.
func inBatches[T, R any](items []T, read func([]T) ([]R, error)) ([]R, error) {
	batches := slices.Collect(slices.Chunk(items, batchSize))
	results := make([][]R, len(batches))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, batch := range batches {
		group.Go(func() (err error) {
			results[i], err = read(batch)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(results...), err
}

// Mention is where an event is, without its data.
type Mention struct {
	Origin, Stream string
	Seq            int64
}

// Mentions finds the events that the filter picks and that have any of the terms,
// however many those are. An event may come more than once.
func (l *Log) Mentions(ctx context.Context, f Filter, terms []string) ([]Mention, error) {
	if len(terms) > batchSize { // The batches would each begin to catch the index up.
		_, done, err := l.begin(ctx, true)
		if err != nil {
			return nil, err
		}
		done()
	}
	return inBatches(slices.Sorted(slices.Values(terms)), func(batch []string) ([]Mention, error) {
		f := l.within(f)
		f.AnyOf = batch
		groups, err := f.terms()
		if err != nil {
			return nil, err
		}
		db, done, err := l.begin(ctx, true)
		if err != nil {
			return nil, err
		}
		defer done()
		text, args := l.query(f, groups)
		return eventstore.Collect(eventstore.Rows(ctx, db, scanMention, strings.Replace(text, eventstore.Columns, "seq, stream", 1), args...))
	})
}

func scanMention(rows *sql.Rows) (m Mention, err error) {
	err = rows.Scan(&m.Seq, &m.Stream, &m.Origin)
	return m, err
}

// Reading says what a reader of many streams needs of them.
type Reading struct {
	// Skipped are types that it does not need.
	Skipped []string
	// Decodes picks the events that are worth decoding on every processor.
	Decodes func(projections.Entry) bool
}

// Streams returns the events of each stream that the mentions are in, once.
func (l *Log) Streams(ctx context.Context, mentions []Mention, r Reading) ([][]projections.Entry, error) {
	var names []string
	wanted := map[Mention]bool{}
	for _, m := range mentions {
		names, wanted[Mention{Origin: m.Origin, Stream: m.Stream}] = append(names, m.Stream), true
	}
	slices.Sort(names)
	return inBatches(slices.Compact(names), func(batch []string) (streams [][]projections.Entry, _ error) {
		index := map[Mention]int{}
		for entry, err := range l.Find(ctx, Filter{Streams: batch, skipped: r.Skipped}) {
			at := Mention{Origin: entry.Origin, Stream: entry.Stream}
			if err != nil {
				return nil, err
			} else if !wanted[at] {
				continue
			}
			if _, seen := index[at]; !seen {
				index[at], streams = len(streams), append(streams, nil)
			}
			if r.Decodes(entry) {
				entry = entry.Decoded()
			}
			streams[index[at]] = append(streams[index[at]], entry)
		}
		for _, stream := range streams {
			slices.SortFunc(stream, projections.Chronologically)
		}
		return streams, nil
	})
}

// At returns the events that are mentioned, decoded.
func (l *Log) At(ctx context.Context, mentions []Mention) ([]projections.Entry, error) {
	return inBatches(mentions, func(batch []Mention) ([]projections.Entry, error) {
		var f Filter
		for _, m := range batch {
			f.Seqs = append(f.Seqs, m.Seq)
			if l.team != nil { // Its index of numbers begins with the origin.
				f.Streams = append(f.Streams, m.Stream)
			}
		}
		entries, err := l.Decoded(ctx, f)
		return slices.DeleteFunc(entries, func(e projections.Entry) bool { return !slices.Contains(batch, Mention{e.Origin, e.Stream, e.Seq}) }), err
	})
}

// Around returns the filter's events of a period and margin more on either side, decoded.
func (l *Log) Around(ctx context.Context, f Filter, from, to time.Time, margin int) ([]projections.Entry, error) {
	before, during, after := f, f, f
	during.Since, during.Until = from, to
	after.Since, after.First = to, margin
	var entries []projections.Entry
	for _, part := range []Filter{during, after} {
		if part.Since.Equal(part.Until) {
			continue
		}
		found, err := l.List(ctx, part)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	before.Until, before.Limit = from, margin
	if l.local != nil && len(entries) > 0 { // The index can start from a number, but not from a time.
		before.Before = entries[0].Seq
	}
	earlier, err := l.List(ctx, before)
	if err != nil {
		return nil, err
	}
	return inBatches(append(earlier, entries...), func(batch []projections.Entry) ([]projections.Entry, error) {
		for i, entry := range batch {
			batch[i] = entry.Decoded()
		}
		return batch, nil
	})
}
