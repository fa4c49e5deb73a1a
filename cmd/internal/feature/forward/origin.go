package forward

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/eventstore"
	"docket/eventstore/team"
)

// originFile is beside the log rather than in it, so that a log that was
// replaced cannot pass for a new machine's.
func originFile(paths settings.Paths) string { return filepath.Join(paths.Data, "origin") }

func keyFile(paths settings.Paths) string { return filepath.Join(paths.Data, "signing-key") }

// Origin returns the name under which this machine forwards, or "" if it has none yet.
func Origin(paths settings.Paths) string {
	text, _ := os.ReadFile(originFile(paths))
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
}

// Key returns this machine's signing key, which is made at its first use.
func Key(ctx context.Context, paths settings.Paths) (eventstore.Key, error) {
	return eventstore.LoadKey(ctx, keyFile(paths))
}

// identity makes up a name for this machine if it has none.
func (f *forwarder) identity() (team.Machine, error) {
	f.naming.Lock()
	defer f.naming.Unlock()
	err := f.putBack()
	if err != nil {
		return team.Machine{}, err
	}
	if f.origin = Origin(f.engine.Paths); f.origin == "" {
		host, _ := os.Hostname()
		f.origin = engine.NewID(cmp.Or(os.Getenv("USER"), "docket") + "@" + host)
		err = f.writeName()
	}
	return team.Machine{Origin: f.origin, Key: f.key}, err
}

func (f *forwarder) writeName() error {
	return os.WriteFile(originFile(f.engine.Paths), []byte(f.origin+"\n"), 0o600)
}

// putBack restores the name and the key if they have gone with their folder, or
// the next start would forward the log as another machine's. A name that has gone
// alone was given up.
func (f *forwarder) putBack() error {
	if _, err := os.Stat(keyFile(f.engine.Paths)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if f.origin != "" && Origin(f.engine.Paths) == "" {
		if err := f.writeName(); err != nil {
			return err
		}
	}
	return f.key.Save(keyFile(f.engine.Paths))
}

func (f *forwarder) keepIdentity() {
	f.naming.Lock()
	defer f.naming.Unlock()
	if err := f.putBack(); err != nil {
		f.engine.Log().Error("the machine's name and key could not be put back", "origin", f.origin, "error", err)
	}
}

// DropName has this machine go on under a new name.
func DropName(ctx context.Context, eng *engine.Engine) error {
	store, err := eng.Store(ctx)
	if err == nil {
		err = store.Update(ctx, func(tx *sql.Tx) error { return eventstore.Seek(ctx, tx, sentCheckpoint, 0) })
	}
	if err == nil {
		err = os.Remove(originFile(eng.Paths))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
