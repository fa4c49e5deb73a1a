package inspect

import (
	"slices"
	"strings"

	"docket/domain/command/footprint"
	"docket/forge/local/locate"
)

// patchUse reads the files that one of Codex's patches names, and the lines that it changes.
func patchUse(patch, dir, home string) Usage {
	use, spelledOut := Usage{Text: "apply_patch"}, true
	var changed strings.Builder
	for line := range strings.Lines(patch) {
		verb, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch verb {
		case "*** Add File", "*** Update File", "*** Delete File", "*** Move to":
			use.Text, use.Reach = use.Text+" "+name, footprint.Named
			files := spellings(name, dir, home)
			use.Writes = append(use.Writes, files...)
			spelledOut = spelledOut && (verb == "*** Update File" || verb == "*** Add File" && !slices.ContainsFunc(files, locate.Exists))
		}
		if line[0] == '+' || line[0] == '-' {
			changed.WriteString(line[1:])
		}
	}
	if spelledOut {
		use.Patched = changed.String()
	}
	use.Mentions = use.Writes
	return use
}
