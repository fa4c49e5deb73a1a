// Package herald holds the rules of a Herald run: the agent proposes, the
// person replies, and only an approved step is attempted, once.
package herald

import (
	"docket/domain"
	"docket/domain/step"
)

// Machine is one run.
var Machine = domain.Machine[State, Command]{
	Kind:   "herald",
	Events: domain.NewCatalog(Started{}, Proposed{}, Replied{}, Reported{}, Approved{}, Ended{}).With(step.Events),
	Decide: func(s State, c Command) ([]domain.Event, error) { return c.decide(s) },
	Apply:  apply,
}

// Command is something that a run is asked to do.
type Command interface {
	decide(State) ([]domain.Event, error)
}

// Mode says which stages a run has.
type Mode string

// The modes. Full has the commit stage and then the request stage.
const (
	CommitMode  Mode = "commit"
	RequestMode Mode = "request"
	FullMode    Mode = "full"
)

// Stage is the part of a run that one approval can cover.
type Stage string

// The request stage is the push and the request together.
const (
	CommitStage  Stage = "commit"
	RequestStage Stage = "request"
)

// State is a run.
type State struct {
	Mode  Mode  `json:"mode"`
	Stage Stage `json:"stage"`
	// Light says that the model began the run. It stands in nobody's way, and soon lapses.
	Light bool `json:"light,omitempty"`
	// Heeded says that the proposal of a light run has had a reply, other than a yes that came too early.
	Heeded bool `json:"heeded,omitempty"`
	// Process is the only one in which the run can be approved or acted on.
	Process string `json:"process"`
	// Proposal is the latest one. Its ID is empty before the first.
	Proposal step.Sequence `json:"proposal,omitzero"`
	// Reply is the latest input since the proposal, until it is judged.
	Reply *Replied `json:"reply,omitempty"`
	// Answered says that the person has replied to the proposal at all.
	Answered bool `json:"answered,omitempty"`
	// Contested says that they have objected to it, or said something that the
	// model never reported. A bare yes after that may answer some question of the
	// model's, so the rule no longer reads it.
	Contested bool `json:"contested,omitempty"`
	// Approval is set while it is live.
	Approval *Approved `json:"approval,omitempty"`
	Ended    *Ended    `json:"ended,omitempty"`
}

// Active reports whether the run has started and not ended.
func (s State) Active() bool { return s.Mode != "" && s.Ended == nil }

// Pending reports whether there is a proposal whose steps could still run.
func (s State) Pending() bool {
	return s.Active() && s.Proposal.Pending()
}

// Unfinished reports whether the run is over with work left to resume.
func (s State) Unfinished() bool { return s.Ended != nil && s.Ended.Outcome != Completed }

// Lapse returns how a light run ends if the agent has stopped now, and whether it
// does: the reply has led neither to its steps nor to another proposal.
func (s State) Lapse() (Ended, bool) {
	switch {
	case !s.Light || !s.Active() || s.Proposal.Open || s.Approval != nil && s.Approval.Judge == ByRule:
		return Ended{}, false
	case s.Proposal.Stopped():
		return Ended{Outcome: Failed, Summary: "a step did not succeed"}, true
	}
	return Ended{Outcome: Cancelled, Summary: "your reply neither approved nor revised the proposal"}, s.Heeded
}

// contested counts an unreported reply as an objection, unless it only asks or agrees.
func (s State) contested() bool {
	unread := s.Reply != nil && s.Reply.Source != FromExtension
	return s.Contested || unread && !IsPlainYes(s.Reply.Text) && !isQuestion(s.Reply.Text)
}

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Started:
		s.Mode, s.Stage, s.Process, s.Light = e.Mode, e.Stage, e.Process, e.Light
	case Proposed:
		s = State{Mode: s.Mode, Light: s.Light, Stage: e.Stage(), Process: s.Process, Proposal: step.Sequence{ID: e.ID, Steps: e.Steps}}
	case Replied:
		s.Contested = s.contested() || e.Objects || e.Withdraws
		s.Answered = s.Answered || e.Source != FromExtension
		s.Heeded = s.Heeded || s.Light && e.Source != FromExtension && (e.Barred == "" || !IsPlainYes(e.Text))
		s.Reply = &e
		if e.Withdraws {
			s.Approval = nil
		}
	case Reported:
		s.Reply = nil
		s.Contested = s.Contested || e.Barred == "" && (e.Assessment == Denial || e.Assessment == Conditional)
	case Approved:
		s.Reply, s.Approval, s.Contested = nil, &e, false
	case Ended:
		s.Reply, s.Approval, s.Ended = nil, nil, &e
	default:
		return s.afterStep(event)
	}
	return s
}

func (s State) afterStep(event domain.Event) State {
	s.Proposal = s.Proposal.Apply(event)
	if !s.Pending() {
		s.Reply, s.Approval = nil, nil
	}
	if s.Mode == FullMode && s.Proposal.Complete() {
		s.Stage = RequestStage
	}
	return s
}
