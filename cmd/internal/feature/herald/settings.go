package herald

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"docket/domain/herald"
)

var thinkingLevels = []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}

// modelSettings is the "herald" object of Pi's settings files, merged field by field.
type modelSettings struct {
	model, thinking setting
	warnings        []string
}

// setting is a field's JSON and the file that it came from. It is zero if unset.
type setting struct {
	raw  json.RawMessage
	file string
}

func (s setting) set() bool { return s.raw != nil && string(s.raw) != "null" }

func (s setting) text() (text string) {
	_ = json.Unmarshal(s.raw, &text) // anything but a string matches nothing
	return strings.TrimSpace(text)
}

// Add lays one file's "herald" value over the earlier ones. A value replaces
// the one below it even if it is invalid.
func (s *modelSettings) Add(file string, value json.RawMessage) {
	var fields struct{ Model, ThinkingLevel json.RawMessage }
	if value != nil && json.Unmarshal(value, &fields) != nil {
		s.model, s.thinking = setting{}, setting{}
		s.warnings = append(s.warnings, fmt.Sprintf(
			`"herald" in %s is not an object, so Herald uses the chat's model and thinking level. Write it as {"model": "provider/modelId"}, or remove it.`, file))
	}
	if fields.Model != nil {
		s.model = setting{fields.Model, file}
	}
	if fields.ThinkingLevel != nil {
		s.thinking = setting{fields.ThinkingLevel, file}
	}
}

// NamesModel reports whether Choose needs Pi's catalog.
func (s *modelSettings) NamesModel() bool { return s.model.set() }

// Choose returns the selection for a run, which is the chat's wherever a
// setting is absent or unusable. loggedIn has an entry for each model in Pi's catalog.
func (s *modelSettings) Choose(chat herald.Selection, loggedIn map[string]bool) (chosen herald.Selection, warnings []string) {
	chosen, warnings = chat, s.warnings
	warn := func(name string, field setting, format string, args ...any) {
		warnings = append(warnings, fmt.Sprintf("herald.%s in %s is %s, ", name, field.file, field.raw)+fmt.Sprintf(format, args...))
	}
	switch ready, known := loggedIn[s.model.text()]; {
	case !s.model.set():
	case !known:
		warn("model", s.model, "which is not a model that Pi knows, so Herald uses %s. Open /model and set an exact provider/modelId, or remove the field.", chat.Model)
	case !ready:
		provider, _, _ := strings.Cut(s.model.text(), "/")
		warn("model", s.model, "which has no credentials, so Herald uses %s. Run /login for %s, or remove the field.", chat.Model, provider)
	default:
		chosen.Model = s.model.text()
	}
	if level := s.level(); level != "" {
		chosen.Thinking = level
	} else if s.thinking.set() {
		warn("thinkingLevel", s.thinking, "which is not a thinking level, so Herald uses %s. Set one of %s, or remove the field.", chat.Thinking, strings.Join(thinkingLevels, ", "))
	}
	return chosen, warnings
}

func (s *modelSettings) level() string {
	if level := strings.ToLower(s.thinking.text()); slices.Contains(thinkingLevels, level) {
		return level
	}
	return ""
}

// Shortfall says how what Pi selected differs from what the settings asked
// for, or is empty if it does not.
func (s *modelSettings) Shortfall(chosen, got herald.Selection) string {
	switch {
	case got.Model != chosen.Model:
		return fmt.Sprintf("Pi could not switch to herald.model %s from %s, so Herald uses %s. Check /login and /model, or remove the field.", chosen.Model, s.model.file, got.Model)
	case got.Thinking != chosen.Thinking && s.level() != "":
		return fmt.Sprintf("herald.thinkingLevel in %s is %s, which %s does not support, so Herald uses %s. Open /thinking for its levels, then change or remove the field.",
			s.thinking.file, chosen.Thinking, got.Model, got.Thinking)
	}
	return ""
}

// restoreWarning says how got falls short of due, or is empty if it does not.
func restoreWarning(due, got herald.Selection) string {
	switch {
	case got.Model != due.Model:
		return fmt.Sprintf("Herald could not restore the model %s, so the chat is on %s. Choose with /model and /thinking, and check /login if the model is no longer available.", due.Model, got.Model)
	case got.Thinking != due.Thinking:
		return fmt.Sprintf("%s does not support the thinking level %s, so the chat uses %s. Change that with /thinking or /model.", got.Model, due.Thinking, got.Thinking)
	}
	return ""
}
