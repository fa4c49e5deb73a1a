package guard

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/guard"
	"docket/eventstore"
)

// RecordAndLeave logs a hook's question in a process that then exits. An agent
// is waiting, so it runs no git and reads nothing from the log.
func RecordAndLeave(ctx context.Context, eng *engine.Engine, session string, asked guard.Asked) error {
	store, err := eventstore.Open(ctx, eng.Paths.Database())
	if err != nil {
		return err
	}
	_, err = store.Append(ctx, eventstore.Batch{
		Stream: guard.Machine.Stream(newCommandID()), Time: eng.Now(), Events: []domain.Event{asked},
		Scope: eventstore.Scope{Session: session, Repo: topFolder(asked.Dir)},
	})
	return errors.Join(err, store.Leave())
}

// topFolder returns that of the working tree around dir, or "".
func topFolder(dir string) string {
	dir, _ = filepath.EvalSymlinks(dir) // A folder that is not there gives "".
	for ; filepath.Dir(dir) != dir && dir != ""; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}
