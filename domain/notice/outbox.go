package notice

import (
	"slices"

	"docket/domain"
)

// Machine keeps one stream for each session.
var Machine = domain.Machine[State, Command]{
	Kind:   "notice",
	Events: domain.NewCatalog(Raised{}, Delivered{}, Acknowledged{}, Woke{}, Silenced{}),
	Decide: func(s State, c Command) ([]domain.Event, error) { return c.decide(s) },
	Apply:  apply,
}

// State is the work that an outbox has left.
type State struct {
	// Unsent is in the order of raising.
	Unsent []Notice `json:"unsent,omitempty"`
	// Unsaved has been delivered but not acknowledged.
	Unsaved []Notice `json:"unsaved,omitempty"`
	// Waking has been delivered and awaits its wake. It is in the order of
	// delivery, so the wake of one notice covers all before it.
	Waking []Notice `json:"waking,omitempty"`
	// Acknowledged counts the notices that have reached the session's file.
	Acknowledged int `json:"acknowledged"`
}

// In returns the part of the outbox that is for a session working in dir.
func (s State) In(dir string) State {
	elsewhere := func(n Notice) bool { return !n.Holds(dir) }
	for _, list := range []*[]Notice{&s.Unsent, &s.Unsaved, &s.Waking} {
		*list = slices.DeleteFunc(slices.Clone(*list), elsewhere)
	}
	return s
}

// Pending returns the notices with work left. One may be listed twice.
func (s State) Pending() []Notice { return slices.Concat(s.Unsent, s.Unsaved, s.Waking) }

// Command is Raise, Deliver, ConfirmWake or Silence. Each can be repeated without effect.
type Command interface {
	decide(State) ([]domain.Event, error)
}

// Raise adds a notice. State forgets finished notices, so the caller's
// idempotency key is what keeps one of those from being raised again.
type Raise struct{ Notice }

func (c Raise) decide(s State) ([]domain.Event, error) {
	if c.ID == "" || c.Text == "" {
		return nil, domain.Refuse("bad-notice", "A notice needs an id and a text.")
	} else if index(s.Pending(), c.ID) >= 0 {
		return nil, nil
	}
	return []domain.Event{Raised(c)}, nil
}

// Deliver reports that the session holds a notice.
type Deliver struct {
	ID string
	// Saved says that the session has a file.
	Saved bool
}

func (c Deliver) decide(s State) (events []domain.Event, _ error) {
	unsent := index(s.Unsent, c.ID) >= 0
	if unsent {
		events = append(events, Delivered{c.ID})
	}
	if c.Saved && (unsent || index(s.Unsaved, c.ID) >= 0) {
		events = append(events, Acknowledged{c.ID})
	}
	return events, nil
}

// ConfirmWake reports that the session in Dir holds the wake of the notice ID.
type ConfirmWake struct{ ID, Dir string }

func (c ConfirmWake) decide(s State) (events []domain.Event, _ error) {
	waking := s.In(c.Dir).Waking
	last := index(waking, c.ID)
	for _, n := range waking[:last+1] {
		events = append(events, Woke{ID: n.ID, WakeID: waking[last].WakeID()})
	}
	return events, nil
}

// Silence drops the wakes that merge-watcher.json governs.
type Silence struct{}

func (Silence) decide(s State) (events []domain.Event, _ error) {
	for _, n := range s.Waking {
		if n.Wake == AsConfigured {
			events = append(events, Silenced{n.ID})
		}
	}
	return events, nil
}

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Raised:
		s.Unsent = with(s.Unsent, e.Notice)
	case Delivered:
		if i := index(s.Unsent, e.ID); i >= 0 {
			n := s.Unsent[i]
			s.Unsent, s.Unsaved = without(s.Unsent, e.ID), with(s.Unsaved, n)
			if n.Wake != "" {
				s.Waking = with(s.Waking, n)
			}
		}
	case Acknowledged:
		s.Unsaved = without(s.Unsaved, e.ID)
		s.Acknowledged++
	case Woke:
		s.Waking = without(s.Waking, e.ID)
	case Silenced:
		s.Waking = without(s.Waking, e.ID)
	}
	return s
}

func index(list []Notice, id string) int {
	return slices.IndexFunc(list, func(n Notice) bool { return n.ID == id })
}

func with(list []Notice, n Notice) []Notice { return append(slices.Clip(list), n) }

func without(list []Notice, id string) []Notice {
	return slices.DeleteFunc(slices.Clone(list), func(n Notice) bool { return n.ID == id })
}
