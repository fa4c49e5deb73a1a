package prflow

import (
	"slices"

	"docket/domain/policy"
	"docket/domain/step"
)

// BranchKept says that a merged branch of Docket's stays, and why.
type BranchKept struct {
	Why string `json:"why" log:"text"`
}

// Type implements domain.Event.
func (BranchKept) Type() string { return "prflow.branch_kept" }

func (e BranchKept) String() string { return "the branch is kept. " + e.Why }

// CleanUpDue reports whether the flow has merged, and has yet to remove its branch or to give that up.
func (f Flow) CleanUpDue() bool {
	return f.Ended != nil && f.Ended.Why == Merged && f.Request != nil && f.Grant.CleanUp && !f.Tidied
}

// DeleteDue reports whether the remote's copy, at least, could be deleted with no session.
func (f Flow) DeleteDue() bool {
	return f.CleanUpDue() && f.Settings.Unattended && f.Chores[string(step.KindDelete)] < choreTries
}

// ownAllowance is Allowance for Docket's own steps, of which the clean-up outlasts the flow.
func (f Flow) ownAllowance() *policy.Grant {
	if !f.CleanUpDue() {
		return f.Allowance()
	}
	g := f.Grant
	return &policy.Grant{Top: g.Top, Branch: g.Branch, URLs: g.URLs, Target: g.Target, Merged: true}
}

// CleanUp plans the removal of a merged branch: of each copy that is given.
type CleanUp struct {
	Delete *step.Delete
	Return *step.Return
	Terms  policy.Terms
}

func (c CleanUp) decide(d *decision) error {
	if !d.CleanUpDue() || d.Sequence.Open {
		return nil
	}
	steps := slices.DeleteFunc([]step.Step{{Delete: c.Delete}, {Return: c.Return}}, func(s step.Step) bool { return s.Kind() == "" })
	switch absent := c.Return == nil; {
	case slices.ContainsFunc(steps, func(s step.Step) bool { return !d.mayTry(s, c.Terms, absent) }):
		if !absent {
			d.emit(BranchKept{Why: d.whyKept()})
		}
	case len(steps) > 0:
		plan := planAfter(d.Sequence, steps[0])
		plan.Steps = steps
		d.emit(plan)
	}
	return nil
}

func (f Flow) whyKept() string {
	if f.IsChore() && f.Sequence.Stopped() {
		return "It could not be removed: " + f.Sequence.Results[len(f.Sequence.Results)-1].Detail
	}
	return "A rule is against removing it."
}

// KeepBranch gives the clean-up up.
type KeepBranch BranchKept

func (c KeepBranch) decide(d *decision) error {
	if d.CleanUpDue() {
		d.emit(BranchKept(c))
	}
	return nil
}
