package forward

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
)

// originFile is beside the log rather than in it, so that a log that was
// replaced cannot pass for a new machine's.
func originFile(paths settings.Paths) string { return filepath.Join(paths.Data, "origin") }

// Origin returns the name under which this machine forwards, or "" if it never has.
func Origin(paths settings.Paths) string {
	text, _ := os.ReadFile(originFile(paths))
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
}

// claimOrigin returns the machine's name, and makes one up the first time.
func claimOrigin(paths settings.Paths) (string, error) {
	lock := flock.New(originFile(paths), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if name := Origin(paths); name != "" {
		return name, nil
	}
	host, _ := os.Hostname()
	name := engine.NewID(cmp.Or(os.Getenv("USER"), "docket") + "@" + host)
	return name, os.WriteFile(originFile(paths), []byte(name+"\n"), 0o600)
}
