// Package heralding runs /herald.
package heralding

import (
	"docket/cmd/internal/workflow"
)

// Herald is the feature's state in one session.
type Herald struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host) *Herald { return &Herald{} }

// Feature returns what it adds to Pi.
func (*Herald) Feature() workflow.Feature { return workflow.Feature{} }

// Mode returns the mode of the run in progress (commit, request or full), or ""
// if there is none. It does no I/O.
func (*Herald) Mode() string { return "" }
