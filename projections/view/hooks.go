package view

import (
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// hooks says what came of trying the commits' hooks, or why they were not tried.
func hooks(untried string, commits []step.Commit) Document {
	if untried != "" {
		return titled("The hooks run after your yes", list("Because "+untried))
	}
	var edited []domain.Path
	for _, c := range commits {
		edited = append(edited, c.Trial.Edited...)
	}
	section := Section{Title: Line{Strong.of("The hooks passed")}}
	if edited = slices.Compact(slices.Sorted(slices.Values(edited))); len(edited) > 0 {
		section.Note = Line{Plain.of("They edited "), Code.of(domain.Some(edited, 3))}
	}
	if noted := notable(outputsOf(commits)); len(noted) > 0 {
		section.Blocks = []Block{noted}
	} else if len(edited) == 0 {
		return nil
	}
	return Document{section}
}

// hookOutput is all that was kept of what the hooks printed when they were tried.
func hookOutput(commits []step.Commit) Document {
	return titled("What the hooks printed", lines(Quoted, strings.TrimSpace(strings.Join(outputsOf(commits), "\n"))))
}

func outputsOf(commits []step.Commit) (outputs []string) {
	for _, c := range commits {
		outputs = append(outputs, c.Trial.Output)
	}
	return outputs
}

// said returns what stands out of the output of the hooks of the commits that were made.
func said(seq step.Sequence, from int) Block {
	var output []string
	for _, result := range seq.Results[from:] {
		if result.Outcome != step.Done {
			continue // Its detail has the output.
		}
		for line := range strings.Lines(result.Output) {
			if seq.Steps[result.Index].Push == nil || warns(line) { // The rest of a push's is git's own.
				output = append(output, line)
			}
		}
	}
	return notable(output)
}

// notable returns a few lines of what hooks printed: their warnings or, if they
// have none, the last lines that do not merely report progress.
func notable(outputs []string) Block {
	const most = 3
	var all, warnings []string
	seen := map[string]bool{}
	for line := range strings.Lines(strings.Join(outputs, "\n")) {
		line = strings.TrimSpace(line)
		if seen[line] || line == "" {
			continue
		}
		seen[line] = true
		if warns(line) {
			warnings = append(warnings, line)
		} else if !reportsProgress(line) {
			all = append(all, line)
		}
	}
	if len(warnings) > 0 {
		return lines(Quoted, strings.Join(warnings, "\n")).upTo(most, len(warnings))
	}
	return lines(Quoted, strings.Join(all[max(0, len(all)-most):], "\n"))
}

func warns(line string) bool {
	line = strings.ReplaceAll(strings.ToLower(line), " 0 warnings", "")
	return slices.ContainsFunc([]string{"warn", "deprecat", "⚠"}, func(sign string) bool { return strings.Contains(line, sign) })
}

// reportsProgress knows the lines of lint-staged, lefthook and pre-commit.
func reportsProgress(line string) bool {
	starts := []string{"[STARTED]", "[COMPLETED]", "[SKIPPED]", "✔", "✓", "⋯", "↓", "❯", "→ "}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) ||
		strings.Contains(line, " — ") && strings.Contains(line, " file") || strings.HasSuffix(line, "Passed") || strings.HasSuffix(line, "Skipped")
}
