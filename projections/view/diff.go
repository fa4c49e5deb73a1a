package view

import (
	"strings"

	"docket/domain/step"
)

// Patch returns a commit's diff, or else why it cannot be had.
type Patch func(step.Commit) (diff, problem string)

// WithDiffs returns the document with each commit's diff after it.
func (d Document) WithDiffs(patch Patch) (with Document) {
	for _, s := range d {
		with = append(with, s)
		if s.Commit == nil {
			continue
		}
		diff, problem := patch(*s.Commit)
		if diff != "" {
			with = append(with, Section{Blocks: []Block{diffLines(diff)}, Diff: true})
		}
		if problem != "" {
			with = append(with, Section{Blocks: []Block{list(problem)}})
		}
	}
	return with
}

// diffLines keeps, of each file's header, only its first line.
func diffLines(diff string) (block Block) {
	styles := map[byte]Style{'+': Good, '-': Trouble, '@': Faint, 'd': Strong}
	inHeader := false
	for line := range strings.Lines(diff) {
		starts := strings.HasPrefix(line, "diff --git ")
		inHeader = starts || inHeader && !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "Binary ")
		if starts || !inHeader {
			block = append(block, lines(styles[line[0]], line)...)
		}
	}
	return block
}
