package prflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/step"
)

// A chore is a step that Docket takes of its own accord, as soon as it is due. Chores
// follow from the state, so one that a crash has cut off is simply due again.

// choreTries is how often a chore is tried in vain.
const choreTries = 3

// nextChore returns the one that is due, if any is.
func (f Flow) nextChore(o Observe) (step.Step, bool) {
	if !o.mayAct(f) {
		return step.Step{}, false
	}
	due := slices.Concat(f.reruns(o.Snapshot.Checks), f.resolutions(o.Snapshot), f.reviewRequests(o), f.catchUps(o))
	if i := slices.IndexFunc(due, func(s step.Step) bool { return f.mayTry(s, o.Terms, o.Absent) }); i >= 0 {
		return due[i], true
	}
	return step.Step{}, false
}

func (o Observe) mayAct(f Flow) bool { return !o.Busy && (!o.Absent || f.Settings.Unattended) }

// mayTry lets a rule that asks about a chore ask once, and only where somebody can answer.
func (f Flow) mayTry(s step.Step, terms policy.Terms, absent bool) bool {
	tries := f.Chores[f.choreKey(s)]
	switch terms.Decide(s, policy.Situation{Grant: f.ownAllowance()}).Verdict {
	case policy.Allow:
		return tries < choreTries
	case policy.Ask:
		return tries == 0 && !absent
	default:
		return false
	}
}

// choreKey is the same for each try of one chore, and empty for other steps.
func (f Flow) choreKey(s step.Step) string {
	switch {
	case s.AskReview != nil:
		return f.askKey(s.AskReview.Reviewers[0])
	case s.Resolve != nil:
		return "resolve " + s.Resolve.Comment.ID
	case s.Rerun != nil:
		return strings.Join([]string{"rerun", s.Rerun.Head, s.Rerun.Checks[0].Run, s.Rerun.Checks[0].Job}, " ")
	case s.CatchUp != nil:
		return "catch up " + s.CatchUp.Head
	case s.Pull != nil:
		return "pull " + s.Pull.To
	case s.Delete != nil, s.Return != nil:
		return string(s.Kind())
	}
	return ""
}

func (f *Flow) countTries(s step.Step, tries int) {
	if key := f.choreKey(s); key != "" {
		chores := map[string]int{}
		maps.Copy(chores, f.Chores)
		chores[key] = min(chores[key]+tries, choreTries)
		f.Chores = chores
	}
}

// applyChore comes before the sequence has taken the event in.
func (f *Flow) applyChore(event domain.Event) {
	switch e := event.(type) {
	case Planned:
		for _, s := range e.Steps {
			f.countTries(s, 1)
			f.planChore(s)
		}
	case step.Finished:
		if f.Sequence.Pending() {
			f.finishChore(f.Sequence.Current(), e)
		}
	case RerunWanted:
		f.Head.Wanted = append(slices.Clip(f.Head.Wanted), e.Run)
	case BranchKept:
		f.Tidied = true
	}
}

// planChore notes what counts even if its step seems to fail, since a part of it may have taken effect.
func (f *Flow) planChore(s step.Step) {
	if s.AskReview != nil {
		f.Asked = slices.Concat(f.Asked, s.AskReview.Reviewers)
	} else if s.CatchUp != nil {
		f.Update = &CaughtUp{From: s.CatchUp.Head, To: s.CatchUp.Commit}
	} else if s.Pull != nil && s.Pull.Merges {
		f.Commits = append(slices.Clip(f.Commits), s.Pull.To)
	}
}

func (f *Flow) finishChore(s step.Step, e step.Finished) {
	if e.Outcome != step.Failed || e.Refused {
		f.countTries(s, choreTries)
	}
	switch done := e.Outcome == step.Done; {
	case s.Return != nil:
		f.Tidied = done || !e.Settled && !e.Stopped
	case !done:
	case s.Rerun != nil:
		f.Head.retried(*s.Rerun)
	case s.Resolve != nil:
		f.resolved(s.Resolve.Comment.ID)
	case s.CatchUp != nil:
		f.Update = &CaughtUp{From: s.CatchUp.Head, To: s.CatchUp.Commit, Pushed: true}
	}
}

// giveUp tells of a chore that has failed for the last time. The other kinds are reported where they are planned.
func (d *decision) giveUp(s step.Step, result step.Finished, now time.Time) {
	if (s.AskReview != nil || s.Resolve != nil || s.Rerun != nil && d.Head.wants(s.Rerun.Checks[0].Run)) && d.Chores[d.choreKey(s)] >= choreTries {
		d.tell(fmt.Sprintf("PR flow: Docket could not %s. %s\n%s", s, dataWarning, domain.Fence(result.Detail)), s.Rerun != nil && d.mayWake(), now)
	}
}

// IsChore reports whether the latest plan was one, after which there may be more to do at once.
func (f Flow) IsChore() bool {
	return len(f.Sequence.Steps) > 0 && f.choreKey(f.Sequence.Steps[0]) != ""
}

// Needs is what the feature must find out before a read can be decided on.
type Needs struct {
	// Failures are the checks that are about to be reported, for Observe.Details.
	Failures []change.Check
	// Trial says that the target must be merged on trial, for Observe.Trial.
	Trial bool
}

// Needs tries the read out.
func (o Observe) Needs(s State) (needs Needs) {
	d := &decision{State: s}
	_ = o.decide(d) // The real decision refuses as well.
	for _, event := range d.events {
		switch e := event.(type) {
		case CheckFailed:
			needs.Failures = append(needs.Failures, e.Check)
		case Conflicted:
			needs.Trial = true
		}
	}
	return needs
}
