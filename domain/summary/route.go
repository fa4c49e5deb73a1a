package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
)

// Route names the model for one kind of summary. An empty field stands for the
// session's.
type Route struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
}

// Model is an entry of the agent's catalog.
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
		return Model{}, domain.Refuse("no-model", "The session has no model.")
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
		return Model{}, domain.Refuse("unknown-model", "There is no model %q.%s", provider+"/"+id, elsewhere(catalog, id))
	case !model.LoggedIn:
		return Model{}, domain.Refuse("no-login", "There is no login for %s.", model.Name)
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
			return fmt.Sprintf(" There is %s.", m.Name)
		}
	}
	return ""
}
