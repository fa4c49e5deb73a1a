// Package running finds the processes of Docket's that an upgrade has left behind.
package running

import (
	"os"
	"path/filepath"
	"slices"

	"docket/cmd/internal/settings"
)

// Process is a run of one of Docket's lasting commands.
type Process struct {
	ID      int
	Command string
	// Dir is its working directory.
	Dir string
}

var lasting = []string{"sidecar", "mcp", "serve", "watch"}

// Outdated returns those that use the data folder, and whose program is neither the
// installed one nor this one. It asks the system, since no lock names every one of them.
func Outdated(paths settings.Paths) (found []Process) {
	own, _ := os.Executable() // The installed one is then the measure.
	for id, args := range commandLines() {
		if id == os.Getpid() || len(args) < 2 || !slices.Contains(lasting, args[1]) {
			continue
		}
		if (filepath.Clean(args[0]) == paths.Binary() || holds(id, paths.Database())) && !runs(id, paths.Binary()) && !runs(id, own) {
			found = append(found, Process{id, args[1], workingDirectory(id)})
		}
	}
	slices.SortFunc(found, func(a, b Process) int { return a.ID - b.ID })
	return found
}
