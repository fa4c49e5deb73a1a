package herald

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/herald"
	"docket/forge/local/git"
)

func (h *Herald) command(ctx context.Context, s agent.Session, args string) error {
	word, wishes, _ := strings.Cut(strings.Join(strings.Fields(args), " "), " ")
	word = strings.ToLower(word)
	switch word {
	case "", "commit", "request", "full":
		return h.begin(ctx, s, func(ctx context.Context, s agent.Session, r *run) error {
			r.wishes = wishes
			return h.fresh(ctx, s, r, herald.Start{Mode: cmp.Or(herald.Mode(word), herald.FullMode)})
		})
	case amend, rewrite:
		return h.begin(ctx, s, func(ctx context.Context, s agent.Session, r *run) error {
			r.wishes, r.change = wishes, word
			return h.fresh(ctx, s, r, herald.Start{Mode: herald.CommitMode})
		})
	case "resume":
		return h.begin(ctx, s, h.resume)
	case "edit":
		return h.edit(ctx, s, wishes)
	case "cancel":
		return h.cancel(ctx)
	}
	return domain.Refuse("usage", "Herald has no mode %q. Type /herald, or /herald commit, request, amend, rewrite, edit, resume or cancel.", word)
}

// begin hands a new run to launch, once nothing stands in its way.
func (h *Herald) begin(ctx context.Context, s agent.Session, launch func(context.Context, agent.Session, *run) error) error {
	h.lifecycle.Lock()
	defer h.lifecycle.Unlock()
	switch {
	case h.Mode() != "":
		return domain.Refuse("run-active", "A Herald run is already active. Reply to it, or leave it with /herald cancel.")
	case !s.HasUI:
		return domain.Refuse("no-ui", "Herald needs a person to approve its proposal. Run /herald in an interactive session.")
	case !s.Idle:
		return domain.Refuse("busy", "The agent is working. Wait for it, or press Esc, then run /herald again.")
	case s.Model == "" && !s.NoModels:
		return domain.Refuse("no-model", "Herald needs a model. Choose one with /login and /model.")
	}
	repo, err := git.Open(ctx, s.Dir)
	if errors.Is(err, git.ErrNotRepository) {
		return domain.Refuse("no-repository", "%s is not in a git repository. Run git init, or start the agent in one.", s.Dir)
	} else if err != nil {
		return err
	}
	if light, err := h.active(); err == nil {
		if err := h.close(ctx, light, herald.Cancelled, "/herald took its place"); err != nil {
			return err
		}
	}
	h.host.Status(label, "Herald: reading the repository")
	r := h.open(engine.NewID("run"), s.ID, repo)
	h.starting.Store(r)
	start, cancel := r.within(ctx)
	defer cancel()
	if err = errors.Join(h.tidy(ctx), h.recoverRuns(start, s)); err == nil {
		err = launch(start, s, r)
	}
	if h.starting.Swap(nil) == nil {
		return errors.Join(h.close(ctx, r, herald.Cancelled, ""), h.tidy(ctx))
	} else if err != nil {
		return errors.Join(err, h.close(ctx, r, herald.Failed, err.Error()), h.tidy(ctx))
	}
	return nil
}

// stopStarting gives up a /herald that has not returned, and reports whether there was one.
func (h *Herald) stopStarting() bool {
	r := h.starting.Swap(nil)
	if r != nil {
		r.stop()
	}
	return r != nil
}

// fresh starts a run by briefing the model. Whatever would make the run fail
// for certain is found before the model is called.
func (h *Herald) fresh(ctx context.Context, s agent.Session, r *run, start herald.Start) (err error) {
	var brief string
	start.Stage = herald.RequestStage
	if start.Mode != herald.RequestMode {
		if brief, err = r.commitBrief(ctx, start.Mode); err == nil {
			start.Stage = herald.CommitStage
		} else if start.Mode != herald.FullMode || domain.RefusalCode(err) != "nothing-to-commit" {
			return err
		}
	}
	if start.Stage == herald.RequestStage {
		if brief, err = r.requestBrief(ctx); err != nil {
			return err
		}
	}
	if err := h.activate(ctx, s, r, start); err != nil {
		return err
	}
	h.showStatus(r, "planning")
	return h.instruct(ctx, rules(start.Mode)+brief)
}

func (h *Herald) activate(ctx context.Context, s agent.Session, r *run, start herald.Start) (err error) {
	start.Clone = r.actor.Repo.LinkedTo()
	if start.Process, err = h.engine.Process(); err != nil {
		return err
	}
	if _, _, err := r.Do(ctx, start); err != nil {
		return err
	}
	r.byDialog = s.DialogsOnly
	h.run.Store(r)
	if !start.Light || s.DialogsOnly {
		h.offerTools()
	}
	if start.Light {
		return nil
	}
	return h.borrowModel(ctx, s, start.Process)
}
