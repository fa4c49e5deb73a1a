package prflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/local/git"
	"docket/forge/local/locate"
)

// beginIfChanged starts a flow and opens its draft, if one of the trees has work
// of the agent's or a new commit.
func (f *Flow) beginIfChanged(ctx context.Context, s agent.Session, call agent.ToolCall, trees []tree) {
	for _, t := range trees {
		if t.stalled || f.state().Live() || !f.on() {
			continue
		}
		err := f.beginIn(ctx, s, call, t)
		t.stalled = err != nil
		f.keep(t)
		f.cannotStart(err)
		if f.state().Live() {
			f.openDraft(ctx, s)
			return
		}
	}
}

func (f *Flow) beginIn(ctx context.Context, s agent.Session, call agent.ToolCall, t tree) error {
	if _, found := locate.At(t.top); !found { // The call has removed it.
		return nil
	}
	repo, err := git.Open(ctx, t.top)
	if err != nil {
		return err
	}
	work, err := f.workIn(ctx, repo)
	switch {
	case err != nil:
		return err
	case len(work.Paths) > 0 || t.committed && justCommitted(ctx, repo):
		return f.begin(ctx, s, repo, t.head, work, opensRequest(s, call))
	case f.usable(s) && f.firstTime(fmt.Sprint(work.Entangled, work.Unclear)):
		f.mentionLeftOut(work)
	}
	return nil
}

func (f *Flow) openDraft(ctx context.Context, s agent.Session) {
	if err := f.publish(ctx, s, arguments{}); err != nil {
		text := "The PR flow could not open its draft. " + domain.Visible(err.Error())
		f.host.Notify(agent.Warning, text)
		f.note(text + "\nOnce that is fixed, call pr_flow publish with a message.")
	}
}

// beginOnRequest serves work that no tool call has just changed, such as edits
// from before the flow was switched on.
func (f *Flow) beginOnRequest(ctx context.Context, s agent.Session, args arguments) error {
	dir := s.Dir
	f.locked(func() {
		if changed := innermostFirst(f.trees); len(changed) > 0 {
			dir = changed[0].top
		}
	})
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNotRepository) {
		return domain.Refuse("no-clone", "Pi's folder is in no clone, and the session has changed none. Change a file in one first.")
	} else if err != nil {
		return err
	}
	claims, err := f.readClaims(ctx, s, repo, args)
	if err == nil {
		err = f.journal.Claim(ctx, repo.Top, claims.taken(isUnclear))
	}
	if err != nil {
		return err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	work, failed := f.workIn(ctx, repo)
	if err := errors.Join(err, failed); err != nil {
		return err
	}
	return f.begin(ctx, s, repo, head, work, false)
}

// justCommitted tells a new commit from a merge or a rebase.
func justCommitted(ctx context.Context, repo *git.Repo) bool {
	last := repo.Moves(ctx, 1)
	return len(last) > 0 && strings.HasPrefix(last[0].Action, "commit")
}

// begin asks for the grant, and records the answer. Before is the commit from before the
// change, and opened says that the change itself has opened the branch's request.
func (f *Flow) begin(ctx context.Context, s agent.Session, repo *git.Repo, before string, work work, opened bool) error {
	if !s.HasUI && !flagged(s) {
		return domain.Refuse("no-ui", "With no UI, only the flag --pr-flow grants it. The changes stay uncommitted.")
	}
	offer, err := f.makeOffer(ctx, repo, before, work)
	if err != nil {
		return err
	}
	if offer.NewBranch && len(work.Paths)+offer.Unpushed == 0 && (offer.Fresh || before == offer.Start) && (!s.HasUI || len(work.Users) == 0) {
		if len(work.Unclear) > 0 {
			return domain.Refuse("unclear", "%s", unclearText(work.Unclear))
		}
		return domain.Refuse("no-change", "The session has changed nothing, so there is nothing to publish.")
	}
	offer.Existing = offer.Existing && !opened
	command, err := f.ask(ctx, s, offer)
	if granted, ok := command.(prflow.Begin); ok && err == nil {
		err = f.journal.Give(ctx, repo.Top, granted.Includes)
	}
	if err == nil {
		_, err = f.do(ctx, command)
	}
	f.offerTool(s)
	f.pollSoon()
	return err
}

// cannotStart says why, once.
func (f *Flow) cannotStart(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	if text := "The PR flow has not started. " + domain.Visible(err.Error()); f.firstTime(text) {
		f.host.Notify(agent.Warning, text)
		f.note(text)
		if !slices.Contains([]string{"no-ui", "unanswered"}, domain.RefusalCode(err)) {
			f.note("Once that is fixed, call pr_flow publish.")
		}
	}
}
