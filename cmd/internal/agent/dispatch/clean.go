package dispatch

import (
	"context"

	"docket/cmd/internal/agent"
	"docket/domain"
)

// cleaning is the host as features see it. With the results of the hooks, it is
// the only way by which Docket's text reaches an agent, and so a model. It takes
// out secrets, and keeps control characters from reaching a terminal.
//
// A question is passed on whole: only the user sees it, and it must show all
// that they would allow.
type cleaning struct {
	agent.Host
	redact func(string) string
}

func (c cleaning) clean(text string) string { return domain.Visible(c.redact(text)) }

// shown is for text that no model reads, since one could copy an isolate into a file's name.
func (c cleaning) shown(text string) string { return domain.Isolate(c.clean(text)) }

func (c cleaning) Notify(level agent.Level, text string) { c.Host.Notify(level, c.shown(text)) }

func (c cleaning) Status(key, text string) {
	c.Host.Status(key, domain.Isolate(domain.OneLine(c.redact(text))))
}

func (c cleaning) Progress(callID, text string) { c.Host.Progress(callID, c.shown(text)) }

func (c cleaning) Send(ctx context.Context, message agent.Message) (agent.Presence, error) {
	message.Text, message.Expanded = c.redact(message.Text), domain.Isolate(c.redact(message.Expanded))
	if shown := domain.Isolate(message.Text); shown != message.Text {
		message.Shown = shown
	}
	return c.Host.Send(ctx, message)
}

func (c cleaning) Complete(ctx context.Context, request agent.Completion) (agent.Answer, error) {
	request.System, request.Prompt = c.redact(request.System), c.redact(request.Prompt)
	return c.Host.Complete(ctx, request)
}
