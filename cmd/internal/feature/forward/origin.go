package forward

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/eventstore/lock"
)

// originFile is beside the log rather than in it, so that a log that was
// replaced cannot pass for a new machine's.
func originFile(paths settings.Paths) string { return filepath.Join(paths.Data, "origin") }

// Origin returns the name under which this machine forwards, or "" if it never has.
func Origin(paths settings.Paths) string {
	text, _ := os.ReadFile(originFile(paths))
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
}

// newOrigin makes up a name for this machine.
func newOrigin() string {
	host, _ := os.Hostname()
	return engine.NewID(cmp.Or(os.Getenv("USER"), "docket") + "@" + host)
}

// claimOrigin returns the machine's name, which is the given one if it has none.
func claimOrigin(ctx context.Context, paths settings.Paths, name string) (string, error) {
	turn := lock.Exclusive(originFile(paths))
	if err := turn.Wait(ctx); err != nil {
		return "", err
	}
	defer turn.Leave()
	if known := Origin(paths); known != "" {
		return known, nil
	}
	return name, os.WriteFile(originFile(paths), []byte(name+"\n"), 0o600)
}
