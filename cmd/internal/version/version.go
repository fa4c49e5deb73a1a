// Package version says which commit this program was built from.
package version

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"
	"strings"
)

// release is stamped into release builds, whole.
var release string

const unknown = "devel (commit unknown)"

// Find returns the version, such as "v1.2.3 (commit 0123456789ab)" or "devel (commit
// 0123456789ab, modified)". If the build recorded none, it looks at the source.
func Find(ctx context.Context) string {
	if recorded := Recorded(); recorded != unknown {
		return recorded
	}
	return cmp.Or(ofSource(ctx), unknown)
}

// Recorded is Find without starting any program.
func Recorded() string {
	if commit := setting("vcs.revision"); release == "" && commit != "" {
		return describe(commit, setting("vcs.modified") == "true")
	}
	executable, _ := os.Executable() // There is then no such file.
	noted, _ := os.ReadFile(File(executable))
	return cmp.Or(release, strings.TrimSpace(string(noted)), unknown)
}

// File is where a copy of the program finds its version, once the source is gone.
func File(program string) string { return program + ".version" }

func describe(commit string, modified bool) string {
	commit = commit[:min(len(commit), 12)]
	if modified {
		commit += ", modified"
	}
	return "devel (commit " + commit + ")"
}

// setting returns one that Go recorded of the build, or "".
func setting(key string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == key {
				return s.Value
			}
		}
	}
	return ""
}
