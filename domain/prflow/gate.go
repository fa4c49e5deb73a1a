package prflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

const (
	// CheckGrace is how long checks have to report after a push, or after the
	// request became ready. Until then, no checks do not mean no CI.
	CheckGrace = time.Minute
	// MaxRounds is how many fixes the agent pushes before the person takes over.
	MaxRounds = 5
	// Patience is how long the agent or the forge may hold up a request whose
	// window is over before the person is told.
	Patience = 30 * time.Minute

	// forgeGrace is how long a forge may take to work out anew whether a request
	// can merge, as it does whenever the target moves.
	forgeGrace = time.Minute
	// conflictGrace spares the agent the conflict that a forge may report while
	// it is still working a push out.
	conflictGrace = 10 * time.Second
	// maxWakes stops a reviewer and the agent from answering each other forever.
	maxWakes = 25
	// maxTries is how often a merge, or leaving a queue, is tried in vain.
	maxTries = 5
)

// Party is who or what can remove a Reason.
type Party string

// The parties.
const (
	Time   Party = "time"
	Forge  Party = "forge"
	Agent  Party = "agent"
	Person Party = "person"
)

// Reason is one thing that keeps the gate shut.
type Reason struct {
	// Code is stable, for tests and programs.
	Code     string `json:"code" log:"name"`
	WaitsFor Party  `json:"waitsFor"`
	// Text is one inert line.
	Text string `json:"text" log:"text"`
}

func (r Reason) String() string { return r.Text }

type reasons []Reason

func (r *reasons) add(applies bool, code string, party Party, format string, args ...any) {
	if applies {
		*r = append(*r, Reason{Code: code, WaitsFor: party, Text: domain.OneLine(fmt.Sprintf(format, args...))})
	}
}

// Reasons lists all that keeps a live flow from merging, as of its last read.
// With none, the gate is open. A flow that is not live has none.
func (f Flow) Reasons(now time.Time) []Reason {
	switch {
	case !f.Live():
		return nil
	case f.Request == nil:
		return []Reason{{"no-request", Agent, "no " + f.Grant.Repo.Kind.Noun() + " is open yet"}}
	}
	return slices.Concat(f.lasting(), f.workReasons(), f.reviewReasons(now), f.checkReasons(now), f.forgeReasons())
}

// lasting lists what has ended automatic merging for good.
func (f Flow) lasting() (r reasons) {
	r.add(f.Foreign, "foreign-push", Person, "someone else pushed to the branch, so merging is left to you")
	r.add(f.Rounds >= MaxRounds, "rounds", Person, "the agent has pushed %d rounds of fixes, so the rest is left to you", MaxRounds)
	r.add(f.Wakes >= maxWakes, "wakes", Person, "the agent has been called back %d times, so the rest is left to you", maxWakes)
	return r
}

func (f Flow) workReasons() (r reasons) {
	r.add(f.Window == nil || f.Seen.Draft, "draft", Agent, "it has not been marked ready for review")
	r.add(f.Work.Unpublished, "unpublished", Agent, "the working tree has changes or commits that the request lacks")
	r.add(len(f.Work.Entangled) > 0, "entangled", Person, "edits to %s overlap your own, and are left for you to commit",
		SomeOf(f.Work.Entangled))
	r.add(f.Work.Rule != "", "rule", Person, "a rule leaves merging to you: %s", f.Work.Rule)
	r.add(!f.Settings.AutoMerge, "auto-merge-off", Person, "auto-merge is off, so merging is left to you")
	return r
}

func (f Flow) reviewReasons(now time.Time) (r reasons) {
	for _, review := range f.Reviews {
		r.add(review.Verdict == change.ChangesRequested, "changes-requested", Person,
			"%s requested changes, which stands until they approve or it is dismissed", review.Author.Login)
	}
	objected := len(r) > 0
	for _, p := range f.OpenComments() {
		r.add(true, "unanswered", Agent, "comment %s by %s has no answer", p.ID, p.Author.Login)
	}
	if f.Window != nil && now.Before(f.Window.End) {
		r.add(objected || f.approver() == "", "window", Time, "the review window is open until %s", Clock(f.Window.End))
	}
	return r
}

// approver returns a login with write access that has approved this very head.
func (f Flow) approver() string {
	for _, r := range f.Reviews {
		if r.Verdict == change.Approved && r.Role == Writer && r.Commit == f.Head.ID {
			return r.Author.Login
		}
	}
	return ""
}

func (f Flow) checkReasons(now time.Time) (r reasons) {
	if !f.Settings.WaitForChecks {
		return nil
	}
	checks := f.Seen.Checks
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		r.add(checks[name] == change.Failed, "check-failed", Agent, "the check %q failed", name)
		r.add(checks[name] == change.Pending, "check-pending", Forge, "the check %q has not finished", name)
	}
	missing := len(checks) == 0 || f.Head.Quiet || slices.ContainsFunc(f.Head.Expected, func(name string) bool { return checks[name] == "" })
	end := f.Head.Since.Add(CheckGrace)
	r.add(missing && now.Before(end), "check-grace", Time, "checks have until %s to report", Clock(end))
	return r
}

func (f Flow) forgeReasons() (r reasons) {
	target := f.Seen.Target
	r.add(target != f.Grant.Target, "retargeted", Person, "it now targets %s, and the grant is for %s", target, f.Grant.Target)
	if f.Seen.Queued {
		r.add(true, "queued", Forge, "it is waiting in the merge queue")
		r.add(f.Head.Dequeues > 0, "still-queued", Person, "Docket could not take it out of the queue, so stop it on the forge")
		return r
	}
	switch f.Seen.Mergeability {
	case change.Mergeable:
	case change.Conflicting:
		r.add(true, "conflict", Agent, "it conflicts with %s", target)
	case change.Behind:
		r.add(true, "behind", Agent, "it must first take in %s", target)
	case change.Blocked:
		r.add(!f.Seen.Draft, "blocked", Person, "the forge blocks it: %s", cmp.Or(f.Seen.Blocker, "see its page"))
	default:
		r.add(!f.Seen.Draft, "undecided", Forge, "the forge has not yet said whether it can merge")
	}
	last := f.Head.lastMerge()
	r.add(last.Queued, "dequeued", Person, "it left the merge queue without merging")
	r.add(last.Outcome == step.Failed && (last.Refused || len(f.Head.Merges) >= maxTries), "merge-failed", Person,
		"the merge failed: %s", cmp.Or(last.Detail, "the forge did not reply"))
	return r
}
