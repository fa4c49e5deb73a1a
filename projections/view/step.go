package view

import (
	"fmt"
	"unicode/utf8"

	"docket/domain"
	"docket/domain/step"
)

// shownStep is all that a proposal says about one step.
type shownStep struct {
	// Section holds what an approval of the step binds.
	Section
	// act is its part of the headline, unless it is a commit.
	act      string
	commands []string
	// more follows Section.
	more Document
}

func showStep(s step.Step, proposal string, number, limit int) shownStep {
	switch s.Kind() {
	case step.KindCommit:
		blocks := []Block{append(lines(Quoted, s.Commit.Message), files(s.Commit.Files, proposal, limit)...)}
		return shownStep{Section{Title: Line{Strong.of(fmt.Sprint("Commit ", number))}, Blocks: blocks, Commit: s.Commit}, "", s.Commit.Commands(), titled("It concludes the merge", merged(*s.Commit))}
	case step.KindRewrite:
		return rewrite(*s.Rewrite, proposal, limit)
	case step.KindPush:
		return showPush(*s.Push, limit)
	case step.KindRequest:
		return request(*s.Request)
	case step.KindUpdate:
		return showUpdate(*s.Update)
	case step.KindLabel:
		return showNames("Labels to add", "label it", s.Label.Labels)
	case step.KindAskReview:
		return showNames("Reviewers to ask", "ask for reviews", s.AskReview.Reviewers)
	case step.KindAnswer, step.KindReady, step.KindMerge, step.KindDequeue,
		step.KindRetarget, step.KindResolve, step.KindRerun,
		step.KindCatchUp, step.KindPull, step.KindDelete, step.KindReturn:
		return shownStep{titled("On the forge", list(s.String()), lines(Quoted, s.Text()))[0], "act on the forge", nil, nil}
	}
	return shownStep{Section: Section{Title: Line{Trouble.of("A step that only a newer Docket can show")}}}
}

// widestName is how far file names are padded, to line up what follows them.
const widestName = 48

func files(all []step.File, proposal string, limit int) (block Block) {
	var listed []step.File
	added, removed, width := 0, 0, 0
	for i, f := range all {
		if i < limit || f.Flag() != "" {
			listed, width = append(listed, f), max(width, min(utf8.RuneCountInString(fileName(f)), widestName))
		} else {
			added, removed = added+f.Added, removed+f.Removed
		}
	}
	for _, f := range listed {
		block = append(block, fileLine(f, width))
	}
	if more := len(all) - len(listed); more > 0 {
		block = append(block, say("… and %d more (+%d -%d); `docket show %s` lists them", more, added, removed, proposal))
	}
	return block
}

func fileLine(f step.File, width int) Line {
	line := say("%s  %-*s  ", f.Status, width, fileName(f))
	if f.Binary {
		line = append(line, Plain.of("binary, "+domain.Count(int(f.Size), "byte")))
	} else {
		line = append(line, Good.of(fmt.Sprint("+", f.Added)), Trouble.of(fmt.Sprint(" -", f.Removed)))
	}
	for _, note := range f.Notes {
		line = append(line, Faint.of("  "+note))
	}
	if f.Whose != "" {
		line = append(line, Asking.of("  ("+string(f.Whose)+")"))
	}
	if flag := f.Flag(); flag != "" {
		line = append(line, Trouble.of("  ⚠ "+flag))
	}
	return line
}

func fileName(f step.File) string {
	if f.From != "" {
		return f.From.String() + " → " + f.Path.String()
	}
	return f.Path.String()
}
