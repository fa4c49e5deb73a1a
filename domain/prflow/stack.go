package prflow

import (
	"cmp"
	"fmt"
	"slices"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
	"docket/domain/step"
)

// Lower is a request that a flow stands on.
type Lower struct {
	Request change.Ref `json:"request"`
	Branch  string     `json:"branch" log:"name"`
}

// Restacked says that the request on which a flow stood has merged, so that
// the branch it went into is now the grant's target.
type Restacked struct {
	Request change.Ref `json:"request"`
	// Head is that request's last, and Commit what its merge put on Target, if the forge names it.
	Head   string `json:"head" log:"name"`
	Commit string `json:"commit,omitempty" log:"name"`
	Target string `json:"target" log:"name"`
}

// Type implements domain.Event.
func (Restacked) Type() string { return "prflow.restacked" }

func (e Restacked) String() string {
	return fmt.Sprintf("%s beneath it has merged, so its target is now %s", e.Request, e.Target)
}

// Destination is the branch in which the change is to end up.
func (g Granted) Destination() string { return cmp.Or(g.Into, g.Target) }

// StandsOn reports whether the branch is that of a request beneath.
func (g Granted) StandsOn(branch string) bool { return g.depthOf(branch) >= 0 }

func (g Granted) depthOf(branch string) int {
	return slices.IndexFunc(g.Below, func(l Lower) bool { return l.Branch == branch })
}

// leadsTo reports whether the grant lets the flow follow the request beneath it into a branch.
func (g Granted) leadsTo(branch string) bool { return branch == g.Into || g.depthOf(branch) > 0 }

// Lower returns Stack.Lower for the request beneath, which is zero if the forge no longer has it.
func (g Granted) Lower(r change.Request) change.State {
	if r.State == change.Open || r.State == change.Merged && g.leadsTo(r.TargetBranch) {
		return ""
	}
	return cmp.Or(r.State, change.Closed)
}

// Next returns what is known of the offer for a change on top of the flow's, or refuses.
func (s State) Next() (o Offer, _ error) {
	if err := s.needRequest(); err != nil {
		return o, err
	}
	switch url := s.Request.Ref.URL(); {
	case s.Owner != "":
		return o, domain.Refuse("not-yours", "%s is %s's, so no change can be stacked on it.", url, domain.OneLine(s.Owner))
	case s.Request.Fork:
		return o, domain.Refuse("fork", "%s comes from a fork, and no request can target a fork's branch. Wait for its merge, or start an independent change from %s.",
			url, domain.OneLine(s.Grant.Target))
	case s.Window == nil:
		return o, domain.Refuse("draft", "%s is not ready for review. Finish it and call ready first.", url)
	}
	o.Top, o.Target, o.Into, o.Left, o.NewBranch = s.Grant.Top, s.Grant.Branch, s.Grant.Destination(), s.Left, true
	o.Below = slices.Concat([]Lower{{Request: s.Request.Ref, Branch: s.Grant.Branch}}, s.Grant.Below)
	return o, nil
}

// Restack follows the merge of the request beneath, and plans to retarget the flow's own.
type Restack struct {
	// Requests holds, by number, those of Flow.Restacking as the forge has them now.
	Requests map[int]change.Request
	Terms    policy.Terms
	// Absent is as in Observe.
	Absent bool
}

// Restacking returns the numbers of the requests that Restack needs, or none if there is nothing for it to do.
func (f Flow) Restacking() (numbers []int) {
	if !f.Live() || len(f.Grant.Below)+len(f.Former) == 0 {
		return nil
	}
	for _, lower := range f.Grant.Below {
		numbers = append(numbers, lower.Request.Number)
	}
	if f.Request != nil {
		numbers = append(numbers, f.Request.Ref.Number)
	}
	return numbers
}

func (c Restack) decide(d *decision) error {
	if err := d.needIdle(); err != nil {
		return err
	}
	for len(d.Grant.Below) > 0 {
		lower := c.Requests[d.Grant.Below[0].Request.Number]
		if lower.State != change.Merged || !d.Grant.leadsTo(lower.TargetBranch) {
			break
		}
		d.emit(Restacked{Request: d.Grant.Below[0].Request, Head: lower.Head, Commit: lower.MergeCommit, Target: lower.TargetBranch})
	}
	if d.Request == nil || c.Absent && !d.Settings.Unattended {
		return nil
	}
	own, retarget := c.Requests[d.Request.Ref.Number], step.Step{Retarget: &step.Retarget{Subject: d.subject(), Target: d.Grant.Target}}
	if own.State == change.Open && d.awaitsRetarget(own.TargetBranch) && !d.cannotRetarget() && len(c.Terms.Against(retarget)) == 0 {
		d.plan(retarget)
	}
	return nil
}

func (f *Flow) restack(e Restacked) {
	grant := *f.Grant
	f.Restacks, f.Former, f.Retargets = append(slices.Clip(f.Restacks), e), append(slices.Clip(f.Former), grant.Target), nil
	if depth := grant.depthOf(e.Target); depth >= 0 {
		grant.Below = grant.Below[depth:]
	} else {
		grant.Below = nil
	}
	grant.Target, f.Grant = e.Target, &grant
}

func (f Flow) awaitsRetarget(target string) bool { return slices.Contains(f.Former, target) }

func (f Flow) cannotRetarget() bool {
	return len(f.Retargets) >= maxTries || slices.ContainsFunc(f.Retargets, func(e step.Finished) bool { return e.Refused })
}

// Base returns the latest head of the request beneath that the flow has taken in.
func (f Flow) Base() string { return cmp.Or(f.Work.Base, f.Grant.Start) }

// Absorbed returns the heads of the requests beneath that have since been squashed or
// rebased. The target has their lines, but not their commits.
func (f Flow) Absorbed() (heads []string) {
	for _, e := range f.Restacks {
		heads = append(heads, e.Head)
	}
	if f.Work.Rebased {
		heads = append(heads, f.Base())
	}
	return heads
}

// Needs returns the commit that the head must hold to show only its own change, or "".
// Lower is the request that it stands on, if any.
func (f Flow) Needs(lower change.Request) string {
	if len(f.Grant.Below) > 0 {
		return either(lower.State == change.Open, lower.Head, "")
	} else if last := len(f.Restacks) - 1; last >= 0 {
		return cmp.Or(f.Restacks[last].Commit, f.Restacks[last].Head)
	}
	return ""
}

func (f Flow) lowerReasons() (r reasons) {
	if f.awaitsRetarget(f.Seen.Target) {
		r.add(true, "retarget", map[bool]Party{true: Person, false: Forge}[f.cannotRetarget()], "the request beneath it has merged, and %s its target to %s",
			either(f.cannotRetarget(), "Docket could not change", "it waits for a change of"), f.Grant.Target)
	}
	if len(f.Grant.Below) == 0 {
		return r
	}
	lower := f.Grant.Below[0].Request
	r.add(f.Work.Lower == "", "lower-open", Forge, "it stands on %s, which has to merge first", lower.URL())
	r.add(f.Work.Lower == change.Closed, "lower-closed", Person, "it stands on %s, which was closed without merging", lower.URL())
	r.add(f.Work.Lower == change.Merged, "lower-elsewhere", Person, "it stands on %s, which has merged into another branch than was granted", lower.URL())
	return r
}

// awaitsLower picks the one reason that another flow answers for.
func awaitsLower(r Reason) bool { return r.Code == "lower-open" }
