package step

import (
	"slices"

	"docket/domain"
)

// Sequence is steps that run in order, each at most once, and how far they
// have got. A workflow keeps one in its state, passes it every event, and adds
// its own rule for who may start a step.
type Sequence struct {
	ID      string     `json:"id,omitempty"`
	Steps   []Step     `json:"steps,omitempty"`
	Results []Finished `json:"results,omitempty"`
	// Open says that the next step has been attempted and has no result.
	Open bool `json:"open,omitempty"`
	// Built is the open attempt's commit, once there is one.
	Built string `json:"built,omitempty"`
}

// Apply returns the sequence after an event. Other events leave it as it is.
func (s Sequence) Apply(event domain.Event) Sequence {
	switch e := event.(type) {
	case Attempted:
		s.Open = true
	case Built:
		s.Built = e.Commit
	case Finished:
		s.Open, s.Built, s.Results = false, "", append(slices.Clip(s.Results), e)
	}
	return s
}

// Next is the position of the open step, or else of the one that comes next.
func (s Sequence) Next() Position { return Position{Proposal: s.ID, Index: len(s.Results)} }

// Current is the step at Next. There must be one.
func (s Sequence) Current() Step { return s.Steps[len(s.Results)] }

// Parent is the id that the Current commit extends, or empty for a first commit.
func (s Sequence) Parent() string {
	if commit := s.Current().Commit; !commit.Follows {
		return commit.Parent
	}
	return s.Results[len(s.Results)-1].Commit
}

// Stopped reports whether a step has gone wrong, so that no more may run.
func (s Sequence) Stopped() bool {
	return len(s.Results) > 0 && s.Results[len(s.Results)-1].Outcome != Done
}

// Complete reports whether there are steps and all are done.
func (s Sequence) Complete() bool {
	return len(s.Steps) > 0 && len(s.Results) == len(s.Steps) && !s.Stopped()
}

// Pending reports whether a step is open or could yet be attempted.
func (s Sequence) Pending() bool { return len(s.Results) < len(s.Steps) && !s.Stopped() }

// Remaining returns the steps that are not known to have taken effect.
func (s Sequence) Remaining() []Step {
	next := len(s.Results)
	if s.Stopped() && s.Results[next-1].Outcome != Undone {
		next--
	}
	return s.Steps[next:]
}

// Attempt returns the event that opens the step at index, which must be the next.
func (s Sequence) Attempt(index int) ([]domain.Event, error) {
	next := s.Next()
	switch {
	case index < 0 || index >= len(s.Steps):
		return nil, domain.Refuse("no-such-step", "There is no step %d: the proposal has %s, counted from 0.", index, domain.Count(len(s.Steps), "step"))
	case index < next.Index || index == next.Index && s.Open:
		return nil, domain.Refuse("step-repeated", "Step %d has had its one attempt. Anything that still needs doing takes a new proposal.", index)
	case s.Stopped():
		return nil, domain.Refuse("step-failed", "Step %d did not succeed, so the rest cannot run. They need a new proposal.", next.Index-1)
	case index > next.Index:
		return nil, domain.Refuse("step-out-of-order", "Steps run in order, and step %d comes first.", next.Index)
	case s.Current().Kind() == "":
		return nil, ErrUnknownKind
	}
	return []domain.Event{Attempted{Position: next, Kind: s.Current().Kind(), What: s.Current().String()}}, nil
}

// Record accepts a Built or Finished event if it is about the open attempt.
func (s Sequence) Record(event domain.Event) ([]domain.Event, error) {
	var position Position
	switch e := event.(type) {
	case Built:
		position = e.Position
	case Finished:
		position = e.Position
	}
	if !s.Open || position != s.Next() {
		return nil, domain.Refuse("no-attempt", "That step has no attempt that awaits a result.")
	}
	return []domain.Event{event}, nil
}
