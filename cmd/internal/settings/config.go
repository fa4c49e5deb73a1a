package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"docket/domain/policy"
	"docket/forge/hosts"
)

// Config is config.toml. Only the user writes it: nothing in a repository can
// name a host for a token.
type Config struct {
	PollInterval  Interval              `toml:"poll_interval"`
	AskTimeout    Timeout               `toml:"ask_timeout"`
	Rules         []policy.Rule         `toml:"rule"`
	NotifyCommand []string              `toml:"notify_command"`
	ForwardTo     string                `toml:"forward_to"`
	ForwardRepos  []string              `toml:"forward_repos"`
	Hosts         map[string]hosts.Host `toml:"hosts"`
}

// Interval is a positive duration, written like "30s".
type Interval struct{ time.Duration }

// UnmarshalText allows for spaces and capitals.
func (i *Interval) UnmarshalText(text []byte) (err error) {
	i.Duration, err = parseDuration(text)
	if err != nil || i.Duration <= 0 {
		return fmt.Errorf(`poll_interval is %q; write a time such as "30s" or "2m"`, text)
	}
	return nil
}

// Timeout is a duration, or 0 for none.
type Timeout struct{ time.Duration }

// UnmarshalText allows for spaces and capitals.
func (t *Timeout) UnmarshalText(text []byte) (err error) {
	t.Duration, err = parseDuration(text)
	if err != nil || t.Duration < 0 {
		return fmt.Errorf(`ask_timeout is %q; write a time such as "30s" or "2m", or 0 to wait`, text)
	}
	return nil
}

func parseDuration(text []byte) (time.Duration, error) {
	return time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(string(text)), "")))
}

// ReadConfig reads the file at path. A missing file gives the defaults, and so
// does a bad one, beside the error.
func ReadConfig(path string) (Config, error) {
	defaults := Config{PollInterval: Interval{30 * time.Second}, AskTimeout: Timeout{30 * time.Second}}
	config := defaults
	text, err := readText(path)
	if err == nil {
		err = decodeTOML(path, text, &config, `poll_interval, ask_timeout, notify_command, forward_to, forward_repos, kind, url and token_env under [hosts."HOST"], quotes included, and `+ruleSettings)
	}
	if err != nil && strings.Contains(err.Error(), "NotifyCommand") || len(config.NotifyCommand) > 0 && strings.TrimSpace(config.NotifyCommand[0]) == "" {
		err = fmt.Errorf(`%s: notify_command is a list of a program and its arguments, such as ["sh", "-c", "cat >>notices.jsonl"]`, path)
	}
	if err == nil {
		config.Rules, err = cleanRules(path, config.Rules)
	}
	if err == nil {
		config.ForwardRepos, err = cleanForwardRepos(path, config.ForwardRepos)
	}
	if err != nil {
		return defaults, err
	}
	return config, nil
}

// decodeTOML refuses a setting other than the known ones, which it then lists.
func decodeTOML(source string, text []byte, into any, known string) error {
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s, line %d: unknown setting %q; the settings are %s", source, line, strings.Join(unknown.Errors[0].Key(), "."), known)
	} else if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		return fmt.Errorf(`%s, line %d: %w; write name = "value", with straight quotes, plain spaces and one setting to a line`, source, line, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}
