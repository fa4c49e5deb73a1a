package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"docket/forge/hosts"
)

// Config is config.toml. Only the user writes it: nothing in a repository can
// name a host for a token.
type Config struct {
	PollInterval Interval              `toml:"poll_interval"`
	ForwardTo    string                `toml:"forward_to"`
	Hosts        map[string]hosts.Host `toml:"hosts"`
}

// Interval is a positive duration, written like "30s".
type Interval struct{ time.Duration }

// UnmarshalText allows for spaces and capitals.
func (i *Interval) UnmarshalText(text []byte) (err error) {
	i.Duration, err = time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(string(text)), "")))
	if err != nil || i.Duration <= 0 {
		return fmt.Errorf(`poll_interval is %q; write a time such as "30s" or "2m"`, text)
	}
	return nil
}

// ReadConfig reads the file at path. A missing file gives the defaults.
func ReadConfig(path string) (Config, error) {
	config := Config{PollInterval: Interval{30 * time.Second}}
	text, err := readText(path)
	if err != nil {
		return config, err
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&config)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return config, fmt.Errorf("%s, line %d: unknown setting %q; the settings are poll_interval, forward_to, and kind, url and token_env under [hosts.\"HOST\"], quotes included",
			path, line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		return config, fmt.Errorf(`%s, line %d: %w; write name = "value", with straight quotes, plain spaces and one setting to a line`, path, line, err)
	} else if err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}
