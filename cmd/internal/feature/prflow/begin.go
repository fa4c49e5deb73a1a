package prflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/local/git"
	"docket/forge/local/locate"
	"docket/projections/query"
)

// beginIfChanged starts a flow and opens its draft, if one of the trees has work
// of the agent's or a new commit.
func (k *Keeper) beginIfChanged(ctx context.Context, s agent.Session, call agent.ToolCall, trees []tree) error {
	for _, t := range trees {
		if t.stalled || !k.on() || k.atWorkIn(ctx, t.top) != nil {
			continue
		}
		f, err := k.beginIn(ctx, s, call, t)
		t.stalled = err != nil
		k.keepTree(t)
		k.cannotStart(err)
		if f != nil {
			return f.exclusively(ctx, func() error { return f.openDraft(ctx, s) })
		}
	}
	return nil
}

func (k *Keeper) beginIn(ctx context.Context, s agent.Session, call agent.ToolCall, t tree) (*Flow, error) {
	if _, found := locate.At(t.top); !found { // The call has removed it.
		return nil, nil
	}
	repo, err := git.Open(ctx, t.top)
	if err != nil {
		return nil, err
	}
	work, err := k.workFor(ctx, repo, prflow.Flow{})
	switch {
	case err != nil:
		return nil, err
	case len(work.Paths) > 0 || t.committed && justCommitted(ctx, repo):
		return k.begin(ctx, s, repo, t.head, work, opensRequest(s, call))
	case k.usable(s) && k.firstTime(fmt.Sprint(work.Entangled, work.Unclear)):
		k.mentionLeftOut(work)
	}
	return nil, nil
}

// openDraft leaves it to the agent to publish more on a request that is there.
func (f *Flow) openDraft(ctx context.Context, s agent.Session) error {
	if f.state().Request != nil {
		return nil
	}
	if err := f.publish(ctx, s, arguments{}); err != nil {
		text := "The PR flow could not open its draft. " + domain.Visible(err.Error())
		f.host.Notify(agent.Warning, text)
		f.note(text + "\nOnce that is fixed, call pr_flow publish with a message.")
	}
	return nil
}

// beginOnRequest serves work that no tool call has just changed, such as edits
// from before the flow was switched on.
func (k *Keeper) beginOnRequest(ctx context.Context, s agent.Session, args arguments) (*Flow, error) {
	var dir string
	k.locked(func() { dir = cmp.Or(k.lastTop, s.Dir) })
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, domain.Refuse("no-clone", "The agent's folder is in no clone, and the session has changed none. Change a file in one first.")
	} else if err != nil {
		return nil, err
	}
	claims, err := k.readClaims(ctx, s, repo, args)
	if err == nil {
		err = k.journal.Claim(ctx, repo.Top, claims.taken(isUnclear))
	}
	if err != nil {
		return nil, err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	work, failed := k.workFor(ctx, repo, prflow.Flow{})
	if err := errors.Join(err, failed); err != nil {
		return nil, err
	}
	return k.begin(ctx, s, repo, head, work, false)
}

// justCommitted tells a new commit from a merge or a rebase.
func justCommitted(ctx context.Context, repo *git.Repo) bool {
	last := repo.Moves(ctx, 1)
	return len(last) > 0 && strings.HasPrefix(last[0].Action, "commit")
}

// begin asks for the grant, and records the answer. Before is the commit from before the
// change, and opened says that the change itself has opened the branch's request.
func (k *Keeper) begin(ctx context.Context, s agent.Session, repo *git.Repo, before string, work work, opened bool) (*Flow, error) {
	if !s.HasUI && !flagged(s) {
		return nil, domain.Refuse("no-ui", "With no UI, only the flag --pr-flow grants it. The changes stay uncommitted.")
	}
	if f, err := k.inherit(ctx, s, repo.Top); f != nil || err != nil {
		return f, err
	}
	offer, err := k.makeOffer(ctx, repo, before, work)
	if err != nil {
		return nil, err
	}
	if offer.NewBranch && len(work.Paths)+offer.Unpushed == 0 && (offer.Fresh || before == offer.Start) && (!s.HasUI || len(work.Users) == 0) {
		if len(work.Unclear) > 0 {
			return nil, domain.Refuse("unclear", "%s", unclearText(work.Unclear))
		}
		return nil, domain.Refuse("no-change", "The session has changed nothing, so there is nothing to publish.")
	}
	offer.Existing = offer.Existing && !opened
	return k.propose(ctx, s, offer)
}

// propose returns the flow that the answer has begun, or nil if it was no.
func (k *Keeper) propose(ctx context.Context, s agent.Session, offer prflow.Offer) (*Flow, error) {
	defer k.offerTool(s)
	k.locked(func() { offer.Message = cmp.Or(offer.Message, k.firstSubject) })
	command, err := k.ask(ctx, s, offer)
	if err != nil {
		return nil, err
	} else if granted, ok := command.(prflow.Begin); ok {
		return k.grant(ctx, granted)
	}
	if len(offer.Below) > 0 {
		return nil, domain.Refuse("not-granted", "The user has not allowed a change on top of %s. Stay with that one, and do not ask again.", offer.Below[0].Request.URL())
	}
	k.note("PR flow: not granted, as the user said no. Carry on without it, and do not ask for it.")
	k.host.Notify(agent.Info, "The PR flow is off for this session, as the user said no. /pr-flow on asks again.")
	return nil, k.remember(ctx, offer.Top, command)
}

// grant gives a flow its stream, and the hold that was waiting for it.
func (k *Keeper) grant(ctx context.Context, begin prflow.Begin) (*Flow, error) {
	own, err := k.own.Load(ctx)
	if err != nil || !k.on() {
		return nil, cmp.Or(err, own.NeedGrant())
	} else if !own.Live() {
		begin.Held = own.Held
	}
	if err := k.journal.Give(ctx, begin.Top, begin.Includes); err != nil {
		return nil, err
	}
	begin.Session = k.session.ID
	f, err := k.keep(ctx, query.Flow{ID: engine.NewID("flow"), Session: begin.Session, Top: begin.Top})
	if err != nil {
		return nil, err
	} else if _, err := f.do(ctx, begin); err != nil {
		return nil, err
	}
	k.locked(func() { k.lastTop, k.firstSubject, k.topic = begin.Top, "", "" })
	f.pollSoon()
	if begin.Held != nil {
		err = k.remember(ctx, begin.Top, prflow.Release{By: "flow"})
	}
	return f, err
}

// cannotStart says why, once.
func (k *Keeper) cannotStart(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	if text := "The PR flow has not started. " + domain.Visible(err.Error()); k.firstTime(text) {
		k.host.Notify(agent.Warning, text)
		k.note(text)
		if !slices.Contains([]string{"no-ui", "unanswered", "flow-elsewhere", "not-taken"}, domain.RefusalCode(err)) {
			k.note("Once that is fixed, call pr_flow publish.")
		}
	}
}
