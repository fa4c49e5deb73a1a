package dispatch

import (
	"docket/cmd/internal/agent"
	"docket/domain"
)

// escaping keeps control characters in what features show from reaching a terminal.
type escaping struct{ agent.Host }

func (e escaping) Notify(level agent.Level, text string) { e.Host.Notify(level, domain.Visible(text)) }

func (e escaping) Status(key, text string) { e.Host.Status(key, domain.OneLine(text)) }

func (e escaping) Progress(callID, text string) { e.Host.Progress(callID, domain.Visible(text)) }
