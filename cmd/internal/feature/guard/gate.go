package guard

import (
	"context"
	"errors"
	"slices"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
)

// gate applies the policy to a command, which runs under the given id. An error
// blocks it. Otherwise it is returned if its end is to be recorded.
func (g *Guard) gate(ctx context.Context, s agent.Session, id string, subject guard.Subject, acts []classify.Act) (*command, error) {
	if len(acts) == 0 || g.mode == policy.Off && g.herald.Mode() == "" {
		return nil, nil
	}
	c := g.newCommand(ctx, s.ID, id, subject, acts)
	decision, listedBy := g.decide(ctx, s, c)
	if decision.Verdict == policy.Ask {
		select {
		case g.dialog <- struct{}{}:
			defer func() { <-g.dialog }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		// The answer to the question before may have settled this one.
		decision, listedBy = g.decide(ctx, s, c)
	}
	if listedBy != nil {
		return g.runListed(ctx, c, listedBy, decision)
	} else if decision.Verdict == policy.Allow && decision.Ground == policy.Unguarded {
		return nil, nil
	}
	ground, err := g.carryOut(ctx, c, decision)
	if err != nil {
		return nil, err
	}
	g.expect(ctx, c, c.survey)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.permits = g.permits.Issue(id, c.key(), ground, c.subject.Acts)
	return c, nil
}

// runListed lets through a program that a call lists. It is part of that call's record,
// unless only now is it known where it runs: then it gets one in that repository.
func (g *Guard) runListed(ctx context.Context, c, call *command, d policy.Decision) (*command, error) {
	if !slices.ContainsFunc(c.subject.Acts, call.leftOpen) {
		g.expect(ctx, call, c.survey)
		return nil, nil
	}
	if err := g.unlessWarning(c.record(ctx, guard.Passed{Subject: c.subject.Bounded(), Ground: d.Ground, Rules: d.Rules})); err != nil {
		return nil, err
	}
	g.expect(ctx, c, c.survey)
	return c, nil
}

// carryOut records the decision, and returns the ground on which the command may run.
func (g *Guard) carryOut(ctx context.Context, c *command, d policy.Decision) (policy.Ground, error) {
	switch d.Verdict {
	case policy.Ask:
		c.noteMerged(ctx)
		return policy.Once, g.ask(ctx, c, d, c.explain(ctx))
	case policy.Allow:
		if d.Ground == policy.InWarnMode {
			g.host.Notify(agent.Warning, "Docket let this through in warn mode: "+domain.OneLine(c.subject.Brief())+"\n"+c.summary())
		}
		return d.Ground, g.unlessWarning(c.record(ctx, guard.Passed{Subject: c.subject.Bounded(), Ground: d.Ground, Rules: d.Rules}))
	default:
		reason := blocked(c, d, g.herald.Mode())
		err := c.record(ctx, guard.Blocked{Subject: c.subject.Bounded(), Ground: d.Ground, Rules: d.Rules, Reason: reason})
		return "", errors.Join(domain.Refuse(string(d.Ground), "%s", reason), err)
	}
}

// unlessWarning only shows trouble in warn mode, where nothing is stopped.
func (g *Guard) unlessWarning(trouble error) error {
	if trouble != nil && g.mode == policy.Warning {
		g.host.Notify(agent.Error, "Docket: "+trouble.Error())
		return nil
	}
	return trouble
}

// decide also uses up the permits that the decision rests on. If a call in
// progress lists every act, it returns that call's command, which has the record.
func (g *Guard) decide(ctx context.Context, s agent.Session, c *command) (_ policy.Decision, listedBy *command) {
	situation := g.situation(ctx, s, c)
	g.mu.Lock()
	defer g.mu.Unlock()
	situation.Permits = g.permits
	decision := policy.Decide(c.subject.Acts, situation)
	if decision.Verdict != policy.Allow {
		return decision, nil
	}
	calls := make([]string, len(c.subject.Acts))
	for i, act := range c.subject.Acts {
		g.permits, calls[i] = g.permits.Use(situation.Command, situation.Now, act)
	}
	if lister := g.calls[calls[0]]; lister != nil && !slices.Contains(calls, "") {
		return decision, lister.command
	}
	return decision, nil
}

func (g *Guard) situation(ctx context.Context, s agent.Session, c *command) policy.Situation {
	g.tellOnce(c.rules.Problems...)
	situation := g.standing(ctx, s, c.rules.Rules)
	situation.Herald, situation.Command, situation.Now = g.herald.Mode() != "", c.key(), g.engine.Now()
	c.grant = situation.Grant
	if c.grant != nil {
		c.enterFlow()
		c.traceMerges(ctx)
	}
	return situation
}

// standing returns what holds for any command. It leaves out, in doubt, whatever would allow.
func (g *Guard) standing(ctx context.Context, s agent.Session, rules []policy.Rule) policy.Situation {
	situation := policy.Situation{Mode: g.mode, HasUI: s.HasUI, Rules: rules}
	var err error
	if situation.Session, err = g.permissions(ctx); err != nil {
		g.engine.Log().Warn("cannot read the session's permissions", "error", err)
	}
	if situation.Grant, err = g.flow.Grant(ctx); err != nil {
		g.engine.Log().Warn("cannot read the PR flow's grant", "error", err)
	}
	return situation
}

func (g *Guard) permissions(ctx context.Context) ([]policy.Permission, error) {
	if !g.engine.HasLog() {
		return nil, nil
	}
	held, err := g.allowed.Load(ctx)
	if err != nil {
		return nil, err
	}
	return held, nil
}

// finish ends a command's permits and records its outcome. The failure is "" if it succeeded.
func (g *Guard) finish(ctx context.Context, c *command, outcome policy.Outcome, failure string) error {
	if c == nil {
		return nil
	}
	g.mu.Lock()
	g.permits = g.permits.End(c.id, outcome, g.engine.Now())
	ending := g.ending()
	g.mu.Unlock()
	defer c.note.Release()
	if c.stream.State().Stage != guard.Running {
		return nil
	}
	result := c.effects.found(ctx, g.surveyor, guard.Finished{Error: failure, Unseen: c.subject.Via == guard.ViaHook})
	if ending && c.mayCommitYet(result) {
		c.note.Leave()
		return nil
	}
	return c.record(ctx, result)
}
