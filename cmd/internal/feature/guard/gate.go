package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/forge/local/git"
)

// gate applies the policy. An error blocks the command. The permit is nil if
// the command needs no record.
func (g *Guard) gate(ctx context.Context, s agent.Session, subject guard.Subject) (*permit, error) {
	if len(subject.Acts) == 0 {
		return nil, nil
	}
	situation := g.situation(ctx, s, subject)
	var granted []classify.Act
	if subject.Via == guard.ViaScript {
		situation.Allowed, granted = g.running()
		situation.Left = g.startJob(subject.Acts)
	}
	decision := guard.Judge(subject.Acts, situation)
	recorded := !slices.ContainsFunc(subject.Acts, func(act classify.Act) bool { return !classify.AnyCovers(granted, act) })
	if decision.Verdict == guard.Pass || decision.Ground == guard.UnderGrant && recorded {
		return nil, nil
	}
	p := g.newPermit(ctx, s, subject)
	var err error
	switch decision.Verdict {
	case guard.Block:
		err = p.record(ctx, guard.Blocked{Subject: subject.Bounded(), Ground: decision.Ground, Reason: decision.Reason})
		return nil, errors.Join(domain.Refuse(string(decision.Ground), "%s", decision.Reason), err)
	case guard.Ask:
		err = g.ask(ctx, p, decision.Reason)
	default:
		p.granted = decision.Ground == guard.UnderGrant
		err = p.record(ctx, guard.Passed{Subject: subject.Bounded(), Ground: decision.Ground})
	}
	if err == nil {
		err = g.protect(ctx, p)
	}
	if decision.Ground == guard.InWarnMode {
		g.warn(subject, err)
	} else if err != nil {
		return nil, err
	}
	return p, nil
}

func (g *Guard) warn(subject guard.Subject, trouble error) {
	g.host.Notify(agent.Warning, "Docket let this through in warn mode: "+domain.OneLine(subject.Brief())+"\n"+classify.Summary(subject.Acts))
	if trouble != nil {
		g.host.Notify(agent.Error, "Docket: "+trouble.Error())
	}
}

func (g *Guard) situation(ctx context.Context, s agent.Session, subject guard.Subject) guard.Situation {
	situation := guard.Situation{Mode: g.mode, HasUI: s.HasUI, Herald: g.herald.Mode(), Now: g.engine.Now()}
	g.mu.Lock()
	key := invocation{subject.Command, subject.Dir}
	situation.Failed = g.failures[key]
	delete(g.failures, key)
	g.mu.Unlock()
	if grant, err := g.flow.Grant(ctx); grant != nil && err == nil { // In doubt there is no grant.
		situation.Grant, situation.Checkouts = grant, map[string]guard.Checkout{}
		for _, dir := range folders(subject.Acts, func(act classify.Act) bool { return act.Plain }) {
			situation.Checkouts[dir] = checkout(ctx, dir)
		}
	}
	return situation
}

// checkout returns nothing, which no grant covers, if dir cannot be read.
func checkout(ctx context.Context, dir string) guard.Checkout {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return guard.Checkout{}
	}
	head, headErr := repo.Head(ctx)
	settings, err := repo.Git(ctx, "config", "-z", "--list")
	if err != nil || headErr != nil {
		return guard.Checkout{}
	}
	at := guard.Checkout{Top: repo.Top, Branch: head.Branch, Config: map[string]string{}}
	for record := range strings.SplitSeq(settings, "\x00") {
		key, value, hasValue := strings.Cut(record, "\n")
		at.Config[key] = value
		if !hasValue {
			at.Config[key] = "true"
		}
	}
	return at
}

// ask returns nil if the person allows the command.
func (g *Guard) ask(ctx context.Context, p *permit, refusal string) error {
	select {
	case g.dialog <- struct{}{}:
		defer func() { <-g.dialog }()
	case <-ctx.Done():
		return ctx.Err()
	}
	asked := guard.Asked{Subject: p.subject.Bounded(), Question: p.explain(ctx)}
	if err := p.record(ctx, asked); err != nil {
		return fmt.Errorf("blocked, because Docket cannot record it: %w", err)
	}
	// Pi times the dialog out; the deadline is for a Pi that does not.
	waiting, cancel := context.WithTimeout(ctx, guard.AnswerTimeout+5*time.Second)
	defer cancel()
	reply, _ := g.host.Ask(waiting, agent.Question{ // A dialog that fails has no answer.
		Title: asked.Dialog(), Timeout: guard.AnswerTimeout,
		Options: []agent.Option{{Label: guard.AllowOption, Approves: true}, {Label: guard.BlockOption}},
	})
	answered := guard.ReadAnswer(reply.Choice)
	err := p.record(context.WithoutCancel(ctx), answered)
	p.approved = answered.Answer == guard.Allowed
	if !p.approved {
		return errors.Join(domain.Refuse(string(answered.Answer), "%s", refusal), err)
	}
	return err
}
