package herald

import (
	"context"
	"fmt"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain/herald"
	"docket/eventstore"
)

func selectionOf(s agent.Session) herald.Selection {
	return herald.Selection{Model: s.Model, Thinking: s.Thinking}
}

// borrowModel switches to the model and thinking level of Herald's settings.
func (h *Herald) borrowModel(ctx context.Context, s agent.Session, process string) error {
	if s.NoModels {
		return nil
	}
	settings := h.readSettings(s)
	loggedIn, err := h.catalog(ctx, settings)
	if err != nil {
		return err
	}
	chat := selectionOf(s)
	chosen, warnings := settings.Choose(chat, loggedIn)
	h.warn(warnings...)
	if chosen == chat {
		return nil
	}
	// Recorded first: Pi keeps a selection through a crash.
	if _, _, err := h.loan.Do(ctx, herald.Switch{From: chat, To: chosen, Process: process}); err != nil {
		return err
	}
	now, err := h.host.Select(ctx, chosen.Model, chosen.Thinking)
	if err != nil {
		return err
	}
	h.warn(settings.Shortfall(chosen, selectionOf(now)))
	_, _, err = h.loan.Do(ctx, herald.Switch{From: chat, To: selectionOf(now), Process: process})
	return err
}

func (h *Herald) readSettings(s agent.Session) *modelSettings {
	files, problems := h.engine.Paths.PiSettings(s.Dir, s.Trusted)
	for _, problem := range problems {
		h.warn(fmt.Sprintf("Herald ignores a settings file: %v. Fix it before the next /herald.", problem))
	}
	settings := &modelSettings{}
	for _, file := range files {
		settings.Add(file.Path, file.Fields["herald"])
	}
	return settings
}

func (h *Herald) catalog(ctx context.Context, settings *modelSettings) (map[string]bool, error) {
	if !settings.NamesModel() {
		return nil, nil
	}
	models, err := h.host.Models(ctx)
	loggedIn := map[string]bool{}
	for _, model := range models {
		loggedIn[model.Name] = model.LoggedIn
	}
	return loggedIn, err
}

// returnModel gives the chat its selection back. If Pi is gone, the loan stays
// in the log for the session's next start.
func (h *Herald) returnModel(ctx context.Context, restore herald.Restore) error {
	loan := h.loan.State()
	if loan.Process == "" {
		return nil
	}
	now, err := h.host.Session(ctx)
	if err != nil {
		return err
	}
	due := loan.Due(selectionOf(now))
	if now, err = h.host.Select(ctx, due.Model, due.Thinking); err != nil {
		return err
	}
	restore.To = selectionOf(now)
	h.warn(restoreWarning(due, restore.To))
	_, _, err = h.loan.Do(ctx, restore)
	return err
}

// inheritLoan restores the selection in a fork that was cut during a run.
func (h *Herald) inheritLoan(ctx context.Context, s agent.Session) error {
	parent, err := engine.Open(h.engine, herald.Selections, s.Previous, eventstore.Scope{}).Load(ctx)
	if err == nil && parent.Forked && parent.Current == selectionOf(s) {
		_, err = h.host.Select(ctx, parent.Owed.Model, parent.Owed.Thinking)
	}
	return err
}

func (h *Herald) onSelected(ctx context.Context, s agent.Session, setting string) (err error) {
	if h.loan.State().Process != "" {
		_, _, err = h.loan.Do(ctx, herald.Observe{Setting: setting, To: selectionOf(s)})
	}
	return err
}

func (h *Herald) warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			h.host.Notify(agent.Warning, warning)
		}
	}
}
