package locate

import (
	"os"
	"path/filepath"
	"strings"
)

// RemoteURLs returns those that the clone's own settings spell out, origin's first.
// Unlike git it follows no include and no insteadOf.
func (t Tree) RemoteURLs() (urls []string) {
	settings, _ := os.ReadFile(filepath.Join(t.CommonDir, "config")) // No file, no remotes.
	section := ""
	for line := range strings.Lines(string(settings)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.Trim(strings.TrimSpace(value), `"`)
		switch {
		case strings.HasPrefix(key, "["):
			section = key
		case key != "url" && key != "pushurl" || value == "" || !strings.HasPrefix(section, "[remote"):
		case section == `[remote "origin"]` && key == "url":
			urls = append([]string{value}, urls...)
		default:
			urls = append(urls, value)
		}
	}
	return urls
}
