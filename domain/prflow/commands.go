package prflow

import (
	"reflect"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/policy"
	"docket/domain/step"
)

// Switch turns the flow on or off for a session.
type Switch struct{ On bool }

func (c Switch) decide(d *decision) error {
	if d.Switch == nil || d.Switch.On != c.On || d.Declined != nil {
		d.emit(Switched(c))
	}
	return nil
}

// End ends a flow and its grant, as the user has switched it off.
type End struct{}

func (End) decide(d *decision) error {
	if d.Live() {
		d.emit(Ended{Why: SwitchedOff})
	}
	return nil
}

// LeaveQueue plans to take the request out of a merge queue that Docket has put it in.
type LeaveQueue struct{}

func (LeaveQueue) decide(d *decision) error {
	if d.Enqueued() && d.needIdle() == nil {
		d.plan(step.Step{Dequeue: &step.Dequeue{Subject: d.subject(), Why: "the PR flow is off"}})
	}
	return nil
}

// Enqueued reports whether the request is in a merge queue by Docket's act.
func (f Flow) Enqueued() bool { return f.Seen.Queued && f.Head.lastMerge().Queued }

// Decline records that the grant was not given.
type Decline Declined

func (c Decline) decide(d *decision) error {
	if d.Declined == nil {
		d.emit(Declined(c))
	}
	return nil
}

// Begin starts a flow under its grant.
type Begin struct {
	Granted
	// Default is the name of the repository's default branch.
	Default string
	// Includes lists the files whose earlier edits the user lets it publish.
	Includes []domain.Path
	// Held is the hold that was waiting for the flow, if any.
	Held *Held
	// Left is what the agent has left out of the flow beneath, as in the event.
	Left map[string]string
}

func (c Begin) decide(d *decision) error {
	switch {
	case d.Live():
		return domain.Refuse("flow-running", "A PR flow is already at work on %s.", domain.OneLine(d.Grant.Branch))
	case c.Branch == c.Default || c.Branch == c.Target:
		return domain.Refuse("default-branch", "The PR flow never works on %s itself. Switch to another branch.", domain.OneLine(c.Branch))
	}
	d.emit(c.Granted)
	if c.Held != nil {
		d.emit(*c.Held)
	}
	if len(c.Left) > 0 {
		d.emit(Left{Files: c.Left})
	}
	return nil
}

// Configure changes a live flow's settings. A window that is running keeps its
// end, and merging is never allowed beyond the grant.
type Configure struct{ Settings Settings }

func (c Configure) decide(d *decision) error {
	c.Settings.AutoMerge = c.Settings.AutoMerge && d.Settings.AutoMerge
	c.Settings.Unattended = c.Settings.Unattended && d.Settings.Unattended
	c.Settings.RequireApproval = c.Settings.RequireApproval || d.Settings.RequireApproval
	if d.Live() && !reflect.DeepEqual(c.Settings, d.Settings) {
		d.emit(Configured(c))
	}
	return nil
}

// Plan lines up steps, none of which the policy may block.
type Plan struct {
	Planned
	Terms policy.Terms
}

func (c Plan) decide(d *decision) error {
	if err := d.needIdle(); err != nil {
		return err
	}
	for _, s := range c.Steps {
		if s.Commit == nil && s.Push == nil && s.Request == nil {
			return domain.Refuse("not-granted", "Only its own command or the gate plans this step: %s.", s)
		} else if decision := c.Terms.Decide(s, policy.Situation{Grant: d.Allowance()}); decision.Verdict == policy.Block {
			return decision.Refusal()
		}
	}
	d.emit(c.Planned)
	return nil
}

// Allowance returns the grant as the policy weighs it, or nil unless the flow is live.
func (f Flow) Allowance() *policy.Grant {
	if !f.Live() {
		return nil
	}
	g := f.Grant
	grant := &policy.Grant{
		Top: g.Top, Branch: g.Branch, URLs: g.URLs, Target: g.Target, Sources: slices.Concat(g.Sources, g.URLs),
		Request: g.Repo.Ref(0), MayMerge: f.Settings.AutoMerge, PushOnly: f.Owner != "", Absorbing: f.Head.Absorbing,
	}
	if f.Request != nil {
		grant.Request = f.Request.Ref
	}
	return grant
}

// Step opens the attempt of the plan's next step, if the policy allows it. It
// returns a *policy.Question if that takes the user's own word.
type Step struct {
	Terms policy.Terms
	// Herald says that a Herald run is in progress.
	Herald bool
	// Absent says that no session has the flow open.
	Absent bool
	// Answered is the step, if any, that the user has just allowed.
	Answered []step.Step
}

func (c Step) decide(d *decision) error {
	if err := d.needIdle(); err != nil && !d.CleanUpDue() {
		return err
	}
	events, err := d.Sequence.Attempt(d.Sequence.Next().Index)
	if err != nil {
		return err
	}
	next := d.Sequence.Current()
	if c.Absent && !d.Settings.Unattended && next.Dequeue == nil {
		return domain.Refuse("not-granted", "The grant is not for unattended work, so this step waits for a session: %s.", next)
	}
	if next.Merge != nil && next.Merge.Ordered {
		c.Answered = []step.Step{next}
	} else if next.Merge != nil && d.Held != nil {
		return domain.Refuse("held", "It was put on hold just before the merge.")
	}
	d.emit(events...)
	return c.Terms.Decide(next, policy.Situation{Grant: d.ownAllowance(), Herald: c.Herald, Approved: c.Answered}).Refusal()
}

// Record takes a step's step.Built or step.Finished, even after the flow's end.
type Record struct {
	Event domain.Event
	Now   time.Time
}

func (c Record) decide(d *decision) error {
	events, err := d.Sequence.Record(c.Event)
	if err != nil {
		return err
	}
	attempted := d.Sequence.Current()
	d.emit(events...)
	if result, finished := c.Event.(step.Finished); finished && d.Live() {
		d.followUp(attempted, result, c.Now)
	}
	return nil
}

// NeedGrant refuses unless the flow is live.
func (s State) NeedGrant() error {
	switch {
	case s.Live():
		return nil
	case s.Declined != nil:
		return domain.Refuse("no-grant", "The PR flow was not granted: %s. Leave the changes uncommitted.", s.Declined.Why)
	}
	return domain.Refuse("no-grant", "No PR flow is running. While it is switched on, one starts with the next change to a file.")
}

func (s State) needIdle() error {
	if s.Live() && s.Sequence.Open {
		return domain.Refuse("attempt-open", "An earlier attempt has no result yet. Try again once the forge can be read.")
	}
	return s.NeedGrant()
}

func (s State) needRequest() error {
	if s.Live() && s.Request == nil {
		return domain.Refuse("no-request", "There is no %s yet. Use the action publish first.", s.Grant.Repo.Kind.Noun())
	}
	return s.needIdle()
}
