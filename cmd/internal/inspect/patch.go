package inspect

import (
	"strings"

	"docket/domain/command/footprint"
)

// patchUse reads the files that one of Codex's patches names.
func patchUse(patch, dir, home string) Usage {
	use := Usage{Text: "apply_patch"}
	for line := range strings.Lines(patch) {
		verb, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch verb {
		case "*** Add File", "*** Update File", "*** Delete File", "*** Move to":
			use.Text, use.Reach = use.Text+" "+name, footprint.Named
			use.Writes = append(use.Writes, spellings(name, dir, home)...)
		}
	}
	use.Mentions = use.Writes
	return use
}
