// Package view decides what a reader sees of a proposal, a timeline and the
// inbox. The chat, the terminal and the page only draw it.
package view

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/projections"
)

// Document is a view. All its text is inert: it holds no control character.
type Document []Section

// Section is a heading and what stands under it. It may lack either.
type Section struct {
	// Title is in Docket's own words, except for its Code spans.
	Title Line
	// Note qualifies the title, as a step's outcome does.
	Note   Line
	Tone   projections.Tone
	Blocks []Block
	// Commit is what the section describes, for a medium that has room for a diff.
	Commit *step.Commit
	// Diff says that the blocks are one.
	Diff bool
}

// Block is lines that belong together.
type Block []Line

// Line is spans, with nothing between them.
type Line []Span

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
	// Show and Why are what those commands take to say more. At most one is set.
	Show, Why string
}

// Style is how a span stands out, if it does.
type Style string

// The styles. Each projections.Tone is one too.
const (
	Plain  Style = ""
	Strong Style = "strong"
	Faint  Style = "faint"
	Code   Style = "code"
	// Quoted is a whole line of somebody's words. It is drawn behind a bar, so
	// that it cannot imitate the lines around it.
	Quoted  Style = "quoted"
	Asking        = Style(projections.Asking)
	Good          = Style(projections.Good)
	Trouble       = Style(projections.Trouble)
)

func (s Style) of(text string) Span { return Span{Text: domain.OneLine(text), Style: s} }

func say(format string, args ...any) Line { return Line{Plain.of(fmt.Sprintf(format, args...))} }

func lines(style Style, text string) (block Block) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		block = append(block, Line{style.of(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))})
	}
	return block
}

func list(texts ...string) (block Block) {
	for _, text := range texts {
		block = append(block, Line{Plain.of(text)})
	}
	return block
}

// upTo keeps the first limit lines, and says how many of total are left out.
func (b Block) upTo(limit, total int) Block {
	b = b[:min(len(b), limit)]
	if total > len(b) {
		return append(b, say("… and %d more", total-len(b)))
	}
	return b
}

func (b Block) empty() bool { return len(b) == 0 }

// titled returns a section of the blocks, or nothing if they are all empty.
func titled(title string, blocks ...Block) Document {
	blocks = slices.DeleteFunc(blocks, Block.empty)
	if len(blocks) == 0 {
		return nil
	}
	return Document{{Title: Line{Strong.of(title)}, Blocks: blocks}}
}
