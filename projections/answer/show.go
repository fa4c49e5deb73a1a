// Package answer says what waits, who allowed what and where something stands.
package answer

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/projections"
	"docket/projections/query"
)

// Shown is a session, run, guarded command, proposal or event, as of some event.
type Shown struct {
	Kind     string    `json:"kind"`
	ID       string    `json:"id"`
	Proposal *Proposal `json:"proposal,omitempty"`
	// Streams holds the state of each stream that Events are in.
	Streams []*projections.Folded `json:"streams"`
	Events  []projections.Entry   `json:"events"`
}

// Show returns whatever has that id or sequence number, as it was just after the
// event at, or as it is now if at is 0.
func Show(ctx context.Context, l *query.Log, id string, at int64) (Shown, error) {
	v, err := look(ctx, l, strings.TrimSpace(id))
	if err != nil {
		return v, err
	} else if len(v.Events) == 0 {
		return v, domain.Refuse("no-record", "Docket has no session, run, command, proposal or event %q. `docket log` prints their ids, and `docket why` takes a commit or a request.", id)
	} else if origins := originsOf(v.Events); len(origins) > 1 {
		return v, domain.Refuse("ambiguous", "Several machines have that %s. Add --origin with one of: %s.", v.Kind, strings.Join(origins, ", "))
	} else if at > 0 && at < v.Events[0].Seq {
		return v, domain.Refuse("not-yet", "That %s did not exist at event %d: it begins with event %d.", v.Kind, at, v.Events[0].Seq)
	}
	before := at + min(at, 1)
	if v.Kind == "event" {
		before = v.Events[0].Seq + 1
	}
	v.Events = slices.DeleteFunc(v.Events, func(e projections.Entry) bool { return before > 0 && e.Seq >= before })
	if v.Streams, err = states(ctx, l, v.Events, before); err != nil || v.Kind != "proposal" {
		return v, err
	}
	episode, err := l.Episode(ctx, v.Events[0], before)
	for _, p := range proposalsOf(episode) {
		if p.ID == v.ID {
			v.Proposal, v.Events = p, p.events
		}
	}
	return v, err
}

func look(ctx context.Context, l *query.Log, id string) (v Shown, err error) {
	type guess struct {
		kind   string
		filter query.Filter
	}
	lower := strings.ToLower(id)
	guesses := []guess{
		{"run", query.Filter{Streams: []string{herald.Machine.Stream(lower)}}},
		{"command", query.Filter{Streams: []string{guard.Machine.Stream(lower)}}},
		{"step", query.Filter{Streams: []string{journal.Machine.Stream(lower)}}},
		{"stream", query.Filter{Streams: []string{id}}},
		{"session", query.Filter{Session: id}},
	}
	if kind, _, _ := strings.Cut(lower, "-"); kind == "proposal" || kind == "plan" {
		guesses = []guess{{"proposal", query.Filter{Text: lower, Types: []string{herald.Proposed{}.Type(), prflow.Planned{}.Type()}}}}
	}
	if seq, err := strconv.ParseInt(id, 10, 62); err == nil && seq > 0 {
		guesses = []guess{{"event", query.Filter{After: seq - 1, Before: seq + 1}}}
	}
	for _, g := range guesses {
		v = Shown{Kind: g.kind, ID: id}
		if id == "" {
			break
		}
		v.Events, err = l.Decoded(ctx, g.filter)
		if g.kind == "proposal" {
			v.ID, v.Events = lower, slices.DeleteFunc(v.Events, func(e projections.Entry) bool { return e.Proposal() != lower })
		}
		if err != nil || len(v.Events) > 0 {
			break
		}
	}
	return v, err
}

// states folds each stream that the events are in, which other sessions may share.
func states(ctx context.Context, l *query.Log, events []projections.Entry, before int64) (states []*projections.Folded, err error) {
	seen := map[string]bool{}
	for _, event := range events {
		if seen[event.Stream] {
			continue
		}
		seen[event.Stream] = true
		folded, err := projections.Replay(l.Find(ctx, query.Filter{Origin: event.Origin, Streams: []string{event.Stream}, Before: before}))
		if err != nil {
			return nil, err
		}
		states = append(states, folded...)
	}
	return states, noteEnds(ctx, l, states, before)
}

func originsOf(entries []projections.Entry) (origins []string) {
	for _, entry := range entries {
		origins = append(origins, entry.Origin)
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}
