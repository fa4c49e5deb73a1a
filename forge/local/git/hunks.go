package git

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"docket/domain"
)

// lineSpan is lines of a file. One without lines lies between to and from.
type lineSpan struct{ from, to int }

func (s lineSpan) length() int { return s.to - s.from + 1 }

// around lets a span without lines stand for the two around it.
func (s lineSpan) around() lineSpan { return lineSpan{min(s.from, s.to), max(s.from, s.to)} }

// hunk is the place of a change, without context.
type hunk struct{ before, after lineSpan }

// wholeFile stands for a change that has no lines to show.
var wholeFile = hunk{lineSpan{0, math.MaxInt32}, lineSpan{0, math.MaxInt32}}

// parseSpan reads one side of a hunk's header.
func parseSpan(side string) lineSpan {
	start, count, counted := strings.Cut(side[1:], ",")
	from, _ := strconv.Atoi(start) // Git prints numbers.
	n, _ := strconv.Atoi(count)
	switch {
	case !counted:
		return lineSpan{from, from}
	case n == 0:
		return lineSpan{from + 1, from}
	}
	return lineSpan{from, from + n - 1}
}

// eachFilesHunks runs a git diff or log on the files, until visit returns false.
// A log gives each commit as a line of \x01 and its id.
func (r *Repo) eachFilesHunks(ctx context.Context, command []string, files []domain.Path, visit func(commit string, name domain.Path, hunks []hunk) bool) error {
	args := slices.Concat([]string{"--literal-pathspecs", "-c", bigFiles}, command, []string{"--no-renames", "--unified=0", "--inter-hunk-context=0", "--"})
	for _, name := range files {
		args = append(args, string(name))
	}
	var commit string
	var name domain.Path
	var hunks []hunk
	endFile := func() bool {
		defer func() { hunks = nil }()
		return len(hunks) == 0 || visit(commit, name, hunks)
	}
	err := r.eachSection(ctx, args, eachLine, maxLine, func(line section) (more bool) {
		switch text := line.text; {
		case text[0] == 1:
			more = endFile()
			commit = strings.TrimSpace(text[1:])
			return more
		case strings.HasPrefix(text, fileMarker):
			more = endFile()
			name = line.path()
			return more
		case strings.HasPrefix(text, "@@ "):
			sides := strings.Fields(text)
			hunks = append(hunks, hunk{parseSpan(sides[1]), parseSpan(sides[2])})
		case strings.HasPrefix(text, "new file mode "), strings.HasPrefix(text, "Binary files "):
			hunks = append(hunks, wholeFile)
		}
		return true
	})
	endFile()
	return err
}
