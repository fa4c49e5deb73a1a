package summary

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/domain"
)

// SettingsKey names the block of Pi's settings that holds the routes.
const SettingsKey = "pi-git-delegate"

// Block is the value of SettingsKey.
type Block map[string]json.RawMessage

// Route names the model for one kind of summary. An empty field stands for the
// session's.
type Route struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
}

// ParseBlock reads the value of SettingsKey.
func ParseBlock(value json.RawMessage) (Block, error) {
	var block Block
	if json.Unmarshal(value, &block) != nil {
		return nil, badSetting(SettingsKey, `an object such as {"diffModel": "ID"}`)
	}
	return block, nil
}

// Route reads a kind's route, from its full form or else its shorthand.
func (b Block) Route(kind Kind) (Route, error) {
	var route Route
	if value, ok := b[string(kind)]; ok && json.Unmarshal(value, &route) != nil {
		return Route{}, badSetting(SettingsKey+"."+string(kind), `{"provider": "NAME", "model": "ID"}`)
	}
	route = Route{strings.TrimSpace(route.Provider), strings.TrimSpace(route.Model)}
	if value, ok := b[kind.shorthand()]; ok && route.Model == "" && json.Unmarshal(value, &route.Model) != nil {
		return Route{}, badSetting(SettingsKey+"."+kind.shorthand(), "a model id in quotes")
	}
	route.Model = strings.TrimSpace(route.Model)
	return route, nil
}

func (k Kind) shorthand() string { return string(k) + "Model" }

func badSetting(name, shape string) error {
	return domain.Refuse("bad-setting", "The setting %s must be %s, or null. Correct it, or run /git-delegate:configure.", name, shape)
}

// With returns a copy in which kinds go to model, which is "provider/id", or
// empty for the session's.
func (b Block) With(model string, kinds ...Kind) Block {
	value := json.RawMessage(`{"provider": null, "model": null}`)
	if provider, id, ok := strings.Cut(model, "/"); ok {
		value, _ = json.Marshal(Route{provider, id}) // Two strings always encode.
	}
	changed := Block{}
	maps.Copy(changed, b)
	for _, kind := range kinds {
		changed[string(kind)] = value
		delete(changed, kind.shorthand())
	}
	return changed
}

// Model is an entry of Pi's catalog.
type Model struct {
	// Name is "provider/id".
	Name          string
	ContextWindow int
	LoggedIn      bool
}

// MaxTokens bounds an answer, and leaves a reasoning model room to think.
func (m Model) MaxTokens() int { return min(8192, cmp.Or(m.ContextWindow, usualWindow)/8) }

// Resolve finds the route's model, given the session's as "provider/id". A
// model that is missing is refused, because another might cost more or send the
// code elsewhere.
func (r Route) Resolve(session string, catalog []Model) (Model, error) {
	if r == (Route{}) && session == "" {
		return Model{}, domain.Refuse("no-model", "The session has no model. Choose one with /model.")
	}
	provider, id, _ := strings.Cut(session, "/")
	provider, id = cmp.Or(r.Provider, provider), cmp.Or(r.Model, id)
	model, found := lookUp(catalog, provider+"/"+id)
	if !found && r.Provider == "" {
		model, found = lookUp(catalog, r.Model)
	}
	switch {
	case r == (Route{}):
		return Model{Name: session, ContextWindow: model.ContextWindow}, nil
	case !found:
		return Model{}, domain.Refuse("unknown-model", "Pi has no model %q.%s Choose one with /git-delegate:configure.", provider+"/"+id, elsewhere(catalog, id))
	case !model.LoggedIn:
		return Model{}, domain.Refuse("no-login", "Pi has no login for %s. Run /login, or choose another model with /git-delegate:configure.", model.Name)
	}
	return model, nil
}

func lookUp(catalog []Model, name string) (Model, bool) {
	i := slices.IndexFunc(catalog, func(m Model) bool { return m.Name == name })
	if i < 0 {
		i = slices.IndexFunc(catalog, func(m Model) bool { return strings.EqualFold(m.Name, name) })
	}
	if i < 0 {
		return Model{}, false
	}
	return catalog[i], true
}

// elsewhere suggests a provider that does have the id.
func elsewhere(catalog []Model, id string) string {
	for _, m := range catalog {
		if _, other, _ := strings.Cut(m.Name, "/"); m.LoggedIn && other == id {
			return fmt.Sprintf(" It does have %s.", m.Name)
		}
	}
	return ""
}
