package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/forge/local/git"
)

// The dialog's options.
const (
	AllowOnce       = "Allow once"
	AllowForSession = "Allow for this session"
	Block           = "Block"
	BlockWithReason = "Block with a reason"
)

// ask returns nil if the person allows the command.
func (g *Guard) ask(ctx context.Context, c *command, d policy.Decision, explanation guard.Explanation) error {
	if err := c.record(ctx, guard.Asked{Subject: c.subject.Bounded(), Question: explanation.String(), Rules: d.Rules}); err != nil {
		return fmt.Errorf("blocked, because Docket cannot record it: %w", err)
	}
	reply, err := g.askPerson(ctx, question(c, explanation, d))
	answered := readAnswer(ctx, reply, err, len(d.Offer) > 0)
	ctx = context.WithoutCancel(ctx)
	err = c.record(ctx, answered)
	if answered.Answer != guard.Allowed {
		return errors.Join(domain.Refuse(string(answered.Answer), "%s", notAllowed(c, answered)), err)
	} else if err == nil && answered.ForSession {
		_, _, err = g.allowed.Do(ctx, policy.Permitted{Permissions: d.Offer})
	}
	return err
}

// Confirm returns nil if the person allows a step of the PR flow that a rule asks about.
func (g *Guard) Confirm(ctx context.Context, q *policy.Question) error {
	if !g.session.HasUI {
		return domain.Refuse(string(policy.WithoutUI), "%v This session has no way to ask; tell the user.", q)
	}
	act := q.Act
	act.Args, act.Effect = []string{act.Effect}, "has the PR flow "+act.Effect
	c := &command{
		survey:  &survey{dir: act.Top},
		subject: guard.Subject{Via: guard.ViaFlow, Dir: act.Top, Acts: []policy.Act{act}},
		stream:  NewStream(g.engine, g.session.ID, &git.Repo{Top: act.Top}),
	}
	return g.ask(ctx, c, q.Decision, guard.ExplainStep(q.Act))
}

// askPerson waits for as long as config.toml says.
func (g *Guard) askPerson(ctx context.Context, q agent.Question) (agent.Reply, error) {
	config, _ := g.engine.Config() // A bad file gives the defaults, and is reported with its rules.
	q.Timeout = config.AskTimeout.Duration
	reply, err := g.host.Ask(ctx, q)
	if err != nil && ctx.Err() == nil {
		g.engine.Log().Error("a dialog failed", "error", err)
		g.host.Notify(agent.Error, "Docket could not show its question: "+err.Error())
	}
	return reply, err
}

func question(c *command, e guard.Explanation, d policy.Decision) agent.Question {
	q := agent.Question{
		Call: c.id, Title: e.Summary, Warnings: e.Warnings, Irreversible: e.Irreversible,
		Detail:  strings.TrimSpace(domain.Visible(c.subject.Command) + "\n\n" + strings.Join(e.Facts, "\n")),
		Options: []agent.Option{{Label: AllowOnce, Approves: true}, {Label: Block}, {Label: BlockWithReason, Asks: "What should the agent be told?"}},
	}
	if e.Undoable {
		q.Title += " Docket saves first, for docket undo."
	}
	if c.started() {
		q.Title += "\nA script that the agent started is running it, in " + domain.OneLine(c.dir) + "."
	}
	for _, rule := range d.Rules {
		q.Title += "\nA rule asks for this: " + rule.String()
	}
	if len(d.Offer) > 0 {
		var covered []string
		for _, permission := range d.Offer {
			covered = append(covered, permission.What())
		}
		q.Title += "\nAllowing it for this session covers " + domain.Some(covered, 4) + " in this repository."
		q.Options = slices.Insert(q.Options, 1, agent.Option{Label: AllowForSession, Approves: true})
	}
	return q
}

func readAnswer(ctx context.Context, reply agent.Reply, failure error, sessionOffered bool) guard.Answered {
	answered := guard.Answered{By: "dialog", Answer: guard.Refused}
	switch {
	case ctx.Err() != nil:
		answered.Answer = guard.Withdrawn
	case failure != nil:
		answered.Answer, answered.Reason = guard.Broken, failure.Error()
	case reply.Choice == AllowOnce, reply.Choice == AllowForSession && sessionOffered:
		answered.Answer, answered.ForSession = guard.Allowed, reply.Choice == AllowForSession
	case reply == agent.Reply{}:
		answered.Answer = guard.Unanswered
	case reply.Choice == BlockWithReason:
		answered.Reason = strings.TrimSpace(reply.Text)
	}
	return answered
}
