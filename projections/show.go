package projections

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/notice"
	"docket/domain/prflow"
	"docket/domain/watch"
)

// View is a session, run, guarded command, proposal or event, as of some event.
type View struct {
	Kind     string    `json:"kind"`
	ID       string    `json:"id"`
	Proposal *Proposal `json:"proposal,omitempty"`
	// Streams holds the state of each stream that Events are in.
	Streams []*Folded `json:"streams"`
	Events  []Entry   `json:"events"`
}

// Show returns whatever has that id or sequence number, as it was just after the
// event at, or as it is now if at is 0.
func (l *Log) Show(ctx context.Context, id string, at int64) (View, error) {
	v, err := l.look(ctx, strings.TrimSpace(id))
	if err != nil {
		return v, err
	} else if len(v.Events) == 0 {
		return v, domain.Refuse("no-record", "Docket has no session, run, command, proposal or event %q. `docket log` prints their ids, and `docket why` takes a commit or a request.", id)
	} else if at > 0 && at < v.Events[0].Seq {
		return v, domain.Refuse("not-yet", "That %s did not exist at event %d: it begins with event %d.", v.Kind, at, v.Events[0].Seq)
	}
	before := at + min(at, 1)
	if v.Kind == "event" {
		before = v.Events[0].Seq + 1
	}
	v.Events = slices.DeleteFunc(v.Events, func(e Entry) bool { return before > 0 && e.Seq >= before })
	if v.Streams, err = l.states(ctx, v.Events, before); err != nil || v.Kind != "proposal" {
		return v, err
	}
	episode, err := l.episode(ctx, v.Events[0], before)
	for _, p := range proposalsOf(episode) {
		if p.ID == v.ID {
			v.Proposal, v.Events = p, p.events
		}
	}
	return v, err
}

func (l *Log) look(ctx context.Context, id string) (v View, err error) {
	type guess struct {
		kind   string
		filter Filter
	}
	lower := strings.ToLower(id)
	guesses := []guess{
		{"run", Filter{streams: []string{herald.Machine.Stream(lower)}}},
		{"command", Filter{streams: []string{guard.Machine.Stream(lower)}}},
		{"stream", Filter{streams: []string{id}}},
		{"session", Filter{Session: id}},
	}
	if kind, _, _ := strings.Cut(lower, "-"); kind == "proposal" || kind == "plan" {
		guesses = []guess{{"proposal", Filter{Text: lower, Types: []string{herald.Proposed{}.Type(), prflow.Planned{}.Type()}}}}
	}
	if seq, err := strconv.ParseInt(id, 10, 62); err == nil && seq > 0 {
		guesses = []guess{{"event", Filter{After: seq - 1, Before: seq + 1}}}
	}
	for _, g := range guesses {
		v = (View{Kind: g.kind, ID: id})
		if id == "" {
			break
		}
		v.Events, err = l.decoded(ctx, g.filter)
		if g.kind == "proposal" {
			v.ID, v.Events = lower, slices.DeleteFunc(v.Events, func(e Entry) bool { return e.Proposal() != lower })
		}
		if err != nil || len(v.Events) > 0 {
			break
		}
	}
	return v, err
}

// states folds each stream that the events are in, which other sessions may share.
func (l *Log) states(ctx context.Context, events []Entry, before int64) (states []*Folded, err error) {
	seen := map[string]bool{}
	for _, event := range events {
		if seen[event.Stream] {
			continue
		}
		seen[event.Stream] = true
		folded, err := Replay(l.Find(ctx, Filter{Source: event.Source, streams: []string{event.Stream}, Before: before}))
		if err != nil {
			return nil, err
		}
		states = append(states, folded...)
	}
	return states, nil
}

// Standing says in one inert line where the stream stood at that time, or is
// empty if there is nothing to say.
func (f *Folded) Standing(at time.Time) string {
	var text string
	switch s := f.State.(type) {
	case herald.State:
		text = runStanding(s)
	case guard.State:
		text = fmt.Sprintf("%s: %s", s.Stage, s.Subject.Brief())
		if s.Restored != "" {
			text = "restored snapshot " + s.Restored
		}
	case prflow.State:
		text = flowStanding(s.Flow, at)
	case watch.State:
		text = joined(s.Watches)
	case notice.State:
		if len(s.Unsent) > 0 {
			text = domain.Count(len(s.Unsent), "notice") + " not yet shown"
		}
	}
	return domain.OneLine(text)
}

func runStanding(s herald.State) string {
	switch done := fmt.Sprintf("%d of %s finished", len(s.Proposal.Results), domain.Count(len(s.Proposal.Steps), "step")); {
	case s.Ended != nil:
		return s.Ended.String()
	case s.Approval != nil:
		return s.Proposal.ID + " is approved, " + done
	case s.Pending():
		return s.Proposal.ID + " awaits approval"
	}
	return fmt.Sprintf("planning the %s stage", s.Stage)
}

func flowStanding(f prflow.Flow, at time.Time) string {
	switch reasons := f.Reasons(at); {
	case f.Grant == nil:
		return "no grant"
	case f.Ended != nil:
		return f.Ended.String()
	case len(reasons) > 0:
		return "not merged: " + joined(reasons)
	}
	return "ready to merge"
}

func joined[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, "; ")
}
