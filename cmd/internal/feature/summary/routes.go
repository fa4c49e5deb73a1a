package summary

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/summary"
)

var advice = domain.Advice{
	"no-model":      "Choose one with /model.",
	"unknown-model": "Choose one with /git-delegate:configure.",
	"no-login":      "Run /login, or choose another model with /git-delegate:configure.",
}

// routes is all that decides which model summarises what.
type routes struct {
	// value is the settings block in force, and source its file, if any.
	value   json.RawMessage
	source  string
	session string
	catalog []summary.Model
}

// routes reads the settings afresh. A trusted project's block replaces the user's.
func (z *Summarizer) routes(ctx context.Context, s agent.Session) (routes, error) {
	r := routes{value: json.RawMessage("null"), session: s.Model}
	files, problems := z.engine.Paths.PiSettings(s.Dir, s.Trusted)
	for _, problem := range problems {
		z.host.Notify(agent.Warning, fmt.Sprintf("Summaries ignore a settings file until it is corrected: %v", problem))
	}
	for _, file := range files {
		if value, ok := file.Fields[SettingsKey]; ok {
			r.value, r.source = value, file.Path
		}
	}
	models, err := z.host.Models(ctx)
	for _, model := range models {
		r.catalog = append(r.catalog, summary.Model(model))
	}
	return r, err
}

// model returns the model for a kind, and whether the settings name it.
func (r routes) model(kind summary.Kind) (model summary.Model, routed bool, err error) {
	block, err := ParseBlock(r.value)
	if err != nil {
		return model, false, err
	}
	route, err := block.Route(kind)
	if err != nil {
		return model, false, err
	}
	model, err = route.Resolve(r.session, r.catalog)
	return model, route != summary.Route{}, advice.On(err)
}

func (z *Summarizer) status(ctx context.Context, s agent.Session, _ string) error {
	r, err := z.routes(ctx, s)
	if err != nil {
		return err
	}
	level, lines := agent.Info, []string{"Models for summaries:"}
	if r.source != "" {
		lines[0] = "Models for summaries, from " + r.source + ":"
	}
	for _, kind := range summary.Kinds() {
		model, routed, err := r.model(kind)
		text := model.Name
		if err != nil {
			level, text = agent.Warning, err.Error()
		} else if !routed {
			text += " (the session's model)"
		}
		lines = append(lines, toolName(kind)+": "+domain.OneLine(text))
	}
	if project, _ := settings.ReadJSON(settings.ProjectSettings(s.Dir)); !s.Trusted && project.Fields[SettingsKey] != nil {
		lines = append(lines, project.Path+" is ignored, because Pi does not trust this project.")
	}
	z.host.Notify(level, strings.Join(lines, "\n"))
	return nil
}
