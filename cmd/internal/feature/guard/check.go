package guard

import (
	"context"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/rules"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
)

// Checker judges commands outside a session, where only rules allow anything.
type Checker struct{ surveyor *surveyor }

// NewChecker returns one that has read nothing yet.
func NewChecker(eng *engine.Engine) Checker {
	return Checker{&surveyor{engine: eng, rules: rules.New(eng)}}
}

// Knowing has it weigh whose changes a commit would take.
func (k Checker) Knowing(owners Owners) Checker {
	k.surveyor.owners = owners
	return k
}

// Checked is the policy's word on a command.
type Checked struct {
	policy.Decision
	Acts        []policy.Act
	Explanation guard.Explanation
	// Problems are those of the files of rules.
	Problems []string

	command *command
}

// Check judges the acts of a command, and records nothing.
func (k Checker) Check(ctx context.Context, session string, subject guard.Subject, acts []classify.Act) Checked {
	if len(acts) == 0 {
		return Checked{Decision: policy.Decide(nil, policy.Situation{})}
	}
	c := k.surveyor.newCommand(ctx, session, "", subject, acts)
	decision := policy.Decide(c.subject.Acts, policy.Situation{HasUI: true, Rules: c.rules.Rules})
	return Checked{Decision: decision, Acts: c.subject.Acts, Explanation: c.explain(ctx), Problems: c.rules.Problems, command: c}
}

// Reason is the question for the person or, after a block, the reason for the model.
func (c Checked) Reason() string {
	if c.Verdict == policy.Block {
		return blocked(c.command, c.Decision, "")
	}
	return c.Explanation.String()
}

// Record logs the decision for an agent that does its own asking.
func (c Checked) Record(ctx context.Context) error {
	subject := c.command.subject.Bounded()
	return c.command.record(ctx, map[policy.Verdict]domain.Event{
		policy.Allow: guard.Passed{Subject: subject, Ground: c.Ground, Rules: c.Rules},
		policy.Ask:   guard.Asked{Subject: subject, Question: c.Reason(), Rules: c.Rules},
		policy.Block: guard.Blocked{Subject: subject, Ground: c.Ground, Rules: c.Rules, Reason: c.Reason()},
	}[c.Verdict])
}
