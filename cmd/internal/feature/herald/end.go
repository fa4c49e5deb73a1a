package herald

import (
	"context"
	"errors"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain/herald"
	"docket/eventstore"
)

func (h *Herald) onStart(ctx context.Context, s agent.Session, reason string) error {
	// Pi keeps tools active across a reload or a crash.
	h.host.SetTools(false, h.toolNames()...)
	h.host.Status(label, "")
	h.loan = engine.Open(h.engine, herald.Selections, s.ID, eventstore.Scope{Session: s.ID})
	if err := h.resumeSetup(ctx, s, reason); err != nil || !h.engine.HasLog() {
		return err
	}
	if reason == "fork" {
		return h.inheritLoan(ctx, s)
	}
	loan, err := h.loan.Load(ctx)
	if err != nil || loan.Process == "" || h.engine.Alive(loan.Process) {
		return err
	}
	return h.returnModel(ctx, herald.Restore{})
}

func (h *Herald) onStop(ctx context.Context, _ agent.Session, reason string) error {
	h.stopStarting()
	h.noteSetup(ctx)
	h.lifecycle.Lock()
	defer h.lifecycle.Unlock()
	if h.run.Load() == nil {
		return nil
	}
	summary := map[string]string{"quit": "the agent quit", "lost": "the agent ended", "reload": "Pi reloaded"}[reason]
	if summary == "" {
		summary = "the session changed"
	}
	return errors.Join(h.close(ctx, h.run.Load(), herald.Interrupted, summary), h.returnModel(ctx, herald.Restore{Forking: reason == "fork"}))
}

func (h *Herald) onSettled(ctx context.Context, _ agent.Session, outcome string) error {
	h.call.Store(nil)
	h.noteSetup(ctx)
	switch outcome {
	case "aborted":
		return h.leave(ctx, herald.Cancelled, "the agent was stopped")
	case "error":
		return h.leave(ctx, herald.Failed, "the model failed")
	}
	return h.rest(ctx)
}

// rest is for when neither the model nor Docket has anything more to do.
func (h *Herald) rest(ctx context.Context) error {
	r, err := h.active()
	if err != nil || r.performing.Load() {
		return h.tidyIfIdle(ctx)
	} else if end, lapses := r.State().Lapse(); lapses {
		return h.leave(ctx, end.Outcome, end.Summary)
	}
	h.showStatus(r, "waiting for your reply")
	return nil
}

// The proposal and the brief may not be on the new branch of the session.
func (h *Herald) onNavigated(ctx context.Context, _ agent.Session) error {
	return h.leave(ctx, herald.Interrupted, "the session moved to another branch")
}

func (h *Herald) cancel(ctx context.Context) error {
	if !h.stopStarting() && !h.running() {
		h.host.Notify(agent.Info, "No Herald run is active.")
		return nil
	}
	err := h.leave(ctx, herald.Cancelled, "")
	h.host.Abort()
	return err
}

// leave ends the active run, if there is one, and tells the person.
func (h *Herald) leave(ctx context.Context, outcome herald.Outcome, summary string) (err error) {
	if r, inactive := h.active(); inactive == nil {
		r.stop() // before the lock, which a slow recovery may hold
		h.lifecycle.Lock()
		err = h.close(ctx, r, outcome, summary)
		h.lifecycle.Unlock()
		if r.State().Unfinished() {
			h.host.Notify(agent.Info, r.State().Ended.String()+". What was done stays done; /herald resume offers the rest.")
		}
	}
	return errors.Join(err, h.tidyIfIdle(ctx))
}

// close stops a run's work and ends it. Even if that cannot be recorded, the
// run is dead to this process.
func (h *Herald) close(ctx context.Context, r *run, outcome herald.Outcome, summary string) error {
	defer h.host.Status(label, "")
	r.stop()
	r.working.Lock()
	defer r.working.Unlock()
	if r.State().Active() {
		defer h.takeBackIfDeclined(ctx, r, outcome)
	}
	return r.end(ctx, outcome, summary)
}

func (r *run) end(ctx context.Context, outcome herald.Outcome, summary string) (err error) {
	if !r.State().Active() {
		return nil
	}
	if proposal := r.State().Proposal; proposal.Open {
		_, err = r.actor.Settle(ctx, proposal, r.record)
	}
	if err == nil {
		_, _, err = r.Do(ctx, herald.End{Outcome: outcome, Summary: summary})
	}
	return err
}

// tidyIfIdle leaves the model in place while it is giving its last answer.
// onSettled follows that.
func (h *Herald) tidyIfIdle(ctx context.Context) error {
	if h.run.Load() == nil {
		return nil
	}
	h.lifecycle.Lock()
	defer h.lifecycle.Unlock()
	if s, err := h.host.Session(ctx); err != nil || !s.Idle {
		return err
	}
	return h.tidy(ctx)
}

// tidy gives the chat back as it was before a run that is over.
func (h *Herald) tidy(ctx context.Context) error {
	if h.running() || h.run.Swap(nil) == nil {
		return nil
	}
	h.offerTools()
	defer h.host.Status(label, "")
	return h.returnModel(ctx, herald.Restore{})
}
