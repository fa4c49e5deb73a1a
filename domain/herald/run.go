package herald

import (
	"strings"

	"docket/domain"
	"docket/domain/policy"
	"docket/domain/step"
)

// Start opens the run.
type Start Started

func (c Start) decide(s State) ([]domain.Event, error) {
	if s.Mode != "" {
		return nil, domain.Refuse("run-exists", "That run has already started.")
	}
	return []domain.Event{Started(c)}, nil
}

// Propose replaces the run's proposal.
type Propose Proposed

func (c Propose) decide(s State) ([]domain.Event, error) {
	if len(c.Steps) == 0 {
		return nil, domain.Refuse("no-steps", "A proposal needs at least one step.")
	}
	stage := Proposed(c).Stage()
	for _, proposed := range c.Steps {
		if stage == "" || stageOf(proposed) != stage {
			return nil, domain.Refuse("wrong-step", "A proposal holds either commits, or a push and a request with its edits. This does not belong: %s.", proposed)
		}
	}
	if err := s.Accepts(stage); err != nil {
		return nil, err
	}
	return []domain.Event{Proposed(c)}, nil
}

// Accepts refuses unless the run could take a proposal for the stage now.
func (s State) Accepts(stage Stage) error {
	switch {
	case !s.Active():
		return ErrNoRun
	case s.Proposal.Open:
		return errStepRunning
	case s.Mode != FullMode && stage != s.Stage:
		return domain.Refuse("wrong-mode", "This run is in %s mode, which has no %s stage.", s.Mode, stage)
	case stage == RequestStage && s.Stage == CommitStage:
		return domain.Refuse("wrong-stage", "The commit stage comes first. Propose the request once its commits are made. If nothing should be committed, finish as cancelled.")
	}
	return nil
}

// ErrNoRun refuses what needs a run when there is none.
var ErrNoRun = domain.Refuse("no-run", "No Herald run is active.")

var errStepRunning = domain.Refuse("step-running", "An approved step is still running. Wait for its result.")

// Attempt opens a step. It is the only command that can.
type Attempt struct {
	Proposal string
	Index    int
	Process  string
	Terms    policy.Terms
}

func (c Attempt) decide(s State) ([]domain.Event, error) {
	if err := s.current(c.Proposal, c.Process); err != nil {
		return nil, err
	}
	events, err := s.Proposal.Attempt(c.Index)
	if err != nil {
		return nil, err
	}
	var approved []step.Step
	if s.Approval != nil {
		approved = s.Proposal.Steps
	}
	decision := c.Terms.Decide(s.Proposal.Current(), policy.Situation{Approved: approved})
	if decision.Ground == policy.Unallowed {
		return nil, domain.Refuse("not-approved", "The user has not approved %s. End your turn and wait for their reply.", c.Proposal)
	} else if err := decision.Refusal(); err != nil {
		return nil, err
	}
	return events, nil
}

// Approvable refuses steps that no approval could let run, so that nobody is asked in vain.
func Approvable(steps []step.Step, terms policy.Terms) error {
	for _, s := range steps {
		if err := terms.Decide(s, policy.Situation{Approved: steps}).Refusal(); err != nil {
			return err
		}
	}
	return nil
}

func (s State) current(proposal, process string) error {
	switch {
	case !s.Active() || process != s.Process:
		return ErrNoRun
	case s.Proposal.ID == "":
		return domain.Refuse("stale-proposal", "This run has no proposal yet. Make one first.")
	case proposal != s.Proposal.ID:
		return domain.Refuse("stale-proposal", "%q is not the current proposal, which is %s.", proposal, s.Proposal.ID)
	}
	return nil
}

// Record adds the progress or the result of the open attempt. The run ends by
// itself with its last step, and with a push or request that went wrong by itself.
type Record struct{ Event domain.Event }

func (c Record) decide(s State) ([]domain.Event, error) {
	events, err := s.Proposal.Record(c.Event)
	finished, ok := c.Event.(step.Finished)
	if err != nil || !ok {
		return events, err
	}
	switch after := s.Proposal.Apply(finished); {
	case after.Complete() && (s.Mode == CommitMode || s.Stage == RequestStage):
		events = append(events, Ended{Outcome: Completed})
	case after.Stopped() && s.Stage == RequestStage && !finished.Settled && !finished.Stopped:
		reason, _, _ := strings.Cut(finished.Detail, "\n")
		events = append(events, Ended{Outcome: Failed, Summary: reason})
	}
	return events, nil
}

// End closes the run, unless it is closed already.
type End Ended

func (c End) decide(s State) ([]domain.Event, error) {
	if !s.Active() {
		return nil, nil
	} else if s.Proposal.Open {
		return nil, errStepRunning
	}
	return []domain.Event{Ended(c)}, nil
}

// Finish is End as the model asks for it.
type Finish Ended

func (c Finish) decide(s State) ([]domain.Event, error) {
	switch {
	case c.Outcome != Completed && c.Outcome != Failed && c.Outcome != Cancelled:
		return nil, domain.Refuse("bad-status", "The status must be completed, failed or cancelled.")
	case s.Pending() && !s.Answered:
		return nil, domain.Refuse("awaiting-reply", "The proposal awaits the user's reply. End your turn instead.")
	case s.Active() && c.Outcome == Completed && len(s.Proposal.Remaining()) > 0:
		return nil, domain.Refuse("steps-remain", "The run is not complete, because %s of the proposal did not run. Finish as cancelled or failed.",
			domain.Count(len(s.Proposal.Remaining()), "step"))
	case s.Active() && c.Outcome == Completed && s.Proposal.Complete():
		return nil, domain.Refuse("steps-remain", "The commits are made, but a full run also has a request. Propose it, or finish as cancelled if the user wants none.")
	}
	return End(c).decide(s)
}
