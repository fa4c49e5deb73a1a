// Package watching follows changes until they merge.
package watching

import (
	"docket/cmd/internal/workflow"
)

// Watcher is the feature's state in one session.
type Watcher struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host) *Watcher { return &Watcher{} }

// Feature returns what it adds to Pi.
func (*Watcher) Feature() workflow.Feature { return workflow.Feature{} }
