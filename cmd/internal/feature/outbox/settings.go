package outbox

import (
	"fmt"
	"path/filepath"
	"strings"

	"docket/cmd/internal/settings"
)

// wakeAgent reads merge-watcher.json afresh, so that fixing it is enough.
func wakeAgent(paths settings.Paths) (bool, error) {
	file, err := settings.ReadJSON(filepath.Join(paths.Agent, "merge-watcher.json"))
	wake := true
	for name, value := range file.Fields {
		if !strings.EqualFold(name, "wakeAgent") {
			continue
		}
		wake = wake && string(value) == "true"
		if string(value) != "true" && string(value) != "false" {
			err = fmt.Errorf("%s: wakeAgent must be true or false, without quotes", file.Path)
		}
	}
	if err != nil {
		return false, fmt.Errorf("%w. Merge notices wait until that file is fixed or removed", err)
	}
	return wake, nil
}
