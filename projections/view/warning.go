package view

import (
	"slices"

	"docket/domain"
	"docket/domain/step"
)

// mostWarnings keeps the warnings on a small screen. Each file's own line has its flag too.
const mostWarnings = 5

// warning repeats, by name, whatever deserves a second look.
func warning(steps []step.Step) Document {
	var flagged Block
	var others []string
	for _, c := range step.CommitsOf(steps) {
		for _, f := range c.Files {
			if flag := f.Flag(); flag != "" {
				flagged = append(flagged, danger("%s: %s", f.Path, flag))
			}
			if f.Whose != "" {
				others = append(others, f.Path.String())
			}
		}
	}
	for _, s := range steps {
		if s.Push != nil {
			flagged = append(flagged, outgoingSecrets(*s.Push)...)
		}
	}
	var whose Block
	if others = slices.Compact(slices.Sorted(slices.Values(others))); len(others) > 0 {
		whose = Block{danger("Not only the agent's changes: %s", domain.Some(others, 3))}
	}
	return titled("Look twice", slices.Concat(whose, flagged.upTo(mostWarnings, len(flagged)), losses(steps)))
}

func danger(format string, args ...any) Line {
	return Line{Trouble.of("⚠ " + say(format, args...)[0].Text)}
}
