package herald

import (
	"context"
	"errors"
	"os"
	"path"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/projections/query"
)

func (h *Herald) recoverInBackground(ctx context.Context, s agent.Session) error {
	h.lifecycle.Lock()
	defer h.lifecycle.Unlock()
	return h.recoverRuns(ctx, s)
}

// recoverRuns settles and ends the runs of this working tree whose process has
// died. Other trees are left to sessions that have their environment.
func (h *Herald) recoverRuns(ctx context.Context, s agent.Session) error {
	if !h.engine.HasLog() {
		return nil
	}
	store, err := h.engine.Store(ctx)
	if err != nil {
		return err
	}
	open, err := query.OpenRuns(ctx, store)
	if err != nil || len(open) == 0 {
		return err
	}
	repo, err := git.Open(ctx, s.Dir)
	if errors.Is(err, git.ErrNotRepository) || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, started := range open {
		if err == nil && started.Repo == repo.Top {
			err = h.recoverRun(ctx, h.open(path.Base(started.Stream), started.Session, repo))
		}
	}
	return err
}

func (h *Herald) recoverRun(ctx context.Context, r *run) error {
	state, err := r.Load(ctx)
	if errors.Is(err, step.ErrUnknownKind) {
		return nil // It is for the newer Docket that wrote it to settle.
	}
	if err != nil || !state.Active() || !h.abandoned(r.id, state.Process) {
		return err
	}
	// Another session that is starting may get there first.
	if err := r.end(ctx, herald.Interrupted, "its process ended"); err != nil && domain.RefusalCode(err) != "no-attempt" {
		return err
	}
	text := "A Herald run in this repository was interrupted."
	if results := r.State().Proposal.Results; state.Proposal.Open {
		text += " Its last step, " + state.Proposal.Current().String() + ", is " + results[len(results)-1].String()
	}
	text = strings.TrimSuffix(text, ".") + "."
	if r.State().Unfinished() {
		text += " /herald resume offers what remains."
	}
	h.host.Notify(agent.Warning, text)
	return nil
}

// abandoned also covers a run of this process whose end could not be recorded.
func (h *Herald) abandoned(id, process string) bool {
	if own, _ := h.engine.Process(); process != own {
		return !h.engine.Alive(process)
	}
	r, err := h.active()
	return err != nil || r.id != id
}

// resume offers what remains of the working tree's last run, for a fresh
// approval and, as long as it still fits, without a model call.
func (h *Herald) resume(ctx context.Context, s agent.Session, r *run) error {
	id, last, err := h.lastRun(ctx, r.actor.Repo)
	if err != nil {
		return err
	} else if !last.Unfinished() {
		return domain.Refuse("nothing-to-resume", "No Herald run in this repository has anything left to do. Start one with /herald.")
	}
	start := herald.Start{Mode: last.Mode, Resumes: id}
	proposal, err := r.offerAgain(ctx, last.Proposal)
	if domain.RefusalCode(err) != "" {
		if len(last.Proposal.Remaining()) > 0 {
			h.host.Notify(agent.Info, "The last proposal no longer fits, so Herald starts afresh. "+err.Error())
		}
		if last.Stage == herald.RequestStage {
			start.Mode = herald.RequestMode
		}
		return h.fresh(ctx, s, r, start)
	} else if err != nil {
		return err
	}
	start.Stage = herald.Proposed(proposal).Stage()
	if err := h.activate(ctx, s, r, start); err != nil {
		return err
	}
	if _, err := h.host.Send(ctx, agent.Message{Kind: label, Text: rules(start.Mode), Hidden: true}); err != nil {
		return err
	}
	proposal.Reason = "This is what remains of the last run. An approval ends with its run."
	_, err = h.propose(ctx, r, proposal)
	return err
}

func (h *Herald) lastRun(ctx context.Context, repo *git.Repo) (id string, state herald.State, err error) {
	store, err := h.engine.Store(ctx)
	if err != nil {
		return "", state, err
	}
	last, err := query.LastRun(ctx, store, repo.Top)
	if err != nil || len(last) == 0 {
		return "", state, err
	}
	id = path.Base(last[0].Stream)
	state, err = engine.Open(h.engine, herald.Machine, id, last[0].Scope).Load(ctx)
	return id, state, err
}

// offerAgain plans the steps anew, which looks at the repository and the forge.
func (r *run) offerAgain(ctx context.Context, last step.Sequence) (herald.Propose, error) {
	steps := last.Remaining()
	if len(steps) == 0 {
		return herald.Propose{}, domain.Refuse("nothing-remains", "No step remains.")
	} else if request := step.RequestIn(last.Steps); request != nil {
		return r.planRequest(ctx, requestArgs{SourceBranch: request.Source, TargetBranch: request.Target, Draft: request.Draft, Wish: step.WishOf(steps)})
	}
	return r.replan(ctx, steps, nil)
}
