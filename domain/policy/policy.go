// Package policy holds every permission. Decide says whether acts may run, for
// the guard, Herald and the PR flow, whichever agent asks.
package policy

import (
	"reflect"
	"slices"
	"time"

	"docket/domain/command/classify"
	"docket/domain/step"
)

// Verdict is what becomes of a command.
type Verdict string

// The verdicts, from the mildest to the strictest.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Block Verdict = "block"
)

var verdicts = []Verdict{Allow, Ask, Block}

func (v Verdict) stricter(than Verdict) bool {
	return slices.Index(verdicts, v) > slices.Index(verdicts, than)
}

// Ground is what a verdict rests on. Its values are a stored format.
type Ground string

// The grounds for allowing.
const (
	Approved   Ground = "approval"
	Once       Ground = "once"
	AsRetry    Ground = "retry"
	AsJob      Ground = "background"
	UnderGrant Ground = "grant"
	ForSession Ground = "session"
	InWarnMode Ground = "warn"
	Unguarded  Ground = "off"
)

// The grounds for blocking, and one for any verdict.
const (
	InHerald  Ground = "herald"
	WithoutUI Ground = "no-ui"
	// Unallowed is for a step of Docket's own that no approval or grant covers.
	Unallowed Ground = "not-allowed"
	ByRule    Ground = "rule"
)

// Situation is all that the policy weighs besides the acts.
type Situation struct {
	Mode  Mode
	HasUI bool
	Rules []Rule
	// Session holds what was allowed for the session.
	Session []Permission
	// Herald says that a Herald run is in progress, and Approved holds the steps
	// that have a live approval.
	Herald   bool
	Approved []step.Step
	// Grant is the PR flow's, or nil.
	Grant *Grant
	// Permits count as far as they are for Command, at Now.
	Permits Permits
	Command Command
	Now     time.Time
}

// Decision is the policy's answer.
type Decision struct {
	Verdict Verdict
	Ground  Ground
	// Act is the one that the verdict is for.
	Act Act
	// Rules are those behind the verdict.
	Rules []Rule
	// Offer holds the session permissions that would spare the question, if any would.
	Offer []Permission
}

// Decide returns the strictest of the acts' verdicts.
func Decide(acts []Act, s Situation) Decision {
	decision, offerable := Decision{Verdict: Allow}, true
	for _, act := range acts {
		d := s.judge(act)
		if d.Verdict == Allow {
			s.Permits, _ = s.Permits.Use(s.Command, s.Now, act)
		}
		offerable = offerable && (d.Verdict == Allow || len(d.Offer) > 0)
		d.Act = act
		decision = decision.and(d)
	}
	if !offerable {
		decision.Offer = nil
	}
	if decision.Verdict == Ask && !s.HasUI {
		decision.Verdict, decision.Ground, decision.Offer = Block, WithoutUI, nil
	}
	return decision
}

func (d Decision) and(next Decision) Decision {
	switch {
	case next.Verdict.stricter(d.Verdict):
		return next
	case d.Verdict.stricter(next.Verdict):
		return d
	case d.Verdict == Allow && (d.Ground == "" || d.Ground == Once) || d.Verdict == Ask && d.Ground == "":
		d.Ground, d.Act = next.Ground, next.Act
	}
	d.Rules, d.Offer = union(d.Rules, next.Rules), union(d.Offer, next.Offer)
	return d
}

// judge weighs one act. What forbids comes first, then the person's word on this
// very act, then what asks, and last what allows a whole kind of act.
func (s Situation) judge(act Act) Decision {
	own := act.Step != nil
	verdict, rules := consult(s.Rules, act)
	permit := s.Permits.ground(s.Command, s.Now, act)
	switch {
	case s.Herald && heraldObjects(act):
		return Decision{Verdict: Block, Ground: InHerald}
	case !own && s.Mode == Off:
		return Decision{Verdict: Allow, Ground: Unguarded}
	case !own && s.Mode == Warning && (!s.Grant.covers(act) || verdict.stricter(Allow)):
		return Decision{Verdict: Allow, Ground: InWarnMode}
	case verdict == Block:
		return Decision{Verdict: Block, Ground: ByRule, Rules: rules}
	case own && slices.ContainsFunc(s.Approved, func(approved step.Step) bool { return reflect.DeepEqual(approved, *act.Step) }):
		return Decision{Verdict: Allow, Ground: Approved}
	case own && !s.Grant.covers(act):
		return Decision{Verdict: Block, Ground: Unallowed}
	case permit != "":
		return Decision{Verdict: Allow, Ground: permit}
	case verdict == Ask:
		return Decision{Verdict: Ask, Ground: ByRule, Rules: rules}
	case s.Grant.covers(act):
		return Decision{Verdict: Allow, Ground: UnderGrant}
	case verdict == Allow:
		return Decision{Verdict: Allow, Ground: ByRule, Rules: rules}
	}
	needed := permissionsFor(act)
	if s.HasUI && len(needed) > 0 && len(without(needed, s.Session)) == 0 {
		return Decision{Verdict: Allow, Ground: ForSession}
	}
	return Decision{Verdict: Ask, Offer: without(needed, s.Session)}
}

// heraldObjects picks what a run would have gone through a proposal, and all that
// the PR flow does.
func heraldObjects(act Act) bool {
	return act.Step != nil || slices.Contains([]classify.Kind{classify.Commit, classify.Push, classify.ForcePush, classify.CreateRequest}, act.Kind)
}

type equaler[T any] interface{ Equal(T) bool }

func without[T equaler[T]](items, others []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.ContainsFunc(others, item.Equal) })
}

func union[T equaler[T]](items, others []T) []T { return slices.Concat(items, without(others, items)) }
