// Package guarding gates the agent's commands.
package guarding

import (
	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/heralding"
	"docket/cmd/internal/workflow/reviewing"
)

// Guard is the feature's state in one session.
type Guard struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host, *heralding.Herald, *reviewing.Flow) *Guard { return &Guard{} }

// Feature returns what it adds to Pi.
func (*Guard) Feature() workflow.Feature { return workflow.Feature{} }
