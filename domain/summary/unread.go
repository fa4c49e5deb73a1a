package summary

import (
	"slices"
	"strings"

	"docket/domain/step"
)

// Unreadable returns why a model should not read a file, or "".
// The attribute is the value of the file's linguist-generated.
func Unreadable(f step.File, attribute string) string {
	file := "/" + strings.ToLower(string(f.Path))
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(file, suffix) })
	}
	switch {
	case step.LooksSecret(f.Path) || step.LooksSecret(f.From):
		return "may be secret"
	case f.Binary:
		return "binary"
	case attribute == "unset" || attribute == "false":
		return ""
	case endsIn(".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "/go.sum", "/go.work.sum", "/npm-shrinkwrap.json", "/package.resolved"):
		return "lock file"
	case attribute == "set" || attribute == "true" || strings.Contains(file, "/node_modules/"),
		endsIn(".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", ".pb.cc", ".pb.h", "_pb2.py", ".g.dart", ".designer.cs"):
		return Generated
	}
	return ""
}

// Generated is the reason for not reading what a program wrote.
const Generated = "generated"

// DeclaresGenerated reports whether a file's diff shows a generator's notice in
// a comment at the top of the file.
func DeclaresGenerated(diff string) bool {
	_, hunks, _ := strings.Cut(diff[:min(len(diff), 2000)], "\n@@ ")
	lines := strings.SplitN(hunks, "\n", 7)
	if !strings.Contains(lines[0], " +1,") {
		return false
	}
	return slices.ContainsFunc(lines[1:min(6, len(lines))], func(line string) bool {
		text := strings.TrimLeft(line, "+ /#*")
		return strings.HasPrefix(text, "@generated") || strings.HasPrefix(text, "Code generated ") && strings.Contains(text, "DO NOT EDIT")
	})
}
