package channel

import (
	"net"
	"os"
	"path/filepath"
	"time"

	"docket/cmd/internal/shim"
)

// Retire turns the shims below parent that are older than cutoff, and have no
// sidecar, into plain links to the real programs. They are not removed, because
// tools such as CMake remember where they found git.
func Retire(parent string, cutoff time.Time) {
	entries, _ := os.ReadDir(parent) // Tidying can wait for another day.
	for _, entry := range entries {
		folder := filepath.Join(parent, entry.Name())
		if info, err := os.Stat(filepath.Join(folder, shim.SessionFile)); err == nil && info.ModTime().Before(cutoff) && !live(folder) {
			retire(folder)
		}
	}
}

func live(folder string) bool {
	s, _ := shim.ReadSession(folder)
	conn, err := net.Dial("unix", s.Socket)
	return err == nil && conn.Close() == nil
}

func retire(folder string) {
	claim := claimOn(folder)
	defer claim.Release()
	if free, _ := claim.Try(); !free {
		return
	}
	for _, name := range shim.Programs {
		link := filepath.Join(folder, name)
		if _, program, err := shim.Locate(link); os.Remove(link) == nil && err == nil {
			_ = os.Symlink(program, link)
		}
	}
	for _, name := range append([]string{shim.StartupFile, shim.SessionFile}, shim.Helpers...) {
		_ = os.Remove(filepath.Join(folder, name))
	}
}
