package watch

import (
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
)

// Command is Arm, Cancel, CancelAll or Observe.
type Command interface {
	decide(State) ([]domain.Event, error)
}

// Arm asks for a watch. A change merges once, so one that has is not watched again.
type Arm struct {
	Armed
	// Earlier is how the change's last watch ended, if it has. State does not keep that.
	Earlier Status
}

func (c Arm) decide(s State) ([]domain.Event, error) {
	// Docket neither disturbs a watch nor overrules a cancellation by itself.
	if c.Earlier == IsMerged || c.Automatic && (c.Earlier == IsCancelled || s.Find(c.Change) != nil) {
		return nil, nil
	}
	return []domain.Event{c.Armed}, nil
}

// Cancel ends the watch whose forge, host, project and number all match.
type Cancel struct {
	Change change.Ref
	// Dir is the working directory of the session that asks.
	Dir string
}

func (c Cancel) decide(s State) ([]domain.Event, error) {
	w := s.In(c.Dir).Find(c.Change)
	if w == nil {
		return nil, NotWatched(c.Change)
	}
	return []domain.Event{Cancelled{w.Change}}, nil
}

// NotWatched is the refusal to cancel a change that has no live watch.
func NotWatched(ref change.Ref) error {
	return domain.Refuse("not-watched",
		"Nothing was cancelled: %s is not being watched. The forge, host, project and number must all match; the list of watches shows them.", ref.URL())
}

// CancelAll ends every watch of a session working in Dir.
type CancelAll struct{ Dir string }

func (c CancelAll) decide(s State) (events []domain.Event, _ error) {
	for _, w := range s.In(c.Dir).Watches {
		events = append(events, Cancelled{w.Change})
	}
	return events, nil
}

// Observe reports one check of a change. One that shows nothing new causes no event.
type Observe struct {
	Change change.Ref
	// At is when the forge was asked.
	At time.Time
	// Request is nil if the check failed.
	Request *change.Request
	// Failure is why the check failed. It is compared with stored reasons, so it comes redacted.
	Failure string
	// Login and Missing mark the failures that are not just bad luck.
	Login, Missing bool
}

func (c Observe) decide(s State) ([]domain.Event, error) {
	w := s.Find(c.Change)
	switch {
	case w == nil:
		return nil, nil
	// Only a merge is final: the change may have been reopened, or the login fixed, since.
	case c.At.Before(w.Since) && (c.Request == nil || c.Request.State != change.Merged):
		return nil, nil
	case c.Request != nil:
		return w.saw(*c.Request), nil
	case c.Login && w.Status != IsPaused:
		known := slices.ContainsFunc(s.Watches, func(other *Watch) bool {
			return other.LockedOut == c.Failure && other.Change.Host == w.Change.Host
		})
		return []domain.Event{Paused{Change: w.Change, Place: w.Place, Reason: c.Failure, Known: known}}, nil
	case !c.Login && (w.Status != IsRetrying || c.Missing && !w.Missing):
		return []domain.Event{Stalled{w.Change, c.Failure, c.Missing}}, nil
	}
	return nil, nil
}

func (w Watch) saw(request change.Request) (events []domain.Event) {
	request.Ref = w.Change
	switch request.State {
	case change.Merged:
		return []domain.Event{Merged{request, w.Place}}
	case change.Closed:
		return []domain.Event{Abandoned{request, w.Place}}
	case change.Open:
	}
	if w.Status != IsWatching {
		events = append(events, Resumed{w.Change})
	}
	if request.Draft && !w.Draft {
		events = append(events, Drafted{w.Change})
	} else if !request.Draft && w.Draft {
		events = append(events, Readied{w.Change})
	}
	return events
}
