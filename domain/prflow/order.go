package prflow

import (
	"slices"
	"time"

	"docket/domain"
	"docket/domain/policy"
	"docket/domain/step"
)

// Order is the user's decision to merge one head into one branch, despite the
// reasons that they were shown. It follows a fresh read, and fails if that has
// found anything that they have not seen.
type Order struct {
	Head, Target string
	Shown        []Reason
	Terms        policy.Terms
	Now          time.Time
}

// Order returns the one that the user would give on seeing the flow as it is.
func (f Flow) Order(terms policy.Terms, now time.Time) Order {
	shown := slices.DeleteFunc(f.Reasons(now), func(r Reason) bool { return r.Code == "auto-merge-off" })
	return Order{Head: f.Head.ID, Target: f.Seen.Target, Shown: shown, Terms: terms, Now: now}
}

func (c Order) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	merge := d.merge()
	merge.Ordered, merge.Why = true, either(len(c.Shown) == 0, "with nothing holding it", "although "+list(c.Shown, "; ", Reason.String))
	if err := c.check(d.Flow); err != nil {
		return err
	} else if err := c.Terms.Decide(step.Step{Merge: merge}, policy.Situation{Approved: []step.Step{{Merge: merge}}}).Refusal(); err != nil {
		return err
	}
	d.emit(Ordered{Head: c.Head, Target: c.Target, Despite: d.Reasons(c.Now)})
	d.plan(step.Step{Merge: merge})
	return nil
}

func (c Order) check(f Flow) error {
	unseen := slices.DeleteFunc(f.Order(c.Terms, c.Now).Shown, func(r Reason) bool { return r.among(c.Shown) })
	switch url := f.Request.Ref.URL(); {
	case f.Owner != "":
		return domain.Refuse("not-yours", "%s is %s's, so Docket does not follow its reviews. Merge it on the forge.", url, domain.OneLine(f.Owner))
	case len(f.Grant.Below) > 0 && (f.Work.Lower == "" || f.Grant.StandsOn(f.Seen.Target)):
		return domain.Refuse("stacked", "%s stands on %s, which has to merge first.", url, f.Grant.Below[0].Request.URL())
	case f.awaitsRetarget(f.Seen.Target):
		return domain.Refuse("stacked", "%s still targets %s, which has merged. Change its target to %s first.", url, domain.OneLine(f.Seen.Target), domain.OneLine(f.Grant.Target))
	case f.Seen.Draft:
		return domain.Refuse("draft", "%s is a draft, which the forge will not merge. Have it marked ready first.", url)
	case f.Seen.Queued:
		return domain.Refuse("queued", "%s is already in the merge queue.", url)
	case c.Head != f.Head.ID || c.Target != f.Seen.Target:
		return domain.Refuse("order-outdated", "It was not merged, because its head or its target changed while you were asked.")
	case len(unseen) > 0:
		return domain.Refuse("order-outdated", "It was not merged, because this is new since you were asked: %s.", list(unseen, "; ", Reason.String))
	}
	return nil
}
