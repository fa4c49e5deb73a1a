package prflow

import (
	"reflect"
	"slices"
	"strings"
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
	// Access is that of each of State.Strangers.
	Access map[change.User]change.Access
	// Foreign says that a new head holds commits from somebody else.
	Foreign bool
	// Same is as in Pushed. Details, by the name of a check, and Trial are as Needs asks for them.
	Same    []string
	Details map[string]string
	Trial   *Trial
	Work    Worked
	Terms   policy.Terms
	// Busy says that the agent is at work, so that the gate must wait.
	Busy bool
	// Absent says that no session has the flow open, so that only an unattended one may act.
	Absent bool
	Now    time.Time
}

func (o Observe) decide(d *decision) error {
	if d.Request == nil || d.Sequence.Open {
		return d.needRequest()
	}
	o.Snapshot.Comments, o.Snapshot.Checks = d.editions(o.Snapshot.Comments), d.Head.current(o.Snapshot)
	switch {
	case !d.Live():
	case o.Snapshot.State == change.Merged, o.Snapshot.State == change.Closed:
		d.takeEnd(o)
	case d.Expired(o.Now):
		d.emit(Ended{Why: Expired})
		d.tell("PR flow: "+d.Request.Ref.URL()+" is still open, and its grant has expired a week after its last review window. Docket will not merge it.", false, o.Now)
	case d.Owner != "" || o.owner() != "":
		d.takeStanding(o)
	default:
		d.takeIn(o)
		d.report(o.Details, o.Now)
		d.askGate(o)
	}
	return nil
}

// takeEnd also records what was said since the last read, for which nobody is woken.
func (d *decision) takeEnd(o Observe) {
	if d.Owner == "" && o.owner() == "" {
		before := d.State
		d.takeComments(o)
		d.takeSuperseded(o)
		d.takeReviews(o, before)
	}
	d.emit(Ended{Why: Ending(o.Snapshot.State), Commit: o.Snapshot.MergeCommit, Time: o.Snapshot.Ended})
}

// owner returns the request's author, if that is somebody else.
func (o Observe) owner() string { return OwnerOf(o.Snapshot.Request, o.Self) }

// OwnerOf returns the login of a request's author, or "" if that is self.
func OwnerOf(r change.Request, self change.User) string {
	return either(strings.EqualFold(r.Author.Login, self.Login), "", r.Author.Login)
}

func (d *decision) takeStanding(o Observe) {
	if o.Snapshot.Head != d.Head.ID {
		d.emit(Pushed{Head: o.Snapshot.Head, Time: o.Now, Foreign: o.Foreign, Same: o.Same})
	}
	if seen := d.observed(o); !reflect.DeepEqual(seen, d.Seen) {
		d.emit(seen)
	}
}

func (d *decision) takeIn(o Observe) {
	before := d.State
	d.takeStanding(o)
	o.Work.Rule, o.Work.ApprovalRule = rulesOnMerging(o.Terms)
	if !reflect.DeepEqual(o.Work, d.Work) {
		d.emit(o.Work)
	}
	d.takeComments(o)
	d.takeReviews(o, before)
	d.moveWindow(before, o.Now)
	if d.Window != nil && !d.Seen.Draft {
		d.takeFailures(o.Snapshot.Checks)
	}
	d.takeTrial(o)
}

// rulesOnMerging returns the rule that keeps Docket from merging by itself, or
// else the one that does so without an approval.
func rulesOnMerging(terms policy.Terms) (always, unapproved string) {
	if rules := terms.Against(step.Step{Merge: &step.Merge{Approver: "anyone"}}); len(rules) > 0 {
		return domain.Some(rules, 1), ""
	} else if rules := terms.Against(step.Step{Merge: &step.Merge{}}); len(rules) > 0 {
		return "", rules[0].Source
	}
	return "", ""
}

func (f Flow) observed(o Observe) Observed {
	s := o.Snapshot
	seen := Observed{
		Draft: s.Draft, Target: s.TargetBranch, Mergeability: s.Mergeability, Since: o.Now, Blocker: s.Blocker, Queued: s.Queued,
		Required: sorted(s.RequiredChecks), Hidden: s.HiddenChecks, NeedsApproval: s.NeedsApproval,
		Labels: sorted(s.Labels), Awaited: sorted(f.awaited(s, o.Self)), Owner: o.owner(),
	}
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
		if check.Manual {
			seen.Manual = sorted(append(seen.Manual, check.Name))
		}
	}
	return seen
}

// sorted returns each name once, and nil for none, as the log would.
func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// moveWindow follows changes of the draft mark, not the mark itself: a request
// that never was a draft is not ready until somebody says so.
func (d *decision) moveWindow(before State, now time.Time) {
	switch {
	case before.Seen.Draft && !d.Seen.Draft && d.Window == nil:
		d.ready("forge", now)
	case d.Window == nil:
	case !before.Seen.Draft && d.Seen.Draft:
		d.emit(Redrafted{})
	case !d.Head.Is(before.Head.ID):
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
		return e.Role.Heard() && e.Verdict == change.ChangesRequested
	}
	return false
}

func (d *decision) takeFailures(checks []change.Check) {
	for _, check := range checks {
		if check.State == change.Failed && !slices.Contains(d.Head.Failed, check.Name) {
			check.Summary = clip(check.Summary)
			d.emit(CheckFailed{Check: check, Head: d.Head.ID})
		}
	}
}
