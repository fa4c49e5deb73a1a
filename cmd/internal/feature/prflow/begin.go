package prflow

import (
	"context"
	"errors"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/forge/local/git"
)

// beginIfChanged starts a flow and opens its draft, if the agent has changed a
// file or made a commit.
func (f *Flow) beginIfChanged(ctx context.Context, s agent.Session, call agent.ToolCall) {
	for _, t := range f.watched() {
		if t.stalled || f.state().Live() || !f.on() {
			continue
		}
		work, err := t.repo.Since(ctx, t.edits)
		changed := len(work.Paths) > 0 || committedSince(ctx, t.repo, t.head)
		if len(work.Entangled) > 0 && !changed && f.usable(s) {
			f.mentionLeftOut(work)
		}
		if err == nil && changed {
			err = f.begin(ctx, s, t, work, opensRequest(s, call))
		}
		t.untouched, t.stalled = err == nil && !changed && len(work.Entangled)+len(work.Flagged) == 0, err != nil
		f.keep(t)
		f.cannotStart(err)
		if f.state().Live() {
			f.openDraft(ctx, s)
			return
		}
	}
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
func (f *Flow) beginOnRequest(ctx context.Context, s agent.Session) error {
	if err := f.lookBefore(ctx, s, agent.ToolCall{}); err != nil {
		return err
	}
	trees := slices.DeleteFunc(f.watched(), func(t tree) bool { return t.untouched })
	if len(trees) == 0 {
		return domain.Refuse("no-clone", "Pi's folder is in no clone, and the session has changed none. Change a file in one first.")
	}
	work, err := trees[0].repo.Since(ctx, trees[0].edits)
	if err != nil {
		return err
	}
	return f.begin(ctx, s, trees[0], work, false)
}

// committedSince tells a new commit from a pull or a switch of branches.
func committedSince(ctx context.Context, repo *git.Repo, old string) bool {
	last := repo.Moves(ctx, 1)
	return len(last) > 0 && last[0].Commit != old && strings.HasPrefix(last[0].Action, "commit")
}

// begin asks for the grant, and records the answer. Opened says that the change
// itself has opened the branch's request.
func (f *Flow) begin(ctx context.Context, s agent.Session, t tree, work git.Work, opened bool) error {
	if !s.HasUI && !flagged(s) {
		return domain.Refuse("no-ui", "With no UI, only the flag --pr-flow grants it. The changes stay uncommitted.")
	}
	offer, err := f.makeOffer(ctx, t, work)
	if err != nil {
		return err
	}
	if offer.NewBranch && len(work.Paths)+offer.Unpushed == 0 && (offer.Fresh || t.head == offer.Start) && (!s.HasUI || len(work.Earlier) == 0) {
		return domain.Refuse("no-change", "The session has changed nothing, so there is nothing to publish.")
	}
	offer.Existing = offer.Existing && !opened
	command, err := f.ask(ctx, s, offer)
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
		if domain.RefusalCode(err) != "no-ui" {
			f.note("Once that is fixed, call pr_flow publish.")
		}
	}
}
