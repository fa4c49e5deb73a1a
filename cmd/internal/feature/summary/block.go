package summary

import (
	"encoding/json"
	"maps"
	"strings"

	"docket/domain"
	"docket/domain/summary"
)

// SettingsKey names the block of Pi's settings that holds the routes.
const SettingsKey = "pi-git-delegate"

// Block is the value of SettingsKey.
type Block map[string]json.RawMessage

// ParseBlock reads the value of SettingsKey.
func ParseBlock(value json.RawMessage) (Block, error) {
	var block Block
	if json.Unmarshal(value, &block) != nil {
		return nil, badSetting(SettingsKey, `an object such as {"diffModel": "ID"}`)
	}
	return block, nil
}

// Route reads a kind's route, from its full form or else its shorthand.
func (b Block) Route(kind summary.Kind) (summary.Route, error) {
	var route summary.Route
	if value, ok := b[string(kind)]; ok && json.Unmarshal(value, &route) != nil {
		return summary.Route{}, badSetting(SettingsKey+"."+string(kind), `{"provider": "NAME", "model": "ID"}`)
	}
	route = summary.Route{Provider: strings.TrimSpace(route.Provider), Model: strings.TrimSpace(route.Model)}
	if value, ok := b[shorthand(kind)]; ok && route.Model == "" && json.Unmarshal(value, &route.Model) != nil {
		return summary.Route{}, badSetting(SettingsKey+"."+shorthand(kind), "a model id in quotes")
	}
	route.Model = strings.TrimSpace(route.Model)
	return route, nil
}

func shorthand(k summary.Kind) string { return string(k) + "Model" }

func badSetting(name, shape string) error {
	return domain.Refuse("bad-setting", "The setting %s must be %s, or null. Correct it, or run /git-delegate:configure.", name, shape)
}

// With returns a copy in which kinds go to model, which is "provider/id", or
// empty for the session's.
func (b Block) With(model string, kinds ...summary.Kind) Block {
	value := json.RawMessage(`{"provider": null, "model": null}`)
	if provider, id, ok := strings.Cut(model, "/"); ok {
		value, _ = json.Marshal(summary.Route{Provider: provider, Model: id}) // Two strings always encode.
	}
	changed := Block{}
	maps.Copy(changed, b)
	for _, kind := range kinds {
		changed[string(kind)] = value
		delete(changed, shorthand(kind))
	}
	return changed
}
