package shim

import (
	"os"
	"strconv"
	"strings"
)

// The variables through which git takes settings. Docket's follow the user's.
const (
	countVariable = "GIT_CONFIG_COUNT"
	keyVariable   = "GIT_CONFIG_KEY_"
	valueVariable = "GIT_CONFIG_VALUE_"
	// ownKeys begins the key of each of Docket's.
	ownKeys = "hook.docket-"
)

type setting struct{ key, value string }

// Variables are values for the environment, by name.
type Variables map[string]string

// addSettings gives git the settings after those that getenv has.
func (v Variables) addSettings(getenv func(string) string, settings []setting) {
	count, _ := strconv.Atoi(getenv(countVariable)) // Git complains about a bad one.
	for _, s := range settings {
		v[keyVariable+strconv.Itoa(count)], v[valueVariable+strconv.Itoa(count)] = s.key, s.value
		count++
		v[countVariable] = strconv.Itoa(count)
	}
}

// export changes this process's environment. An empty value removes its
// variable, unless that holds a setting's value.
func (v Variables) export() {
	for name, value := range v {
		if value == "" && !strings.HasPrefix(name, valueVariable) {
			_ = os.Unsetenv(name)
		} else {
			_ = os.Setenv(name, value) // Names and values come from the environment or from paths.
		}
	}
}

// dropOwnSettings leaves those of the user, and those that a script has added since.
func dropOwnSettings() {
	count, _ := strconv.Atoi(os.Getenv(countVariable))
	var others []setting
	n := 0
	for ; n < count && os.Getenv(keyVariable+strconv.Itoa(n)) != ""; n++ {
		if key := os.Getenv(keyVariable + strconv.Itoa(n)); !strings.HasPrefix(key, ownKeys) {
			others = append(others, setting{key, os.Getenv(valueVariable + strconv.Itoa(n))})
		}
	}
	if len(others) == n {
		return
	}
	for i := range n {
		_ = os.Unsetenv(keyVariable + strconv.Itoa(i))
		_ = os.Unsetenv(valueVariable + strconv.Itoa(i))
	}
	_ = os.Unsetenv(countVariable)
	kept := Variables{}
	kept.addSettings(os.Getenv, others)
	kept.export()
}
