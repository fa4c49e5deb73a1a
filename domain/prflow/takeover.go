package prflow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/domain/step"
)

// TakenOver moves a flow and its grant to another session, in any agent.
type TakenOver struct {
	Session string `json:"session" log:"name"`
	From    string `json:"from" log:"name"`
	// By is "dialog" or "flag".
	By string `json:"by" log:"name"`
}

// Type implements domain.Event.
func (TakenOver) Type() string { return "prflow.taken_over" }

func (e TakenOver) String() string { return "taken over by " + e.By + " from the session " + e.From }

// TakeOver is for a flow whose session is closed. What that session's agent was
// told and has not dealt with, the new one is told again.
type TakeOver struct {
	TakenOver
	Now time.Time
}

func (c TakeOver) decide(d *decision) error {
	if err := d.NeedGrant(); err != nil {
		return err
	}
	d.emit(c.TakenOver)
	if open := d.OpenComments(); len(open) > 0 {
		d.tell("PR flow: this session has taken over "+d.Request.Ref.URL()+", on which comments await an answer. "+dataWarning+"\n\n"+
			list(open, "\n\n", Comment.String)+either(d.mayWake(), "\n\n"+instructions, ""), d.mayWake(), c.Now)
	}
	return nil
}

// takeOver forgets what the other session was told, or was yet to be, so that
// the next read reports what still holds.
func (s *State) takeOver(e TakenOver) {
	s.Session, s.Earlier = e.Session, append(slices.Clip(s.Earlier), e.From)
	s.Reports, s.HandedOver, s.Head.Failed, s.Head.Conflicted = nil, nil, nil, false
}

// agentsWork lists the feedback that the agent has yet to deal with.
func (f Flow) agentsWork(now time.Time) []Reason {
	return slices.DeleteFunc(f.Reasons(now), func(r Reason) bool {
		return !slices.Contains([]string{"unanswered", "check-failed", "conflict"}, r.Code)
	})
}

// AwaitsFix reports whether the agent has been given work on the head, and may yet have to push for it.
func (f Flow) AwaitsFix(now time.Time) bool {
	promised := func(p Comment) bool { return p.Outcome == step.Fixed && p.Head == f.Head.ID }
	return f.Live() && f.Head.Criticised && (len(f.agentsWork(now)) > 0 || slices.ContainsFunc(f.Comments, promised))
}

// NeedsSession reports whether the flow can go no further until a session has it open.
func (f Flow) NeedsSession(now time.Time) bool {
	all := f.Reasons(now)
	if f.Settings.Unattended {
		return slices.ContainsFunc(all, func(r Reason) bool { return r.WaitsFor == Agent && r.Code != "behind" })
	}
	return len(all) == 0 || waitsFor(all, Agent) || f.awaitsRetarget(f.Seen.Target)
}

// Allows says in a line what the grant allows now.
func (f Flow) Allows() string {
	g := *f.Grant
	if f.Owner != "" {
		return fmt.Sprintf("%s: commit and push to %s, for %s's request.", g.Branch, strings.Join(g.URLs, " and "), f.Owner)
	}
	return fmt.Sprintf("%s: commit, push to %s, work on its request%s (%s).", g.Branch, strings.Join(g.URLs, " and "),
		either(f.Settings.AutoMerge, " and merge it into "+g.Destination(), ", but not merge it"), f.Settings)
}
