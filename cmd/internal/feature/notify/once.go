package notify

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// remembered is how long a merge is known to have been told of.
const remembered = 30 * 24 * time.Hour

// first reports whether no process has asked about key before. A flow and each
// session's watch find the same merge, and the user wants to hear of it once.
func (n *Notifier) first(key string) bool {
	folder := filepath.Join(n.engine.Paths.Data, "notified")
	marks, _ := os.ReadDir(folder) // It may not exist yet.
	for _, mark := range marks {
		if info, err := mark.Info(); err == nil && time.Since(info.ModTime()) > remembered {
			_ = os.Remove(filepath.Join(folder, mark.Name())) // Another process may have.
		}
	}
	n.trouble(os.MkdirAll(folder, 0o700))
	mark, err := os.OpenFile(filepath.Join(folder, fmt.Sprintf("%.16x", sha256.Sum256([]byte(key)))), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		n.trouble(mark.Close())
	}
	return !errors.Is(err, os.ErrExist)
}
