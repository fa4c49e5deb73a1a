package projections

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/notice"
	"docket/domain/prflow"
	"docket/domain/watch"
)

// Standing says in one inert line where the stream stood at that time, or is
// empty if there is nothing to say.
func (f *Folded) Standing(at time.Time) string {
	if f.Incomplete {
		return "not all of its events are here"
	}
	var text string
	switch s := f.State.(type) {
	case herald.State:
		text = runStanding(s)
	case guard.State:
		text = fmt.Sprintf("%s: %s", s.Stage, s.Subject.Brief())
		if s.Restored != "" {
			text = "restored snapshot " + s.Restored
		}
	case prflow.State:
		text = flowStanding(s.Flow, at)
	case watch.State:
		text = joined(s.Watches)
	case notice.State:
		if len(s.Unsent) > 0 {
			text = domain.Count(len(s.Unsent), "notice") + " not yet shown"
		}
	}
	return domain.OneLine(cmp.Or(f.Overtaken, text))
}

func runStanding(s herald.State) string {
	switch done := fmt.Sprintf("%d of %s finished", len(s.Proposal.Results), domain.Count(len(s.Proposal.Steps), "step")); {
	case s.Ended != nil:
		return s.Ended.String()
	case s.Approval != nil:
		return s.Proposal.ID + " is approved, " + done
	case s.Pending():
		return s.Proposal.ID + " awaits approval"
	}
	return fmt.Sprintf("planning the %s stage", s.Stage)
}

func flowStanding(f prflow.Flow, at time.Time) string {
	switch reasons := f.Reasons(at); {
	case f.Grant == nil:
		return "no grant"
	case f.Ended != nil:
		return f.Ended.String()
	case len(reasons) > 0:
		return "not merged: " + joined(reasons)
	}
	return "ready to merge"
}

func joined[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, "; ")
}
