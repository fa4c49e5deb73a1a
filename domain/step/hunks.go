package step

import (
	"fmt"
	"strconv"
	"strings"

	"docket/domain"
)

const noFile = "/dev/null"

// Patch is the hunks of a draft. It forgives what models get wrong in a diff:
// line counts, file prefixes, line ends and the space on an empty context line.
type Patch []FilePatch

// FilePatch is the hunks for one file.
type FilePatch struct {
	Path             domain.Path
	creates, deletes bool
	hunks            []hunk
}

type hunk struct {
	start int
	lines []string
}

// ParsePatch reads a unified diff.
func ParsePatch(diff string) (Patch, error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(diff, "\ufeff"), "\r\n", "\n"), "\n")
	var patch Patch
	for len(lines) > 0 {
		switch {
		case startsFile(lines):
			file := newFilePatch(headerName(lines[0]), headerName(lines[1]))
			for lines = lines[2:]; len(lines) > 0 && strings.HasPrefix(lines[0], "@@"); {
				var h hunk
				h, lines = cutHunk(lines)
				if added, removed, context := h.count(); added+removed == 0 || removed+context == 0 && h.start > 0 {
					return nil, BadHunks("a hunk for %s needs both a change and context lines", file.Path)
				}
				file.hunks = append(file.hunks, h)
			}
			patch = append(patch, file)
		case lines[0] != "" && strings.Contains("+-@", lines[0][:1]):
			return nil, BadHunks("the line %q is outside any hunk; each file needs ---, +++ and @@ lines, and each context line a leading space", lines[0])
		default:
			lines = lines[1:]
		}
	}
	if len(patch) == 0 && strings.TrimSpace(diff) != "" {
		return nil, BadHunks("they are not a unified diff with ---, +++ and @@ lines")
	}
	return patch, nil
}

// BadHunks refuses a draft's hunks for the reason given.
func BadHunks(format string, args ...any) error {
	return domain.Refuse("bad-hunks", "The hunks cannot be used: %s. Copy them from git diff, or name the whole file instead.", fmt.Sprintf(format, args...))
}

func startsFile(lines []string) bool {
	return len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && strings.HasPrefix(lines[2], "@@")
}

func headerName(line string) string {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	return string(domain.ParsePath(name))
}

func newFilePatch(before, after string) FilePatch {
	name := after
	switch {
	case after == noFile:
		name = strings.TrimPrefix(before, "a/")
	case after != before:
		name = strings.TrimPrefix(after, "b/")
	}
	return FilePatch{Path: domain.Path(name), creates: before == noFile, deletes: after == noFile}
}

// cutHunk takes the hunk that lines start with, and returns the other lines.
func cutHunk(lines []string) (hunk, []string) {
	h := hunk{start: 1}
	if _, position, ok := strings.Cut(lines[0], "@@ -"); ok {
		h.start, _ = strconv.Atoi(position[:max(0, strings.IndexAny(position, ", "))]) // It is only a hint.
	}
	end := 1
	for end < len(lines) && !startsFile(lines[end:]) && (lines[end] == "" || strings.Contains(`+- \`, lines[end][:1])) {
		end++
	}
	for h.lines = lines[1:end]; len(h.lines) > 0 && h.lines[len(h.lines)-1] == ""; {
		h.lines = h.lines[:len(h.lines)-1]
	}
	return h, lines[end:]
}

func (h hunk) count() (added, removed, context int) {
	for _, line := range h.lines {
		switch {
		case strings.HasPrefix(line, "+"):
			added++
		case strings.HasPrefix(line, "-"):
			removed++
		case !strings.HasPrefix(line, `\`):
			context++
		}
	}
	return added, removed, context
}

// CheckAgainst refuses hunks that add a line which the working file lacks. A
// proposal shows line counts, so nobody would see that line before it is
// committed.
func (f FilePatch) CheckAgainst(working string) error {
	present := map[string]bool{}
	for line := range strings.Lines(working) {
		present[strings.TrimRight(line, "\r\n")] = true
	}
	for _, h := range f.hunks {
		for _, line := range h.lines {
			if text, added := strings.CutPrefix(line, "+"); added && !present[text] {
				return BadHunks("they add the line %q, which is not in %s", text, f.Path)
			}
		}
	}
	return nil
}

// Format returns the patch for git apply, for files whose lines end in lineEnd.
func (p Patch) Format(lineEnd string) string {
	var b strings.Builder
	for _, f := range p {
		fmt.Fprintf(&b, "--- %s\n+++ %s\n", f.side("a/", f.creates), f.side("b/", f.deletes))
		shift := 0
		for _, h := range f.hunks {
			added, removed, context := h.count()
			fmt.Fprintf(&b, "@@ -%d,%d +%d,%d @@\n", h.start, removed+context, max(1, h.start+shift), added+context)
			h.write(&b, lineEnd)
			shift += added - removed
		}
	}
	return b.String()
}

func (h hunk) write(b *strings.Builder, lineEnd string) {
	for i, line := range h.lines {
		end := lineEnd
		if i+1 < len(h.lines) && strings.HasPrefix(h.lines[i+1], `\`) {
			end = "\n" // The next line says that this one has no end.
		}
		fmt.Fprintf(b, "%1s%s", line, end)
	}
}

// side names the file in git's quoting, with every byte that needs it in octal.
func (f FilePatch) side(prefix string, absent bool) string {
	if absent {
		return noFile
	}
	var name []byte
	for _, c := range []byte(prefix + string(f.Path)) {
		if c < ' ' || c == '"' || c == '\\' {
			name = fmt.Appendf(name, `\%03o`, c)
		} else {
			name = append(name, c)
		}
	}
	return `"` + string(name) + `"`
}
