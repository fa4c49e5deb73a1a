// Package noticing delivers notices to a session.
package noticing

import (
	"docket/cmd/internal/workflow"
)

// Outbox is the feature's state in one session.
type Outbox struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host) *Outbox { return &Outbox{} }

// Feature returns what it adds to Pi.
func (*Outbox) Feature() workflow.Feature { return workflow.Feature{} }
