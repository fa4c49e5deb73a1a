package prflow

import (
	"reflect"
	"time"

	"docket/domain"
	"docket/domain/step"
)

// Switch turns the flow on or off. Off ends the grant.
type Switch struct{ On bool }

func (c Switch) decide(d *decision) error {
	if d.Switch == nil || d.Switch.On != c.On || d.Declined != nil {
		d.emit(Switched(c))
	}
	if !c.On && d.Live() {
		d.emit(Ended{Why: SwitchedOff})
	}
	return nil
}

// Decline records that the grant was not given.
type Decline struct{ Why string }

func (c Decline) decide(d *decision) error {
	if d.Declined == nil && !d.Live() {
		d.emit(Declined(c))
	}
	return nil
}

// Begin starts a flow under its grant.
type Begin struct {
	Granted
	// Default is the name of the repository's default branch.
	Default string
}

func (c Begin) decide(d *decision) error {
	switch {
	case d.Live():
		return domain.Refuse("flow-running", "This session's PR flow is already at work on %s.", domain.OneLine(d.Grant.Branch))
	case d.Declined != nil || d.Switch != nil && !d.Switch.On:
		return d.NeedGrant()
	case c.Branch == c.Default || c.Branch == c.Target:
		return domain.Refuse("default-branch", "The PR flow never works on %s itself. Switch to another branch.", domain.OneLine(c.Branch))
	}
	d.emit(c.Granted)
	return nil
}

// Configure changes a live flow's settings. A window that is running keeps its
// end, and merging is never allowed beyond the grant.
type Configure struct{ Settings Settings }

func (c Configure) decide(d *decision) error {
	c.Settings.AutoMerge = c.Settings.AutoMerge && d.Settings.AutoMerge
	if d.Live() && !reflect.DeepEqual(c.Settings, d.Settings) {
		d.emit(Configured(c))
	}
	return nil
}

// Plan lines up steps, all of which the grant must cover.
type Plan Planned

func (c Plan) decide(d *decision) error {
	if err := d.needIdle(); err != nil {
		return err
	}
	for _, s := range c.Steps {
		if !d.Grant.covers(s) {
			return domain.Refuse("not-granted", "The grant does not cover this step: %s. It is for %s on %s alone.",
				s, domain.OneLine(d.Grant.Branch), d.Grant.Repo)
		}
	}
	d.emit(Planned(c))
	return nil
}

func (g Granted) covers(s step.Step) bool {
	switch s.Kind() {
	case step.KindCommit:
		return s.Commit.Branch == g.Branch
	case step.KindPush:
		return s.Push.Branch == g.Branch && s.Push.Remote == g.Remote && reflect.DeepEqual(s.Push.URLs, g.URLs)
	case step.KindRequest:
		return s.Request.Source == g.Branch && s.Request.Repo.Key() == g.Repo.Key()
	case step.KindUpdate, step.KindReady, step.KindAnswer, step.KindMerge, step.KindDequeue:
		// Only their own commands and the gate plan these.
	}
	return false
}

// Step opens the attempt of the plan's next step.
type Step struct{}

func (Step) decide(d *decision) error {
	if err := d.needIdle(); err != nil {
		return err
	}
	events, err := d.Sequence.Attempt(d.Sequence.Next().Index)
	d.emit(events...)
	return err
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
