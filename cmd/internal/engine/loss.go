package engine

import (
	"os"
	"slices"

	"docket/eventstore"
)

// Loss says that the log was deleted, moved or replaced under this process,
// which has since recovered.
type Loss struct {
	eventstore.Loss
	Path string
	// Config names config.toml if that has gone too.
	Config string
}

// String tells the user what has happened and what to do.
func (l Loss) String() string {
	if l.Config != "" {
		return l.ofTheLog() + " " + l.Config + " has gone too: your settings do not apply until you put it back."
	}
	return l.ofTheLog()
}

func (l Loss) ofTheLog() string {
	if l.Restored {
		return "Docket's log " + l.Path + " was deleted or moved while in use. Docket has put it back, with every event. " +
			"To start a new log, first quit every session and `docket serve`."
	}
	return "Docket's log " + l.Path + " was removed or replaced while in use, and Docket goes on with the one that is there now. " +
		"The approvals, PR flows and watches that it lacks have ended: start again those that you need."
}

// OnLoss adds a listener. Appends wait for it, so it must not use the log.
func (e *Engine) OnLoss(listen func(Loss)) {
	e.listening.Lock()
	defer e.listening.Unlock()
	e.listeners = append(e.listeners, listen)
}

func (e *Engine) lost(loss eventstore.Loss) {
	e.Log().Warn("the log's file was lost while in use", "restored", loss.Restored)
	e.stayAlive()
	told := Loss{Loss: loss, Path: e.Paths.Database()}
	if _, err := os.Stat(e.Paths.Config); err != nil && e.configured.Load() {
		told.Config = e.Paths.Config
	}
	e.listening.Lock()
	listeners := slices.Clone(e.listeners)
	e.listening.Unlock()
	for _, listen := range listeners {
		listen(told)
	}
}
