package answer

import (
	"fmt"
	"slices"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/lineage"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections"
)

// Proposal is steps that Herald proposed or a PR flow planned, and their fate.
type Proposal struct {
	step.Sequence
	// Left lists the first of the LeftCount paths that stay uncommitted.
	Left      []domain.Path `json:"left,omitempty"`
	LeftCount int           `json:"leftCount,omitempty"`
	// TellsLeft says that an empty Left means that nothing stays.
	TellsLeft bool `json:"-"`
	// Reason says why Docket made the proposal, if the model did not.
	Reason string `json:"reason,omitempty"`
	// Untried says why its hooks were not tried before it was made.
	Untried string `json:"untried,omitempty"`
	// Earlier is what remained of the proposal that it replaced.
	Earlier []step.Step `json:"-"`
	// Allowed says that an approval or a grant covers it.
	Allowed bool `json:"allowed"`
	// Standing says in one inert line who allowed it, or why nobody has.
	Standing string `json:"standing"`

	approval *Approval
	// events are its own, after its grant if it has one.
	events []projections.Entry
}

// Proposed returns a proposal of Herald's as it is before any answer.
func Proposed(e herald.Proposed, earlier []step.Step) *Proposal {
	return &Proposal{
		Sequence: step.Sequence{ID: e.ID, Steps: e.Steps}, Left: e.Left, LeftCount: e.LeftCount,
		TellsLeft: len(step.CommitsOf(e.Steps)) > 0,
		Reason:    e.Reason, Untried: e.Untried, Earlier: earlier, Standing: "Waiting for the user's answer.",
	}
}

// proposalsOf returns the proposals of an episode, in order.
func proposalsOf(episode []projections.Entry) (proposals []*Proposal) {
	var grant []projections.Entry
	current := &Proposal{}
	for _, entry := range episode {
		switch e := entry.Event().(type) {
		case prflow.Granted:
			grant = []projections.Entry{entry}
		case prflow.Planned:
			current = &Proposal{Sequence: step.Sequence{ID: e.Proposal, Steps: e.Steps}, Allowed: true, Standing: granted(grant), events: slices.Clone(grant)}
			for _, given := range grant {
				current.approval = approvalBy(given)
			}
			proposals = append(proposals, current)
		case herald.Proposed:
			current.lapse("Not approved: " + e.ID + " replaced it.")
			current = Proposed(e, current.Remaining())
			proposals = append(proposals, current)
		case herald.Ended:
			current.lapse(fmt.Sprintf("Not approved: the run ended as %s.", e.Outcome))
		}
		if entry.Proposal() == current.ID && current.ID != "" {
			current.apply(entry)
		}
	}
	return proposals
}

func (p *Proposal) lapse(why string) {
	if !p.Allowed {
		p.Standing = domain.OneLine(why)
	}
}

func (p *Proposal) apply(entry projections.Entry) {
	p.Sequence, p.events = p.Apply(entry.Event()), append(p.events, entry)
	switch e := entry.Event().(type) {
	case herald.Approved:
		p.approval = approvalBy(entry)
		p.Allowed, p.Standing = true, domain.OneLine(fmt.Sprintf("%s approved it with %s%s.", subject(entry), domain.Quote(e.Words), judged(e.Judge)))
	case herald.Replied:
		if e.Withdraws && len(p.Results) > 0 {
			p.Standing += domain.OneLine(fmt.Sprintf(" After %s they withdrew that with %s.", domain.Count(len(p.Results), "step"), domain.Quote(e.Text)))
		} else if e.Withdraws {
			p.Allowed, p.Standing = false, domain.OneLine(fmt.Sprintf("%s withdrew their approval with %s.", subject(entry), domain.Quote(e.Text)))
		}
	}
}

func judged(by herald.Judge) string {
	switch by {
	case herald.ByRule:
		return ", as judged by the rule for a plain yes"
	case herald.ByModel:
		return ", as judged by the model"
	default:
		return " in a dialog"
	}
}

// granted names the grant among the entries.
func granted(entries []projections.Entry) string {
	grant := projections.Last[prflow.Granted](entries)
	if grant == nil {
		return "A PR flow grant covered it."
	}
	how := "in a dialog"
	if grant.By == "flag" {
		how = "with a command-line flag"
	}
	return domain.OneLine(fmt.Sprintf("%s granted a PR flow on %s %s, which covered it.", subject(entries[len(entries)-1]), grant.Branch, how))
}

// outcome says in one inert line what became of the step at index.
func (p *Proposal) outcome(index int) string {
	switch {
	case index < len(p.Results):
		return domain.OneLine(p.Results[index].String())
	case index == len(p.Results) && p.Open:
		return "attempted, with no result yet"
	}
	return "not attempted"
}

// made returns the index of the step that built the commit, or -1.
func (p *Proposal) made(commit string) int {
	for _, entry := range p.events {
		if built, ok := entry.Event().(step.Built); ok && built.Commit == commit {
			return built.Index
		} else if result, ok := entry.Event().(step.Finished); ok && slices.Contains(lineage.IDs(result.Prints), commit) {
			return result.Index
		}
	}
	return -1
}

// done reports whether the step at index took effect.
func (p *Proposal) done(index int) bool {
	return index < len(p.Results) && p.Results[index].Outcome == step.Done
}

// outgoing returns the commits that its push is known to hold, and whether the
// push was made. A push lists only its newest commits.
func (p *Proposal) outgoing() (commits []string, pushed bool) {
	for i, s := range p.Steps {
		if s.Push != nil {
			commits, pushed = append(commits, s.Push.Commit), p.done(i)
			for _, commit := range s.Push.Outgoing {
				commits = append(commits, commit.ID)
			}
		}
	}
	return commits, pushed
}

func (p *Proposal) opened() bool {
	return slices.ContainsFunc(p.Results, func(result step.Finished) bool { return result.Request != nil })
}
