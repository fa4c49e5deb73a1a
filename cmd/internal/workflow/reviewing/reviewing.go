// Package reviewing runs the PR flow.
package reviewing

import (
	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/heralding"
	"docket/cmd/internal/workflow/noticing"
)

// Flow is the feature's state in one session.
type Flow struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host, *noticing.Outbox, *heralding.Herald) *Flow { return &Flow{} }

// Feature returns what it adds to Pi.
func (*Flow) Feature() workflow.Feature { return workflow.Feature{} }
