package summary

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/summary"
)

// The answers in the dialogs of /git-delegate:configure that are not names.
const (
	allTools     = "All three"
	sessionModel = "The session's model"
	everywhere   = "All projects"
	thisProject  = "This project only"
	// longestMenu is how many models a dialog lists. Beyond it, one is typed.
	longestMenu = 25
)

var errDismissed = errors.New("dialog dismissed")

func (z *Summarizer) configure(ctx context.Context, s agent.Session, _ string) error {
	if !s.HasUI {
		return domain.Refuse("no-ui", `There is nobody to ask. Add "%s": {"diff": {"provider": "NAME", "model": "ID"}} to %s, and likewise "log" and "blame".`,
			SettingsKey, z.engine.Paths.UserSettings())
	}
	err := z.interview(ctx, s)
	if errors.Is(err, errDismissed) {
		z.host.Notify(agent.Info, "The models for summaries are unchanged.")
		return nil
	} else if err != nil {
		return err
	}
	return z.status(ctx, s, "")
}

func (z *Summarizer) interview(ctx context.Context, s agent.Session) error {
	r, err := z.routes(ctx, s)
	if err != nil {
		return err
	}
	kinds, err := z.askKinds(ctx)
	if err != nil {
		return err
	}
	model, err := z.askModel(ctx, r)
	if err != nil {
		return err
	}
	path, err := z.askFile(ctx, s)
	if err != nil {
		return err
	}
	return z.save(path, model, kinds)
}

func (z *Summarizer) choose(ctx context.Context, title string, options ...string) (string, error) {
	reply, err := z.host.Ask(ctx, agent.Question{Title: title, Options: agent.Choices(options...)})
	answer := cmp.Or(reply.Choice, strings.TrimSpace(reply.Text))
	if err == nil && answer == "" {
		err = errDismissed
	}
	return answer, err
}

func (z *Summarizer) askKinds(ctx context.Context) ([]summary.Kind, error) {
	options := []string{allTools}
	for _, kind := range summary.Kinds() {
		options = append(options, toolName(kind))
	}
	answer, err := z.choose(ctx, "Choose a model for which summaries?", options...)
	return slices.DeleteFunc(summary.Kinds(), func(kind summary.Kind) bool { return answer != allTools && answer != toolName(kind) }), err
}

// askModel returns "provider/id", or "" for the session's model.
func (z *Summarizer) askModel(ctx context.Context, r routes) (string, error) {
	const another = "Another model…"
	options := []string{sessionModel}
	for _, model := range r.catalog {
		if model.LoggedIn {
			options = append(options, model.Name)
		}
	}
	if len(options) > longestMenu {
		options = []string{sessionModel, another}
	}
	answer, err := z.choose(ctx, "Which model?", options...)
	if err != nil || answer == sessionModel {
		return "", err
	} else if answer != another {
		return answer, nil
	}
	if answer, err = z.choose(ctx, "Type it as provider/id; /model lists them"); err != nil {
		return "", err
	}
	model, err := summary.Route{Model: answer}.Resolve(r.session, r.catalog)
	return model.Name, err
}

func (z *Summarizer) askFile(ctx context.Context, s agent.Session) (string, error) {
	if !s.Trusted {
		return z.engine.Paths.UserSettings(), nil
	}
	answer, err := z.choose(ctx, "Where does that apply?", everywhere, thisProject)
	if answer == thisProject {
		return settings.ProjectSettings(s.Dir), err
	}
	return z.engine.Paths.UserSettings(), err
}

// save changes the block in the file at path. A project's first block starts
// from the user's, whose other routes it would otherwise switch off.
func (z *Summarizer) save(path, model string, kinds []summary.Kind) error {
	var block Block
	for _, source := range []string{z.engine.Paths.UserSettings(), path} {
		if file, _ := settings.ReadJSON(source); file.Fields[SettingsKey] != nil {
			block, _ = ParseBlock(file.Fields[SettingsKey]) // A block that is no object is replaced.
		}
	}
	return settings.SetField(path, SettingsKey, block.With(model, kinds...))
}
