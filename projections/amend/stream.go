package amend

import (
	"strings"
	"time"

	"docket/domain"
	"docket/domain/forget"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/notice"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/summary"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
)

// questionLife is how long a question without an answer may still get one.
const questionLife = 24 * time.Hour

// stream is as much of a stream as pruning needs to know. Most are kept or dropped
// whole. Those that never end can be cut where later events need no earlier ones.
type stream struct {
	kind string
	// open is the span that its last event is in, unless that event has closed it.
	open  span
	state any
	// busyUntil is when a run or a question is over, unless an event says so first.
	busyUntil time.Time
	// stated is a rulebook's last statement.
	stated *eventstore.Record
}

func follow(name string) *stream {
	kind, _, _ := strings.Cut(name, "/")
	return &stream{kind: kind, stated: &eventstore.Record{}}
}

// add returns the span that r closes, if it does.
func (s *stream) add(r eventstore.Record) []span {
	if s.open.first == 0 {
		s.open = span{first: r.Seq, stream: r.Stream}
	}
	s.open.last = r.Seq
	s.fold(r)
	if !s.atRest() {
		return nil
	}
	closed := s.open
	s.open = span{}
	if closed.first == closed.last {
		return nil
	}
	return []span{closed}
}

func (s *stream) fold(r eventstore.Record) {
	switch s.kind {
	case watch.Machine.Kind:
		apply(watch.Machine, &s.state, r)
	case notice.Machine.Kind:
		apply(notice.Machine, &s.state, r)
	case prflow.Machine.Kind:
		apply(prflow.Machine, &s.state, r)
	case policy.Rulebooks.Kind:
		apply(policy.Rulebooks, &s.state, r)
		if r.Type == (policy.RulesChanged{}).Type() {
			s.stated = &eventstore.Record{Seq: r.Seq, Scope: r.Scope}
		}
	}
	switch r.Type {
	case herald.Started{}.Type():
		s.busyUntil = r.Time.AddDate(100, 0, 0)
	case guard.Asked{}.Type():
		// Claude Code asks by itself, and never says what the answer was.
		if asked, _ := (projections.Entry{Record: r}).Event().(guard.Asked); asked.Via != guard.ViaClaude {
			s.busyUntil = r.Time.Add(questionLife)
		}
	case herald.Ended{}.Type(), guard.Answered{}.Type():
		s.busyUntil = time.Time{}
	}
}

func apply[S, C any](machine domain.Machine[S, C], state *any, r eventstore.Record) {
	// The rules trust what Decide wrote, but a team store may lack some of a stream.
	defer func() { _ = recover() }()
	if event, err := machine.Events.Decode(r.Type, r.Data); err == nil {
		before, _ := (*state).(S)
		*state = machine.Apply(before, event)
	}
}

func (s *stream) atRest() bool {
	switch state := s.state.(type) {
	case watch.State:
		return len(state.Watches) == 0
	case notice.State:
		return len(state.Pending()) == 0
	}
	switch s.kind {
	case policy.Rulebooks.Kind, policy.Sessions.Kind, summary.Machine.Kind, domain.Failures.Kind, forget.Machine.Kind:
		return true
	}
	return false
}

// live reports whether Docket may still act on the stream.
func (s *stream) live(now time.Time) bool {
	switch state := s.state.(type) {
	case watch.State:
		return len(state.Watches) > 0
	case prflow.State:
		return state.Grant != nil && state.Ended == nil && !state.Expired(now)
	}
	return now.Before(s.busyUntil)
}
