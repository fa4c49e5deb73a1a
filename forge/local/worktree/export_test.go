package worktree

import "testing"

// Allow lowers the number of files that are saved at one time, for a test that does not run in parallel.
func Allow(t *testing.T, files int) {
	usual := fullAllowance
	fullAllowance.files = files
	t.Cleanup(func() { fullAllowance = usual })
}

// Abandon leaves a recording as its process's death would.
func Abandon(r *Recording) { r.note.Abandon() }
