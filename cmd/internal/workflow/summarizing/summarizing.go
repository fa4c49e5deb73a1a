// Package summarizing summarises git's output.
package summarizing

import (
	"docket/cmd/internal/workflow"
)

// Summarizer is the feature's state in one session.
type Summarizer struct{}

// New returns the feature for one session.
func New(*workflow.Engine, workflow.Host) *Summarizer { return &Summarizer{} }

// Feature returns what it adds to Pi.
func (*Summarizer) Feature() workflow.Feature { return workflow.Feature{} }
