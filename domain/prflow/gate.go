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
	// request became ready. Until then, those that have reported may not be all.
	CheckGrace = time.Minute
	// MaxRounds is how many fixes the agent pushes before the user takes over.
	MaxRounds = 5
	// Patience is how long the agent or the forge may hold up a request whose
	// window is over before the user is told.
	Patience = 30 * time.Minute

	// GrantLife is how long a grant outlasts its last window.
	GrantLife = 7 * 24 * time.Hour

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
	// About tells reasons with one code apart: a login, a comment, a label or the like.
	About string `json:"about,omitempty" log:"name"`
	// Text is one inert line.
	Text string `json:"text" log:"text"`
}

func (r Reason) String() string { return r.Text }

func (r Reason) same(other Reason) bool { return r.Code == other.Code && r.About == other.About }

func (r Reason) among(others []Reason) bool { return slices.ContainsFunc(others, r.same) }

type reasons []Reason

func (r *reasons) add(applies bool, code string, party Party, format string, args ...any) {
	r.addFor("", applies, code, party, format, args...)
}

func (r *reasons) addFor(about string, applies bool, code string, party Party, format string, args ...any) {
	if applies {
		*r = append(*r, Reason{Code: code, About: about, WaitsFor: party, Text: domain.OneLine(fmt.Sprintf(format, args...))})
	}
}

// Reasons lists all that keeps a live flow from merging, as of its last read.
// With none, the gate is open. A flow that is not live has none.
func (f Flow) Reasons(now time.Time) []Reason {
	switch {
	case !f.Live():
		return nil
	case f.Request == nil:
		return []Reason{{Code: "no-request", WaitsFor: Agent, Text: "no " + f.Grant.Repo.Kind.Noun() + " is open yet"}}
	case f.Owner != "":
		return []Reason{{Code: "not-yours", WaitsFor: Person, Text: domain.OneLine("it is " + f.Owner + "'s, so the grant covers pushing only")}}
	}
	return slices.Concat(f.lasting(), f.workReasons(), f.reviewReasons(now), f.checkReasons(now), f.stackReasons(), f.forgeReasons())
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
	r.add(f.Work.UsersCommits > 0, "users-commits", Person, "you have %s on the branch that the request lacks", domain.Count(f.Work.UsersCommits, "commit"))
	r.add(f.Work.Rewritten, "rewritten", Person, "the branch was rewritten here after its push, and waits for you to replace the old commits")
	r.add(len(f.Work.Unclear) > 0, "unclear", Person, "the agent has not said whether the changes to %s are its own", SomeOf(f.Work.Unclear))
	r.add(len(f.Work.KeptOut) > 0, "kept-out", Person, "the agent made %s, which Docket keeps out as a possible secret, build output or a large file", SomeOf(f.Work.KeptOut))
	r.add(f.Work.Rule != "", "rule", Person, "a rule leaves merging to you: %s", f.Work.Rule)
	r.add(!f.Settings.AutoMerge, "auto-merge-off", Person, "auto-merge is off, so merging is left to you")
	return r
}

func (f Flow) reviewReasons(now time.Time) reasons {
	r := f.holds()
	held, approved := len(r) > 0, f.approver() != ""
	for _, p := range f.OpenComments() {
		r.addFor(p.ID, true, "unanswered", Agent, "%s's comment%s has no answer%s", p.Author.Login, p.place(" on "), p.link())
	}
	r.add(!approved && (f.Settings.RequireApproval || f.Work.ApprovalRule != ""), "approval-required", Person,
		"it needs an approval of its present head, says %s", cmp.Or(f.Work.ApprovalRule, "the setting "+RequireApproval))
	r.add(f.Seen.NeedsApproval, "forge-approval", Person, "it is waiting for an approval that %s requires", f.Seen.Target)
	if f.Window != nil && now.Before(f.Window.End) {
		r.add(held || f.Seen.NeedsApproval || !approved, "window", Time, "the review window is open until %s", Clock(f.Window.End.In(now.Location())))
	}
	return r
}

// approver returns a login with write access that has approved this very head.
func (f Flow) approver() string {
	for _, r := range f.Reviews {
		if r.Verdict == change.Approved && r.Role == Writer && f.Head.Is(r.Commit) {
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
		manual := slices.Contains(f.Seen.Manual, name)
		r.addFor(name, checks[name] == change.Failed, "check-failed", Agent, "the check %s failed", domain.Quote(name))
		r.addFor(name, checks[name] == change.Pending && !manual, "check-pending", Forge, "the check %s has not finished", domain.Quote(name))
		r.addFor(name, checks[name] == change.Pending && manual, "check-manual", Person, "the check %s waits for somebody to approve or start it", domain.Quote(name))
	}
	end := f.graceEnd()
	r.add(now.Before(end), "check-grace", Time, "checks have until %s to report", Clock(end.In(now.Location())))
	for _, name := range sorted(slices.Concat(f.Seen.Required, f.FailedChecks)) {
		r.addFor(name, checks[name] == "", "check-missing", Person, "the check %s %s and has not reported on this head",
			domain.Quote(name), either(slices.Contains(f.Seen.Required, name), "is required", "failed earlier"))
	}
	return r
}

func (f Flow) forgeReasons() (r reasons) {
	target := f.Seen.Target
	r.add(target != f.Grant.Target && !f.awaitsRetarget(target), "retargeted", Person, "it now targets %s, and the grant is for %s", target, f.Grant.Target)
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
		r.add(true, "behind", map[bool]Party{true: Agent, false: Forge}[f.Head.Conflicted], "it must first take in %s", target)
	case change.Blocked:
		r.add(!f.Seen.Draft && !f.Seen.NeedsApproval, "blocked", Person, "the forge blocks it: %s", cmp.Or(f.Seen.Blocker, "see its page"))
	default:
		r.add(!f.Seen.Draft, "undecided", Forge, "the forge has not yet said whether it can merge")
	}
	last := f.Head.lastMerge()
	r.add(last.Queued, "dequeued", Person, "it left the merge queue without merging")
	r.add(last.Outcome == step.Failed && (last.Refused || len(f.Head.Merges) >= maxTries), "merge-failed", Person,
		"the merge failed: %s", cmp.Or(last.Detail, "the forge did not reply"))
	return r
}
