package view

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// rewrite shows the branch before and after, and then all that is new or lost.
func rewrite(w step.Rewrite, proposal string, limit int) shownStep {
	shown := shownStep{Section: titled("Before and after, oldest first", before(w, limit), after(w, limit), consequences(w, limit))[0], commands: w.Commands()}
	for _, c := range w.Changes {
		title, message := "New commit", lines(Quoted, c.Message)
		if c.Into != "" {
			title = "Into " + domain.ShortID(c.Into)
		}
		section := titled(title, append(message, files(c.Files, proposal, limit)...))[0]
		if c.KeepsMessage() {
			section.Note, section.Blocks[0] = say("It keeps its message."), section.Blocks[0][len(message):]
		}
		section.Commit = &c
		shown.more = append(shown.more, section)
	}
	for _, made := range w.After {
		if len(made.Takes) == 0 && made.Message != "" {
			shown.more = append(shown.more, titled("New message of "+shortIDs(made.From), lines(Quoted, made.Message))...)
		}
	}
	for _, o := range w.Dropped() {
		for _, section := range titled("Lost with "+domain.ShortID(o.ID), files(o.Files, proposal, limit)) {
			section.Commit = &step.Commit{Base: o.ID + "^", Tree: o.ID, Files: o.Files}
			shown.more = append(shown.more, section)
		}
	}
	return shown
}

func rewriteHeadline(w step.Rewrite) Line {
	what := "rewrite " + domain.Count(len(w.Before), "commit") + " of"
	if w.Amends() {
		what = "amend the last commit of"
	} else if len(w.Before) == 0 {
		what = "fast-forward"
	}
	line := Line{Strong.of("Proposal: " + what), Plain.of(" "), Code.of(w.Branch)}
	if w.Onto != "" {
		line = append(line, Plain.of(" "), Strong.of("onto"), Plain.of(" "), Code.of(w.Onto))
	}
	return line
}

// row is a commit in a list, with what is done to it, if anything is.
type row struct {
	Line
	plain bool
}

func before(w step.Rewrite, limit int) Block {
	var rows []row
	for _, o := range w.Before {
		i := slices.IndexFunc(w.After, func(made step.Replacement) bool { return slices.Contains(made.From, o.ID) })
		line := append(say("  "), original(o)...)
		if o.Dropped != "" {
			line = slices.Concat(Line{Trouble.of("✗ ")}, original(o), Line{Trouble.of("  DROPPED")})
		}
		rows = append(rows, row{line, i >= 0 && len(edits(w, i)) == 0})
	}
	return append(list("Before"), abridged(rows, limit)...)
}

func original(o step.Original) Line {
	id := Code.of(domain.ShortID(o.ID))
	id.Why = domain.OneLine(o.ID)
	line := Line{id, Plain.of("  " + o.Subject)}
	if o.Author != "" {
		line = append(line, Faint.of("  by "+o.Author))
	}
	return line
}

func after(w step.Rewrite, limit int) Block {
	block := list("After")
	if w.Gained > 0 {
		block = append(block, say("  %s  %s, with %s", domain.ShortID(w.Base), w.Onto, domain.Count(w.Gained, "new commit")))
	} else if len(w.After) == 0 {
		block = append(block, say("  The branch ends at %s.", domain.ShortID(w.Base)))
	}
	var rows []row
	for i, made := range w.After {
		line, done := say("  %s", made.Subject), edits(w, i)
		if len(done) > 0 {
			line = append(line, Asking.of("  ← "+strings.Join(done, ", ")))
		}
		rows = append(rows, row{line, len(done) == 0})
	}
	return append(block, abridged(rows, limit)...)
}

// edits says how the i-th commit of After differs from the one that it replaces.
func edits(w step.Rewrite, i int) (done []string) {
	made := w.After[i]
	if len(made.From) == 0 {
		return []string{"new"}
	}
	place := func(made step.Replacement) int {
		return slices.IndexFunc(w.Before, func(o step.Original) bool { return len(made.From) > 0 && o.ID == made.From[0] })
	}
	own := place(made)
	if len(made.From) > 1 {
		done = append(done, "squashes "+shortIDs(made.From))
	} else if made.Message != "" {
		done = append(done, "reworded")
	}
	if len(made.Takes) > 0 {
		done = append(done, "takes changes")
	}
	if i+1 < len(w.After) && len(w.After[i+1].From) > 0 && place(w.After[i+1]) < own || i > 0 && place(w.After[i-1]) > own {
		done = append(done, "reordered")
	}
	return done
}

// abridged counts, in a chat, the commits of a long stretch to which nothing is done.
func abridged(rows []row, limit int) (block Block) {
	const longest = 3
	for len(rows) > 0 {
		n := slices.IndexFunc(append(slices.Clip(rows), row{}), func(r row) bool { return !r.plain })
		if n > longest && limit < All {
			block, rows = append(block, rows[0].Line, Line{Faint.of(fmt.Sprintf("  … %d more, in the same order", n-2))}), rows[n-1:]
		}
		block, rows = append(block, rows[0].Line), rows[1:]
	}
	return block
}

func consequences(w step.Rewrite, limit int) (block Block) {
	if w.FileCount > 0 {
		var paths []domain.Path
		for _, f := range w.Files {
			paths = append(paths, f.Path)
		}
		block = append(block, say("%s in the working tree will change: %s", domain.Count(w.FileCount, "file"), domain.Some(paths, min(limit/20, len(paths)))))
	}
	if len(w.AlsoOn) > 0 {
		block = append(block, say("The old commits stay on %s. Nothing is pushed.", domain.Some(w.AlsoOn, 3)))
	}
	return block
}

func shortIDs(ids []string) string {
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = domain.ShortID(id)
	}
	return strings.Join(short, " + ")
}
