package prflow

import (
	"reflect"
	"strings"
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
	switch {
	case s.Commit != nil:
		return s.Commit.Branch == g.Branch
	case s.Push != nil:
		return s.Push.Branch == g.Branch && s.Push.Remote == g.Remote && reflect.DeepEqual(s.Push.URLs, g.URLs)
	}
	return s.Request.Source == g.Branch && s.Request.Repo.Key() == g.Repo.Key()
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
type Record struct{ Event domain.Event }

func (c Record) decide(d *decision) error {
	events, err := d.Sequence.Record(c.Event)
	d.emit(events...)
	return err
}

// Update opens an attempt to replace the title and the description, each
// unless it is empty.
type Update struct{ Title, Description string }

func (c Update) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	title := strings.TrimSpace(c.Title)
	if strings.ContainsAny(title, "\r\n") {
		return domain.Refuse("bad-title", "A request needs a title of one line. Write one.")
	}
	if title != "" || strings.TrimSpace(c.Description) != "" {
		d.emit(Attempted{Act: Updating, Request: d.Request.Ref, Title: title, Text: c.Description})
	}
	return nil
}

// Ready says that the change is done. For a draft it opens an attempt.
type Ready struct{ Now time.Time }

func (c Ready) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	if d.Seen.Draft {
		d.emit(Attempted{Act: Readying, Request: d.Request.Ref})
	} else {
		d.ready("agent", c.Now)
	}
	return nil
}

func (d *decision) ready(by string, now time.Time) {
	if d.Window == nil {
		d.emit(Readied{By: by, Time: now})
		d.startWindow("ready", now)
	}
}

func (d *decision) startWindow(cause string, now time.Time) {
	d.emit(WindowStarted{Start: now, End: now.Add(d.Settings.Window()), Cause: cause})
}

// Answer opens an attempt to answer a comment.
type Answer struct{ Comment, Reply string }

func (c Answer) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	comment, known := d.Comment(strings.TrimSpace(c.Comment))
	switch {
	case !known || comment.Role == Outsider:
		return domain.Refuse("no-such-point", "There is no comment %q. The action status lists those that await an answer.", c.Comment)
	case !comment.Open:
		return domain.Refuse("point-settled", "Comment %s is settled and needs no more answer. The action status lists those that do.", comment.ID)
	case strings.TrimSpace(c.Reply) == "":
		return domain.Refuse("no-reply", "An answer needs a reply. Say what you changed, or why you changed nothing.")
	}
	d.emit(Attempted{Act: Answering, Request: d.Request.Ref, Comment: comment.ID, Text: strings.TrimSpace(c.Reply)})
	return nil
}

// Finish records what the forge replied to the open attempt. An attempt that
// got no reply stays open, and Observe settles it.
type Finish struct {
	Finished
	// Commit is the commit that a merge made, if the forge named it.
	Commit string
	Now    time.Time
}

func (c Finish) decide(d *decision) error {
	if d.Attempt == nil {
		return domain.Refuse("no-attempt", "There is no attempt that awaits a result.")
	}
	attempt := *d.Attempt
	c.Act = attempt.Act
	d.emit(c.Finished)
	if c.Outcome != step.Done || !d.Live() {
		return nil
	}
	switch {
	case c.Act == Readying:
		d.ready("agent", c.Now)
	case c.Act == Answering:
		d.answered(attempt.Comment)
	case c.Act == Merging && !c.Queued:
		d.emit(Ended{Why: Merged, Commit: c.Commit})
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
	if s.Live() && (s.Attempt != nil || s.Sequence.Open) {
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
