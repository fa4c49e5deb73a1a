package inprocess

import (
	"encoding/json"
	"errors"

	"github.com/google/jsonschema-go/jsonschema"

	"docket/cmd/internal/agent"
)

// validate holds the arguments against the tool's schema, as Pi does before any
// hook. Like Pi, it first takes the quotes off a number or a boolean.
func validate(tool agent.Tool, input json.RawMessage) (json.RawMessage, error) {
	if tool.Parameters == nil {
		return input, nil
	}
	var schema jsonschema.Schema
	var args map[string]any
	if err := errors.Join(json.Unmarshal(tool.Parameters, &schema), json.Unmarshal(input, &args)); err != nil {
		return input, err
	}
	for name, property := range schema.Properties {
		var bare any
		text, quoted := args[name].(string)
		scalar := property.Type == "integer" || property.Type == "number" || property.Type == "boolean"
		if quoted && scalar && json.Unmarshal([]byte(text), &bare) == nil {
			args[name] = bare
		}
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return input, err
	}
	input, _ = json.Marshal(args) // it came from JSON
	return input, resolved.Validate(args)
}
