package prflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/prflow"
)

func flags() []agent.Flag {
	return []agent.Flag{
		{Name: name, Type: "boolean", Description: "Carry each change through a pull request. With no UI, this also grants it"},
		{Name: prflow.ReviewMinutes, Type: "string", Description: "PR flow: how long to wait for reviews, from 0 to 10080 (30)"},
		{Name: prflow.MergeMethod, Type: "string", Description: "PR flow: squash, merge or rebase (squash)"},
		{Name: prflow.WaitForChecks, Type: "string", Description: "PR flow: merge only when checks pass, on or off (on)"},
		{Name: prflow.AutoMerge, Type: "string", Description: "PR flow: merge, or leave that to you, on or off (on)"},
		{Name: prflow.RequireApproval, Type: "string", Description: "PR flow: merge only what is approved, on or off (off)"},
		{Name: prflow.Unattended, Type: "string", Description: "PR flow: let docket serve merge while this session is closed, on or off (off)"},
	}
}

// choice is what the user has asked for in Pi's settings and flags.
type choice struct {
	prflow.Settings
	enabled bool
	// problem names every value that is bad. While there is one, the flow
	// neither starts nor merges.
	problem error
}

// readChoice layers the user's settings, a trusted project's, and the flags over base.
func readChoice(paths settings.Paths, s agent.Session, base prflow.Settings) choice {
	base.Bots, base.HoldLabels, base.Reviewers = nil, nil, nil // Decoding would write into them.
	c := choice{Settings: base}
	files, problems := paths.PiSettings(s.Dir, s.Trusted)
	for _, file := range files {
		for _, key := range slices.Sorted(maps.Keys(file.Fields)) {
			if squeeze(key) != "prflow" {
				continue
			}
			if err := c.readBlock(file.Fields[key]); err != nil {
				problems = append(problems, fmt.Errorf("%s, under %q: %w", file.Path, key, err))
			}
		}
	}
	if value, given := s.Flags[name]; given {
		if err := c.enable("the flag --"+name, fmt.Sprint(value)); err != nil {
			problems = append(problems, fmt.Errorf("%w Pi takes the word after the flag as its value, so put a prompt before it", err))
		}
	}
	if err := errors.Join(append(problems, applyFlags(&c.Settings, s))...); err != nil {
		c.problem = domain.Refuse("bad-setting", "The PR flow will not start or merge until this is fixed:\n%s", domain.Visible(err.Error()))
	}
	return c
}

// flagged reports whether --pr-flow was given, alone or with a word for on.
func flagged(s agent.Session) bool {
	on, _ := prflow.ParseSwitch(name, fmt.Sprint(s.Flags[name]))
	return on
}

func applyFlags(to *prflow.Settings, s agent.Session) error {
	var problems []error
	for _, flag := range flags()[1:] {
		if value, given := s.Flags[flag.Name]; given {
			if err := to.Set(flag.Name, fmt.Sprint(value)); err != nil {
				problems = append(problems, fmt.Errorf("the flag --%w", err))
			}
		}
	}
	return errors.Join(problems...)
}

func (c *choice) readBlock(block json.RawMessage) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(block, &fields) != nil {
		c.enabled = true // so that the problem is shown
		return errors.New(`give an object, such as {"enabled": true}`)
	}
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		problems = append(problems, c.readField(key, fields[key]))
	}
	return errors.Join(problems...)
}

func (c *choice) readField(key string, raw json.RawMessage) error {
	value := strings.Trim(string(raw), `"`)
	switch squeeze(key) {
	case "enabled":
		return c.enable(key, value)
	case "bots":
		if json.Unmarshal(raw, &c.Bots) != nil {
			return fmt.Errorf(`bots is %s; give a list of logins, such as ["review-bot[bot]"]`, raw)
		}
		return nil
	case "reviewers":
		if json.Unmarshal(raw, &c.Reviewers) != nil {
			return fmt.Errorf(`reviewers is %s; give a list of logins and teams, such as ["alice", "acme/backend"]`, raw)
		}
		return nil
	case "holdlabels":
		if json.Unmarshal(raw, &c.HoldLabels) != nil {
			return fmt.Errorf(`holdLabels is %s; give a list of labels, such as ["needs-qa"]`, raw)
		}
		return nil
	}
	for _, flag := range flags() {
		if squeeze(flag.Name) == squeeze(key) {
			key = flag.Name
		}
	}
	return c.Set(key, value)
}

func (c *choice) enable(setting, value string) error {
	on, err := prflow.ParseSwitch(setting, value)
	c.enabled = on || err != nil // so that the problem is shown
	return err
}

// squeeze makes reviewMinutes, review-minutes and REVIEW_MINUTES the same key.
func squeeze(key string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(key))
}
