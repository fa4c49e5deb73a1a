package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"docket/eventstore/lock"
	"docket/forge/local/internal/raw"
)

// patience bounds the wait for another process.
var patience = 10 * time.Second

// nextLook paces that wait.
var nextLook = func() <-chan time.Time { return time.After(20 * time.Millisecond) }

// act runs a command that publishes the commit id, locally or remotely. Git
// outlives a parent that is killed, so it inherits a lock for awaitOrphan.
func (r *Repo) act(ctx context.Context, id string, args []string) (Printed, error) {
	acting, command := lock.Shared(r.actLock(id)), raw.Command{Args: args}
	defer acting.Release()
	// Where files cannot be locked, a crash is settled without the wait.
	if held, _ := acting.Try(); held {
		command.Inherit = []*os.File{acting.File()}
	}
	return r.Run(ctx, command)
}

func (r *Repo) actLock(id string) string { return filepath.Join(r.GitDir, "docket-acting-"+id) }

// awaitOrphan waits for a command that act started in a process since killed.
// A daemon started by a hook may hold the lock for ever, so the wait is bounded.
func (r *Repo) awaitOrphan(ctx context.Context, id string) error {
	if !await(ctx, func() bool { return !lock.Shared(r.actLock(id)).Held() }) {
		return fmt.Errorf("a git command from the interrupted attempt may still be running in %s", r.Top)
	}
	lock.Discard(r.actLock(id))
	return nil
}

// await reports whether ready came true before patience or ctx ran out.
func await(ctx context.Context, ready func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !ready() {
		select {
		case <-ctx.Done():
			return false
		case <-nextLook():
		}
	}
	return true
}
