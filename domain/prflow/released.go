package prflow

import (
	"fmt"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

// The first release recorded edits of a request with two events of their own.
// Nothing writes them now. They are read as the step events that replaced them.

// Attempted stands for a Planned with one step, and its step.Attempted.
type Attempted struct {
	Act     step.Kind  `json:"act"`
	Request change.Ref `json:"request"`
	// Title and Text are those of an update. Text is also an answer to Comment.
	Title   string `json:"title,omitempty" log:"text"`
	Text    string `json:"text,omitempty" log:"text"`
	Comment string `json:"point,omitempty" log:"name"`
	// Head, Method and Why are those of a merge, and Why also that of leaving a queue.
	Head   string             `json:"head,omitempty" log:"name"`
	Method change.MergeMethod `json:"method,omitempty"`
	Why    string             `json:"why,omitempty" log:"text"`
}

// Finished stands for a step.Finished.
type Finished struct {
	Act     step.Kind    `json:"act"`
	Outcome step.Outcome `json:"outcome"`
	Detail  string       `json:"detail,omitempty" log:"text"`
	Refused bool         `json:"refused,omitempty"`
	Queued  bool         `json:"queued,omitempty"`
	Settled bool         `json:"settled,omitempty"`
}

// current returns the events that stand for one which follows seq. Most stand
// for themselves.
func current(seq step.Sequence, event domain.Event) []domain.Event {
	switch e := event.(type) {
	case Attempted:
		plan := planAfter(seq, e.Step())
		return []domain.Event{plan, step.Attempted{Position: step.Position{Proposal: plan.Proposal}, Kind: e.Act}}
	case Finished:
		return []domain.Event{e.at(seq.Next())}
	}
	return []domain.Event{event}
}

// Step returns the step that was attempted.
func (e Attempted) Step() step.Step {
	on := step.Subject{Request: e.Request}
	//exhaustive:ignore The first release had no others.
	switch e.Act {
	case step.KindUpdate:
		return step.Step{Update: &step.Update{Subject: on, Title: e.Title, Description: e.Text}}
	case step.KindReady:
		return step.Step{Ready: &step.Ready{Subject: on}}
	case step.KindAnswer:
		return step.Step{Answer: &step.Answer{Subject: on, Comment: change.Comment{ID: e.Comment}, Text: e.Text}}
	case step.KindMerge:
		return step.Step{Merge: &step.Merge{Subject: on, Head: e.Head, Method: e.Method, Why: e.Why}}
	case step.KindDequeue:
		return step.Step{Dequeue: &step.Dequeue{Subject: on, Why: e.Why}}
	}
	return step.Step{}
}

func (e Finished) at(position step.Position) step.Finished {
	return step.Finished{Position: position, Outcome: e.Outcome, Detail: e.Detail, Refused: e.Refused, Queued: e.Queued, Settled: e.Settled}
}

// Type implements domain.Event.
func (Attempted) Type() string { return "prflow.attempted" }

// Type implements domain.Event.
func (Finished) Type() string { return "prflow.finished" }

func (e Attempted) String() string { return step.Attempted{What: e.Step().String()}.String() }

func (e Finished) String() string { return fmt.Sprintf("%s %s", e.Act, e.at(step.Position{})) }
