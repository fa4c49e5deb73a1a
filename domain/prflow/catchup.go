package prflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

// Trial is what came of merging the target into the head, away from any working tree.
// With no Step and no Problem, there was nothing to merge.
type Trial struct {
	Step *step.CatchUp
	// Problem says why the agent has to do it, such as which files conflict.
	Problem string
	// Remote is the name or the URL by which git reaches the target.
	Remote string
	// Commit is as in Conflicted.
	Commit string
}

func (f Flow) catchUps(o Observe) []step.Step {
	if o.Trial == nil || o.Trial.Step == nil || !f.lags(o.Now) {
		return nil
	}
	return []step.Step{{CatchUp: o.Trial.Step}}
}

// CaughtUp is Docket's latest merge of the target.
type CaughtUp struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Pushed bool   `json:"pushed,omitempty"`
}

// Known is what earlier heads have shown of the CI of a change, so that a head which
// only takes in the target need not wait out the whole of CheckGrace.
type Known struct {
	// Until is when the first head's grace ends, and Checks have reported on any of them.
	Until  time.Time `json:"until"`
	Checks []string  `json:"checks,omitempty"`
}

// Is reports whether a commit is the head, or differs from it only by updates: clean merges of the target, or clean rebases onto it.
func (h Head) Is(commit string) bool { return commit == h.ID || slices.Contains(h.Same, commit) }

// Change returns the commit to which the head adds only updates, or else the head.
func (h Head) Change() string {
	if len(h.Same) == 0 {
		return h.ID
	}
	return h.Same[len(h.Same)-1]
}

// Before returns all the earlier heads with the same change as a new one, given its Pushed.Same.
func (h Head) Before(same []string) []string {
	if slices.Contains(same, h.ID) {
		return slices.Concat(same, h.Same)
	}
	return same
}

// carry takes a head that only adds the target to the last one. The change is as it was reviewed.
func (f *Flow) carry(e Pushed) {
	last := f.Head
	f.Head = Head{ID: e.Head, Since: e.Time, Same: last.Before(e.Same), Criticised: last.Criticised}
	if !last.Retargeted { // Another target may have other checks.
		known := *cmp.Or(last.Known, &Known{Until: last.Since.Add(CheckGrace)})
		known.Checks = sorted(slices.Concat(known.Checks, slices.Collect(maps.Keys(f.Seen.Checks))))
		f.Head.Known = &known
	}
}

// graceEnd is when checks have had their time to report.
func (f Flow) graceEnd() time.Time {
	known := f.Head.Known
	if known != nil && !slices.ContainsFunc(known.Checks, func(name string) bool { return f.Seen.Checks[name] == "" }) {
		return known.Until
	}
	return f.Head.Since.Add(CheckGrace)
}

// takeTrial leaves the merge of the target to the agent, unless Docket can do it or there is nothing to merge.
func (d *decision) takeTrial(o Observe) {
	if !o.mayAct(d.Flow) || !d.lags(o.Now) {
		return
	}
	trial := *cmp.Or(o.Trial, &Trial{Problem: "it was not tried"})
	if trial.Step != nil && !d.mayTry(step.Step{CatchUp: trial.Step}, o.Terms, o.Absent) {
		trial.Problem = "Docket could not push that merge itself"
	}
	if trial.Problem != "" {
		d.emit(Conflicted{Head: d.Head.ID, Remote: trial.Remote, Why: trial.Problem, Commit: trial.Commit})
	}
}

// lags reports whether it is time to take in the target.
func (f Flow) lags(now time.Time) bool {
	switch {
	case f.Head.Conflicted, f.Seen.Queued, len(f.lasting()) > 0, f.Seen.Target != f.Grant.Target, f.updating():
		return false
	case f.Window == nil || f.Seen.Draft:
		return f.Seen.Mergeability == change.Behind && f.stacked()
	case f.Seen.Mergeability == change.Conflicting:
		return min(now.Sub(f.Head.Since), now.Sub(f.Seen.Since)) >= conflictGrace || f.stacked()
	}
	return f.Seen.Mergeability == change.Behind && (f.stacked() || !f.updateWouldGoStale(now))
}

func (f Flow) stacked() bool { return len(f.Grant.Below)+len(f.Restacks) > 0 }

// updating reports whether the forge has yet to show Docket's merge.
func (f Flow) updating() bool {
	return f.Update != nil && f.Update.Pushed && f.Update.From == f.Head.ID
}

// AfterUpdate is when the forge should know whether Docket's merge of the target can
// merge in turn. A whole poll later, a busy target may have moved again.
func (f Flow) AfterUpdate() (at time.Time) {
	if f.Update != nil && f.Update.To == f.Head.ID {
		at = f.Head.Since.Add(5 * time.Second)
	}
	return at
}

// updateWouldGoStale spares CI a run for each move of the target while the request is far from
// merging: a push is to come anyway, or its window is over and it waits for somebody.
func (f Flow) updateWouldGoStale(now time.Time) bool {
	return len(f.Head.Overruled) == 0 && slices.ContainsFunc(f.Reasons(now), func(r Reason) bool {
		awaitsPush := slices.Contains([]string{"check-failed", "unpublished", "users-commits", "rewritten"}, r.Code)
		awaitsWord := isHold(r) || r.Code == "approval-required" || r.Code == "forge-approval"
		return awaitsPush || awaitsWord && !now.Before(f.Window.End)
	})
}

func (f Flow) conflictText(e Conflicted) string {
	remote, target := domain.OneLine(cmp.Or(e.Remote, f.Grant.Remote)), domain.OneLine(f.Seen.Target)
	how := fmt.Sprintf("git fetch %s and git merge %[1]s/%s", remote, target)
	if strings.Contains(remote, ":") { // A URL has no tracking branches.
		how = fmt.Sprintf("git pull --no-rebase %s %s", remote, target)
	}
	if e.Commit != "" {
		how = fmt.Sprintf("git merge %s (that is %s with the request beneath marked as merged, which spares you false conflicts)", e.Commit, target)
	}
	return fmt.Sprintf("The branch %s cannot merge until it has taken in %s, and %s. On that branch run %s, commit any resolution with git, and publish. Do not rebase or force.",
		domain.OneLine(f.Grant.Branch), target, domain.OneLine(e.Why), how)
}

// Pull plans to bring the local branch to the head, or to a merge of the two.
type Pull struct {
	step.Pull
	// Unasked says that it is only a chore.
	Unasked bool
}

func (c Pull) decide(d *decision) error {
	s := step.Step{Pull: &c.Pull}
	if err := d.needRequest(); err != nil {
		return err
	} else if !c.Unasked || d.Chores[d.choreKey(s)] == 0 {
		d.plan(s)
	}
	return nil
}
