package sidecar

import (
	"context"
	"slices"

	"docket/cmd/internal/agent"
	"docket/domain"
)

// Dialog is a question as the extension gets it: inert, and with the words that
// go around it.
type Dialog struct {
	agent.Question
	Words map[string]string `json:"words"`
}

// DialogOf prepares a question for the extension.
func DialogOf(q agent.Question) Dialog {
	q.Title, q.Detail = domain.Isolate(domain.Visible(q.Title)), domain.Isolate(domain.Visible(q.Detail))
	q.Draft = domain.Visible(q.Draft)
	q.Warnings, q.Options = slices.Clone(q.Warnings), slices.Clone(q.Options)
	for i, warning := range q.Warnings {
		q.Warnings[i] = domain.Isolate(domain.OneLine(warning))
	}
	for i, option := range q.Options {
		q.Options[i].Label, q.Options[i].Asks = domain.OneLine(option.Label), domain.OneLine(option.Asks)
	}
	heading := "Docket asks"
	if q.Irreversible {
		heading = "CANNOT BE UNDONE"
	}
	return Dialog{q, map[string]string{
		"heading":   heading,
		"countdown": "% s left",
		"position":  "lines %-% of % · ←→ scroll",
		"waiting":   "↓ to choose · esc to refuse · typing goes to the editor",
		"typing":    "ctrl+r to answer · until then your keys go to the editor",
		"choosing":  "↑↓ to choose · enter to confirm · esc to refuse",
	}}
}

func (h *host) Ask(ctx context.Context, question agent.Question) (agent.Reply, error) {
	dialog := DialogOf(question)
	reply, err := ask[agent.Reply](ctx, h, "ask", dialog)
	if err != nil || reply.Choice == "" {
		return reply, err
	}
	// A remote client can answer with any text.
	i := slices.IndexFunc(dialog.Options, func(option agent.Option) bool { return option.Label == reply.Choice })
	if i < 0 {
		return agent.Reply{Dismissed: true}, nil
	}
	reply.Choice = question.Options[i].Label
	return reply, nil
}
