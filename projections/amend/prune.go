package amend

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/forget"
	"docket/domain/policy"
	"docket/eventstore"
)

// Limits say how far a log may be pruned.
type Limits struct {
	Before, Now time.Time
	// Last is the last event that may go, and Why the reason, unless that is empty.
	Last int64
	Why  string
	// Over says that the log's machine is gone, so that none of its workflows is live.
	Over bool
}

// Pruning is what pruning does to one log.
type Pruning struct {
	Origin string `json:"origin,omitempty"`
	// Events counts those that go, of which Through is the last.
	Events  int64           `json:"events"`
	Through forget.Position `json:"through,omitzero"`
	// Kept counts the events that are old enough but stay, and Why says what for.
	Kept int64  `json:"kept,omitempty"`
	Why  string `json:"why,omitempty"`
	// Rules restates those that only the events that go have recorded.
	Rules []eventstore.Batch `json:"-"`
}

// Prune finds the longest prefix of a log that is old enough and that no workflow
// needs. It refuses a log that fails its check, since the edit might go with it.
func Prune(log eventstore.History, limits Limits) (Pruning, error) {
	s := survey{limits: limits, old: log.Base.Seq, streams: map[string]*stream{}}
	if _, err := log.Check(s.add); err != nil {
		return Pruning{}, fmt.Errorf("nothing was pruned, because %w", err)
	}
	p := Pruning{Origin: log.Origin}
	cut, why := s.cut()
	cut = max(cut, log.Base.Seq)
	if p.Events, p.Kept = cut-log.Base.Seq, s.old-cut; p.Kept > 0 {
		p.Why = why
	}
	if p.Events == 0 {
		return p, nil
	}
	reached := errors.New("reached")
	through, err := log.Check(func(r eventstore.Record, _ forget.Position) error {
		if r.Seq == cut {
			return reached
		}
		return nil
	})
	if !errors.Is(err, reached) {
		return p, err
	}
	p.Through, p.Rules = through, s.restated(cut)
	return p, nil
}

// survey follows the streams that begin among the old events.
type survey struct {
	limits Limits
	// old is the last event such that it and all before it are older than the date.
	old int64
	// recent says that an event which is not has come.
	recent  bool
	streams map[string]*stream
	spans   []span
}

// span is the events of a workflow that go together or not at all.
type span struct {
	first, last int64
	stream      string
}

const forever = math.MaxInt64

func (s *survey) add(r eventstore.Record, _ forget.Position) error {
	if r.Type == eventstore.Withheld {
		return nil // It has no time, and goes only with a later event that is old.
	}
	s.recent = s.recent || !r.Time.Before(s.limits.Before)
	if !s.recent {
		s.old = r.Seq
	}
	followed := s.streams[r.Stream]
	if followed == nil && r.Seq <= s.old {
		followed = follow(r.Stream)
		s.streams[r.Stream] = followed
	}
	if followed != nil {
		s.spans = append(s.spans, followed.add(r)...)
	}
	return nil
}

// cut returns the last event that can go, and why the next cannot.
func (s *survey) cut() (cut int64, why string) {
	for _, followed := range s.streams {
		open := followed.open
		if !s.limits.Over && followed.live(s.limits.Now) {
			open.last = forever
		}
		if open.first > 0 {
			s.spans = append(s.spans, open)
		}
	}
	cut = s.old
	if s.limits.Why != "" && s.limits.Last < cut {
		cut, why = s.limits.Last, s.limits.Why
	}
	slices.SortFunc(s.spans, func(a, b span) int { return cmp.Compare(b.first, a.first) })
	for _, span := range s.spans {
		if span.first > cut || span.last <= cut {
			continue
		} else if span.last == forever {
			why = span.stream + " is still live"
		} else if why == "" {
			why = span.stream + " goes on past that date"
		}
		cut = span.first - 1
	}
	return cut, why
}

// restated keeps each rulebook, which is what a later change of its file is compared with.
func (s *survey) restated(cut int64) (batches []eventstore.Batch) {
	for _, name := range slices.Sorted(maps.Keys(s.streams)) {
		followed := s.streams[name]
		book, ok := followed.state.(policy.Rulebook)
		if ok && followed.stated.Seq <= cut && (len(book.Rules) > 0 || !book.Held.Empty()) {
			batches = append(batches, eventstore.Batch{Stream: name, Scope: followed.stated.Scope, Time: s.limits.Now,
				Events: []domain.Event{policy.RulesChanged(book)}})
		}
	}
	return batches
}
