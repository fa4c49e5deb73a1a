package herald

import (
	"encoding/json"
	"strings"
	"testing"

	"docket/domain/herald"
)

func TestSettingsChooseASelection(t *testing.T) {
	chat := herald.Selection{Model: "a/chat", Thinking: "low"}
	catalog := map[string]bool{"a/chat": true, "a/user": true, "b/vendor/project": true, "c/locked": false}
	const both = `{"model": "a/user", "thinkingLevel": "high"}`
	for name, c := range map[string]struct{ user, project, model, thinking, warning string }{
		"nothing set":            {"", "", "a/chat", "low", ""},
		"the user's":             {both, "", "a/user", "high", ""},
		"field by field":         {both, `{"model": "b/vendor/project"}`, "b/vendor/project", "high", ""},
		"the chat's level":       {`{"model": "a/user"}`, "", "a/user", "low", ""},
		"as people type it":      {`{"model": " a/user ", "thinkingLevel": "High "}`, "", "a/user", "high", ""},
		"null clears":            {both, `{"model": null}`, "a/chat", "high", ""},
		"invalid does not yield": {both, `{"model": 7}`, "a/chat", "high", "herald.model in project.json is 7"},
		"a partial name":         {`{"model": "user"}`, "", "a/chat", "low", "uses a/chat. Open /model"},
		"no login":               {`{"model": "c/locked"}`, "", "a/chat", "low", "/login for c"},
		"an unknown level":       {both, `{"thinkingLevel": "deep"}`, "a/user", "low", "uses low. Set one of off,"},
		"not an object":          {both, `"fast"`, "a/chat", "low", "project.json is not an object"},
	} {
		var settings modelSettings
		for i, value := range []string{c.user, c.project} {
			if value != "" {
				settings.Add([]string{"user.json", "project.json"}[i], json.RawMessage(value))
			}
		}
		got, warnings := settings.Choose(chat, catalog)
		warning := strings.Join(warnings, "\n")
		if got != (herald.Selection{Model: c.model, Thinking: c.thinking}) || !strings.Contains(warning, c.warning) || (warning == "") != (c.warning == "") {
			t.Errorf("%s: got %v with %q", name, got, warning)
		}
	}
}
