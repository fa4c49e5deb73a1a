package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// patience bounds the wait for another process.
var patience = 10 * time.Second

// act runs a command that publishes the commit id, locally or remotely. Git
// outlives a parent that is killed, so it inherits a lock for awaitOrphan.
func (r *Repo) act(ctx context.Context, id string, args []string) (Printed, error) {
	lock, err := os.OpenFile(r.actLock(id), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return Printed{}, err
	}
	defer lock.Close()
	defer os.Remove(lock.Name())
	// Where files cannot be locked, awaitOrphan cannot either, and says so.
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_SH)
	return r.Run(ctx, Command{Args: args, inherit: []*os.File{lock}})
}

func (r *Repo) actLock(id string) string { return filepath.Join(r.GitDir, "docket-acting-"+id) }

// awaitOrphan waits for a command that act started in a process since killed.
// A daemon started by a hook may hold the lock for ever, so the wait is bounded.
func (r *Repo) awaitOrphan(ctx context.Context, id string) error {
	lock, err := os.Open(r.actLock(id))
	if err != nil {
		return nil // Without the file, nothing was left running.
	}
	defer lock.Close()
	if !await(ctx, func() bool { return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil }) {
		return fmt.Errorf("a git command from the interrupted attempt may still be running in %s", r.Top)
	}
	_ = os.Remove(lock.Name()) // An unlocked file misleads nobody.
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
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}
