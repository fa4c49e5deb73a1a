package prflow

import (
	"reflect"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/step"
)

// Observe takes in a fresh read of the request, made while no attempt was open.
// It records and reports what is new, and asks the gate. No other command plans
// a merge.
type Observe struct {
	Snapshot change.Snapshot
	// Self is the account that Docket acts as.
	Self change.User
	// Writers says which of State.Strangers have write access.
	Writers map[change.User]bool
	// Foreign says that a new head holds commits from somebody else.
	Foreign bool
	Work    Worked
	Terms   policy.Terms
	// Busy says that the agent is at work, so that the gate must wait.
	Busy bool
	Now  time.Time
}

func (o Observe) decide(d *decision) error {
	if d.Request == nil || d.Sequence.Open {
		return d.needRequest()
	}
	o.Snapshot.Comments = d.editions(o.Snapshot.Comments)
	switch {
	case !d.Live():
	case o.Snapshot.State == change.Merged:
		d.emit(Ended{Why: Merged, Commit: o.Snapshot.MergeCommit})
	case o.Snapshot.State == change.Closed:
		d.emit(Ended{Why: Closed})
	default:
		d.takeIn(o)
		d.report(o.Now)
		d.askGate(o)
	}
	return nil
}

func (d *decision) takeIn(o Observe) {
	before := d.State
	if o.Snapshot.Head != d.Head.ID {
		d.emit(Pushed{Head: o.Snapshot.Head, Time: o.Now, Foreign: o.Foreign})
	}
	if seen := d.observed(o.Snapshot, o.Now); !reflect.DeepEqual(seen, d.Seen) {
		d.emit(seen)
	}
	o.Work.Rule = d.ruleAgainstMerging(o.Terms)
	if o.Work.Unpublished != d.Work.Unpublished || o.Work.Rule != d.Work.Rule || !slices.Equal(o.Work.Entangled, d.Work.Entangled) {
		d.emit(o.Work)
	}
	d.takeComments(o)
	d.takeReviews(o, before)
	d.moveWindow(before, o.Now)
	if d.Window != nil && !d.Seen.Draft {
		d.takeFailures(o.Snapshot.Checks, o.Now)
	}
}

func (f Flow) ruleAgainstMerging(terms policy.Terms) string {
	decision := terms.Decide(step.Step{Merge: &step.Merge{Subject: f.subject()}}, policy.Situation{Grant: f.Allowance()})
	if decision.Verdict == policy.Allow {
		return ""
	}
	return domain.Some(decision.Rules, 1)
}

func (f Flow) observed(s change.Snapshot, now time.Time) Observed {
	seen := Observed{Draft: s.Draft, Target: s.TargetBranch, Mergeability: s.Mergeability, Since: now, Blocker: s.Blocker, Queued: s.Queued}
	if s.Mergeability == f.Seen.Mergeability {
		seen.Since = f.Seen.Since
	}
	if len(s.Checks) > 0 {
		seen.Checks = map[string]change.CheckState{}
	}
	for _, check := range s.Checks {
		if known := seen.Checks[check.Name]; known == "" || known == change.Passed || check.State == change.Failed {
			seen.Checks[check.Name] = check.State
		}
	}
	return seen
}

// moveWindow follows changes of the draft mark, not the mark itself: a request
// that never was a draft is not ready until somebody says so.
func (d *decision) moveWindow(before State, now time.Time) {
	switch {
	case before.Seen.Draft && !d.Seen.Draft && d.Window == nil:
		d.ready("forge", now)
	case d.Window == nil:
	case !before.Seen.Draft && d.Seen.Draft:
		d.emit(Redrafted{})
	case d.Head.ID != before.Head.ID:
		d.startWindow("push", now)
	case slices.ContainsFunc(d.events, d.isFeedback):
		d.startWindow("review", now)
	}
}

func (d *decision) isFeedback(event domain.Event) bool {
	switch e := event.(type) {
	case Commented:
		comment, _ := d.Comment(e.ID)
		return comment.Open
	case Reviewed:
		return e.Role != Outsider && e.Verdict == change.ChangesRequested
	}
	return false
}

func (d *decision) takeFailures(checks []change.Check, now time.Time) {
	for _, check := range checks {
		if check.State == change.Failed && !slices.Contains(d.Head.Failed, check.Name) {
			check.Summary = clip(check.Summary)
			d.emit(CheckFailed{Check: check, Head: d.Head.ID})
		}
	}
	outdated := d.Seen.Mergeability == change.Conflicting || d.Seen.Mergeability == change.Behind
	if outdated && !d.Head.Conflicted && min(now.Sub(d.Head.Since), now.Sub(d.Seen.Since)) >= conflictGrace {
		d.emit(Conflicted{Head: d.Head.ID})
	}
}
