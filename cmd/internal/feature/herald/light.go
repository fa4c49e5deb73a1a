package herald

import (
	"context"
	"errors"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/herald"
	"docket/forge/local/git"
)

// A light run is one that the model begins by proposing, where a commit through
// the shell would have asked.

// openers are the tools that can begin one. With offer, they are in every request.
var openers = []string{"herald_propose_commits", "herald_propose_rewrite"}

const offer = "To commit, call herald_propose_commits, not git. Write messages in the style of git log."

// lightRules take the place of the brief that the model has not had.
const lightRules = " Do not repeat it. A plain yes is acted on without you. If their reply approves in other words, call herald_report_reply; " +
	"if it asks for a change, propose again. Any other reply ends the proposal."

func (h *Herald) onPrompt(ctx context.Context, s agent.Session) (map[string]string, error) {
	h.offered.Store(h.Wanted(ctx, s))
	h.offerTools()
	if !h.offered.Load() {
		return nil, nil
	}
	return map[string]string{label: offer}, nil
}

// offerTools gives the model the tools that it can use now. A light run's come
// only with the reply that needs them, because a new tool spoils a model's cache.
func (h *Herald) offerTools() {
	on := map[bool][]string{}
	for _, name := range h.toolNames() {
		usable := h.running() || h.offered.Load() && slices.Contains(openers, name)
		on[usable] = append(on[usable], name)
	}
	for usable, names := range on {
		h.host.SetTools(usable, names...)
	}
}

// runFor returns the active run, or else a light one that has yet to start.
func (h *Herald) runFor(ctx context.Context, s agent.Session, stage herald.Stage) (*run, error) {
	if r, err := h.active(); err == nil {
		return r, r.State().Accepts(stage)
	} else if stage != herald.CommitStage {
		return nil, err
	}
	repo, err := git.Open(ctx, s.Dir)
	if err != nil {
		return nil, err
	} else if !h.Wanted(ctx, s) {
		return nil, domain.Refuse("no-run", "No Herald run is active, and none is offered here. Commit in the usual way.")
	}
	r := h.open(engine.NewID("run"), s.ID, repo)
	r.more.Store(h.asked.Load())
	return r, nil
}

// startLight starts a run of runFor's, now that it has something to propose.
func (h *Herald) startLight(ctx context.Context, s agent.Session, r *run, first herald.Propose) error {
	if r.State().Mode != "" {
		return nil
	} else if err := herald.Approvable(first.Steps, r.actor.Terms(ctx, "")); err != nil {
		return err
	}
	h.lifecycle.Lock()
	defer h.lifecycle.Unlock()
	if err := errors.Join(h.tidy(ctx), h.recoverRuns(ctx, s)); err != nil {
		return err
	}
	return h.activate(ctx, s, r, herald.Start{Mode: herald.CommitMode, Stage: herald.CommitStage, Light: true})
}

// goOn hands the rest of the user's request back to the model after a light run.
const goOn = "The approved commits are made, and that approval covers nothing else. Go on with whatever else the user asked for, such as a push, in the usual way."
