package secret

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A long file is read a piece at a time, so that the search can be stopped.
const (
	pieceSize    = 64 << 10
	pieceOverlap = 2 << 10
)

// FirstAdded returns the number of the first line that one file's unified diff
// adds and that holds a secret, or 0. It fails only when ctx ends.
func (d *Detector) FirstAdded(ctx context.Context, path, diff string, allowed AllowList) (int, error) {
	// Matching the path costs as much as searching a small file.
	if len(diff) > pieceSize && allowed.allowsFile(path) {
		return 0, nil
	}
	text, numbers := addedLines(diff)
	for from, skipped := 0, 0; from < len(text); from += pieceSize {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		s := &scan{text: text[from:min(len(text), from+pieceSize+pieceOverlap)], path: path}
		s.found = d.find(s.text, path)
		if line := s.firstFlagged(allowed, numbers[skipped:]); line > 0 && !allowed.allowsFile(path) {
			return line, nil
		}
		skipped += strings.Count(s.text[:min(len(s.text), pieceSize)], "\n")
	}
	return 0, nil
}

// firstFlagged passes over a secret that is allowed under any of the rules that found it.
func (s *scan) firstFlagged(allowed AllowList, numbers []int) int {
	lineOf := func(f finding) int { return numbers[strings.Count(s.text[:f.start], "\n")] }
	for _, f := range s.found {
		excuses := func(other finding) bool { return other.overlaps(f.span) && allowed.allows(s, other, lineOf(other)) }
		if !f.doubtful && !slices.ContainsFunc(s.found, excuses) {
			return lineOf(f)
		}
	}
	return 0
}

// addedLines returns the lines that a diff adds, and the number of each in the
// new file. Dropping NUL bytes makes text in UTF-16 readable.
func addedLines(diff string) (text string, numbers []int) {
	var b strings.Builder
	b.Grow(len(diff))
	number, inHunk := 0, false
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "@@ "):
			_, position, _ := strings.Cut(line, " +")
			number, _ = strconv.Atoi(position[:max(0, strings.IndexAny(position, ", "))]) // Git prints a number.
			inHunk = true
		case inHunk && line[0] == '+':
			b.WriteString(strings.ReplaceAll(line[1:], "\x00", ""))
			numbers, number = append(numbers, number), number+1
		case line[0] == ' ':
			number++
		}
	}
	return b.String(), numbers
}
