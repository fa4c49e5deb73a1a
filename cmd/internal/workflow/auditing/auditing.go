// Package auditing shows the inbox in Pi.
package auditing

import (
	"docket/cmd/internal/workflow"
)

// Inbox is the feature's state in one session.
type Inbox struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host) *Inbox { return &Inbox{} }

// Feature returns what it adds to Pi.
func (*Inbox) Feature() workflow.Feature { return workflow.Feature{} }
