package prflow

import (
	"slices"
	"time"

	"docket/domain/step"
)

// askGate merges, leaves a merge queue, hands over or waits.
func (d *decision) askGate(o Observe) {
	lasting, all := d.lasting(), d.Reasons(o.Now)
	chore, due := d.nextChore(o)
	switch {
	case d.Enqueued() && slices.ContainsFunc(all, d.stopsQueue):
		d.dequeue(all, o.Now)
	case d.Seen.Queued && len(d.Head.Overruled) > 0:
	case len(lasting) > 0:
		d.handOver(lasting, o.Now)
	case due:
		d.plan(chore)
	case o.Busy || d.Window == nil:
	case len(all) == 0 && o.Absent && !d.Settings.Unattended:
		d.handOver([]Reason{{Code: "attended-only", WaitsFor: Person, Text: "nothing stands in its way, but its grant lets Docket merge only while a session has it open"}}, o.Now)
	case len(all) == 0:
		merge := d.merge()
		merge.Unattended = o.Absent
		d.plan(step.Step{Merge: merge})
	case d.stuck(all, o.Now):
		d.handOver(all, o.Now)
	}
}

func (f Flow) merge() *step.Merge {
	why := either(f.approver() != "", "approved by "+f.approver(), "the review window ended with nothing left to address")
	return &step.Merge{Subject: f.subject(), Head: f.Head.ID, Method: f.Settings.MergeMethod, Approver: f.approver(), Why: why}
}

// stopsQueue picks the reasons that a merge queue would merge over, and that the user has not.
func (f Flow) stopsQueue(r Reason) bool {
	stops := isHold(r) || slices.Contains([]string{"unanswered", "auto-merge-off", "rule", "approval-required"}, r.Code)
	return stops && !r.among(f.Head.Overruled)
}

// dequeue tells the user at the first failure, since the queue will not wait.
func (d *decision) dequeue(all []Reason, now time.Time) {
	if d.Head.Dequeues > 0 {
		d.handOver(all, now)
	}
	if d.Head.Dequeues < maxTries {
		d.plan(step.Step{Dequeue: &step.Dequeue{Subject: d.subject(), Why: all[slices.IndexFunc(all, d.stopsQueue)].Text}})
	}
}

// stuck reports whether nothing but the user is going to open the gate.
func (f Flow) stuck(all []Reason, now time.Time) bool {
	if all = slices.DeleteFunc(slices.Clone(all), awaitsLower); len(all) == 0 {
		return false
	}
	patient := now.Before(f.Window.End.Add(Patience)) || now.Before(f.Woken.Add(Patience)) || now.Before(f.Head.Since.Add(Patience)) ||
		now.Before(f.Seen.Since.Add(forgeGrace))
	held := slices.ContainsFunc(all, isHold)
	return !waitsFor(all, Time) && (!patient || !waitsFor(all, Agent) && (held || !waitsFor(all, Forge)))
}

// MayConclude reports whether waiting until the deadline could bring the merge
// or the hand-over, with no more work by the agent.
func (f Flow) MayConclude(now, deadline time.Time) bool {
	if !f.Live() || f.Window == nil || f.HandedOver != nil || !now.Before(deadline) {
		return false
	}
	all := f.Reasons(now)
	return !waitsFor(all, Agent) && !slices.ContainsFunc(all, awaitsLower) && (f.Window.End.Before(deadline) || !slices.Contains(codes(all), "window"))
}

func waitsFor(all []Reason, party Party) bool {
	return slices.ContainsFunc(all, func(r Reason) bool { return r.WaitsFor == party })
}

// handOver tells the user, unless they have been told the same.
func (d *decision) handOver(why []Reason, now time.Time) {
	why = slices.DeleteFunc(slices.Clone(why), awaitsLower)
	if d.HandedOver == nil || !slices.EqualFunc(d.HandedOver.Reasons, why, Reason.same) {
		d.emit(HandedOver{Reasons: why})
		// A session that opens an attended flow merges it, and has no use for the news.
		if !slices.Contains(codes(why), "attended-only") {
			d.tell(d.handOverText(why), false, now)
		}
	}
}

func codes(all []Reason) (codes []string) {
	for _, r := range all {
		codes = append(codes, r.Code)
	}
	return codes
}

// Opens reports whether the gate would open on this read, were the agent idle.
func (o Observe) Opens(s State) bool {
	o.Busy = false
	d := &decision{State: s}
	return o.decide(d) == nil && d.Sequence.ID != s.Sequence.ID && d.Sequence.Current().Merge != nil
}
