package herald

import (
	"slices"

	"docket/domain"
)

// FromExtension is the source of input that no person typed.
const FromExtension = "extension"

// Hear is input, with what the host knows about how it came.
type Hear struct {
	Text    string
	Source  string
	Process string
	// Attached says that images came with it, which only the model can read.
	Attached bool
	Queued   bool
	HasUI    bool
	// Shown is the proposal that was in the conversation when the input came.
	Shown string
	// LastSaid is the model's latest text since then. A yes may be the answer to that.
	LastSaid string
}

func (c Hear) decide(s State) ([]domain.Event, error) {
	if !s.Pending() || c.Process != s.Process {
		return nil, nil
	}
	human, yes := c.Source != FromExtension, IsPlainYes(c.Text) && !c.Attached
	reply := Replied{
		Proposal: s.Proposal.ID, Text: c.Text, Source: c.Source, Barred: c.bar(s),
		Objects: human && Objects(c.Text, s.Stage),
		// Nobody has read these words yet, and they may mean "stop".
		Withdraws: human && !yes && s.Approval != nil,
	}
	if yes && reply.Barred == "" && !s.contested() && !invitesYes(c.LastSaid) {
		return []domain.Event{reply, Approved{Proposal: s.Proposal.ID, Words: c.Text, Judge: ByRule}}, nil
	}
	return []domain.Event{reply}, nil
}

func (c Hear) bar(s State) string {
	switch {
	case c.Source == Unverified:
		return "only the dialog approves in this agent"
	case c.Source != "interactive" && c.Source != "rpc":
		return "it came from an extension"
	case !c.HasUI:
		return "it came with no user interface"
	case c.Queued:
		return "it was queued while the agent was working"
	case c.Shown != s.Proposal.ID:
		return "the proposal had not been shown"
	}
	return ""
}

// Report is the model's reading of the latest reply. Each reply is read once.
type Report struct {
	Proposal   string
	Assessment Assessment
	Process    string
}

func (c Report) decide(s State) ([]domain.Event, error) {
	if err := s.current(c.Proposal, c.Process); err != nil {
		return nil, err
	}
	switch {
	case !slices.Contains([]Assessment{Approval, Denial, Conditional, Unclear}, c.Assessment):
		return nil, domain.Refuse("bad-assessment", "The assessment must be %s, %s, %s or %s.", Approval, Denial, Conditional, Unclear)
	case !s.Pending():
		return nil, domain.Refuse("proposal-spent", "%s has had its attempts. Anything that remains takes a new proposal.", c.Proposal)
	case s.Reply == nil:
		return nil, domain.Refuse("no-reply", "There is no new reply since the proposal was shown; earlier input does not count. End your turn and wait for one.")
	}
	report := Reported{Proposal: c.Proposal, Words: s.Reply.Text, Assessment: c.Assessment, Barred: s.Reply.Barred}
	if report.Barred == "" && s.Reply.Objects && c.Assessment == Approval {
		report.Barred = "it is a refusal or sets a condition"
	}
	if c.Assessment == Approval && report.Barred == "" {
		return []domain.Event{report, Approved{Proposal: c.Proposal, Words: report.Words, Judge: ByModel}}, nil
	}
	return []domain.Event{report}, nil
}
