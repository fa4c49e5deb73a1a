package prflow

import (
	"reflect"
	"slices"
)

// Restless reports whether the flow waits for something that can change with no sign on
// its request: the clone, a merge queue, or a request that it was not granted to stand on.
func (f Flow) Restless() bool {
	work := f.Work
	work.Rule, work.ApprovalRule, work.Lower, work.Base, work.Dropped, work.Rebased = "", "", "", "", false, false
	return f.Seen.Queued || !reflect.DeepEqual(work, Worked{})
}

// AwaitsThread reports whether the resolution of a thread would settle anything.
func (f Flow) AwaitsThread() bool {
	return slices.ContainsFunc(f.unsettled(), func(p Comment) bool { return p.Thread != "" })
}

// AwaitsRule reports whether a rule holds a merge that the grant would allow.
func (f Flow) AwaitsRule() bool {
	return f.Work.Rule != "" && f.Settings.AutoMerge || f.Work.ApprovalRule != "" && !f.Settings.RequireApproval
}

// Changes reports whether the read would lead to anything.
func (o Observe) Changes(s State) bool {
	events, err := decide(s, o)
	return len(events) > 0 || err != nil
}
