package plugin

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// ClaudeIdleSince returns when a process of Claude Code's last became idle, by its own
// note, or the zero time if it is not. No hook says so after Esc.
func ClaudeIdleSince(process int) time.Time {
	var note struct {
		Status          string
		StatusUpdatedAt int64
	}
	text, _ := os.ReadFile(filepath.Join(Claude.home(), "sessions", fmt.Sprint(process, ".json")))
	if json.Unmarshal(text, &note) != nil || note.Status != "idle" {
		return time.Time{}
	}
	return time.UnixMilli(note.StatusUpdatedAt)
}
