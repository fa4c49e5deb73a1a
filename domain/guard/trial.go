package guard

import (
	"docket/domain"
	"docket/domain/policy"
)

// Trial is what other rules would have made of a recorded command.
type Trial struct {
	Subject Subject `json:"subject"`
	// Was is the verdict at the time, and Answer the person's if that was to ask.
	Was     policy.Verdict `json:"was"`
	Answer  Answer         `json:"answer,omitempty"`
	Verdict policy.Verdict `json:"verdict"`
	Rules   []policy.Rule  `json:"rules,omitempty"`
}

// Try decides a command again, given its first event, with the rules in place of
// those of its time. It is false if they would have had no say.
func Try(first domain.Event, rules []policy.Rule) (_ Trial, ruled bool) {
	state := Machine.Apply(State{}, first)
	d := policy.Decide(state.Subject.Acts, policy.Situation{HasUI: state.Ground != policy.WithoutUI, Rules: rules})
	was := map[Stage]policy.Verdict{Waiting: policy.Ask, Running: policy.Allow, Stopped: policy.Block}[state.Stage]
	t := Trial{Subject: state.Subject, Was: was, Verdict: d.Verdict, Rules: d.Rules}
	switch state.Ground {
	case policy.InHerald, policy.InWarnMode:
		return t, false
	case policy.Once, policy.AsRetry, policy.AsJob:
		return t, d.Verdict == policy.Block
	case policy.UnderGrant, policy.ForSession: // Those would still have allowed it, unless a rule objects.
		return t, len(d.Rules) > 0
	default:
		return t, true
	}
}
