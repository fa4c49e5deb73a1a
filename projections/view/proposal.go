package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/projections/answer"
)

// All is the limit that cuts no list short.
const All = math.MaxInt

// Proposal shows what the steps will do and, once they are allowed, what became
// of each. Its lists stop at limit lines, but flagged files are never left out.
func Proposal(p *answer.Proposal, limit int) Document {
	changes := differences(p.Earlier, p.Steps)
	d := slices.Concat(
		titled("Why you are asked again", lines(Plain, p.Reason)),
		titled("Changed since the last proposal", list(changes...).upTo(limit, len(changes))),
		Document{{Title: headline(p.Steps)}},
	)
	var commands []string
	for i, s := range p.Steps {
		section := stepSection(s, p.ID, i+1, limit)
		if p.Allowed {
			section.Note = outcome(p.Sequence, i)
		}
		d, commands = append(d, section), append(commands, commandsOf(s)...)
	}
	return slices.Concat(d, warning(p.Steps), leftOut(p, limit), titled("Commands", list(commands...)))
}

func headline(steps []step.Step) Line {
	var acts []string
	commits := 0
	for _, s := range steps {
		switch {
		case s.Commit != nil:
			commits++
		case s.Push != nil:
			acts = append(acts, "push")
		case s.Request != nil && s.Request.Existing != nil:
			acts = append(acts, "use the "+s.Request.Repo.Kind.Noun()+" that is already open")
		case s.Request != nil:
			acts = append(acts, "open a "+requestNoun(*s.Request))
		}
	}
	if commits == 0 {
		return Line{Strong.of("Proposal: " + strings.Join(acts, " and "))}
	}
	first, where := steps[0].Commit, "on"
	if first.NewBranch {
		where = "on the new branch"
	}
	line := Line{Strong.of(fmt.Sprintf("Proposal: %s %s", domain.Count(commits, "commit"), where)), Plain.of(" "), Code.of(first.Branch)}
	if len(acts) > 0 {
		return append(line, Plain.of(" "), Strong.of("and then "+strings.Join(acts, " and ")))
	}
	return line
}

func warning(steps []step.Step) Document {
	for _, s := range steps {
		if s.Commit != nil && slices.ContainsFunc(s.Commit.Files, func(f step.File) bool { return f.Flag() != "" }) || s.Push != nil && len(s.Push.Secrets) > 0 {
			return Document{{Title: Line{Trouble.of("⚠ Look twice at what is marked above.")}}}
		}
	}
	return nil
}

func leftOut(p *answer.Proposal, limit int) Document {
	if p.LeftCount == 0 && p.TellsLeft {
		return Document{{Note: say("Nothing stays uncommitted.")}}
	}
	var paths Block
	for _, path := range p.Left {
		paths = append(paths, say("%s", path))
	}
	return titled("Stays uncommitted", paths.upTo(limit, p.LeftCount))
}

// Results says what became of a proposal's steps, from the given index on.
func Results(title string, seq step.Sequence, from int) Document {
	var results, details Block
	for i := from; i < len(seq.Steps); i++ {
		results = append(results, append(outcome(seq, i), Plain.of(" "+subject(seq, i))))
	}
	for _, result := range seq.Results[from:] {
		details = append(details, lines(Plain, result.Detail)...)
	}
	return slices.Concat(titled(title, results), titled("Details", details))
}

func outcome(seq step.Sequence, index int) Line {
	if index == len(seq.Results) && seq.Open {
		return Line{Asking.of("· attempted, with no result yet")}
	} else if index >= len(seq.Results) {
		return Line{Faint.of("· not run")}
	}
	switch result := seq.Results[index]; {
	case result.Outcome != step.Done:
		return Line{Trouble.of("✗ " + string(result.Outcome))}
	case result.Reused:
		return Line{Good.of("✓ already open")}
	case result.Request != nil:
		return Line{Good.of("✓ opened")}
	case seq.Steps[index].Commit != nil:
		return Line{Good.of("✓ " + domain.ShortID(result.Commit))}
	}
	return Line{Good.of("✓")}
}

// subject names what a step made or, failing that, the step.
func subject(seq step.Sequence, index int) string {
	s := seq.Steps[index]
	if index >= len(seq.Results) || seq.Results[index].Outcome != step.Done {
		return s.String()
	} else if request := seq.Results[index].Request; request != nil {
		return request.URL
	} else if s.Commit != nil {
		return s.Commit.Subject()
	}
	return s.String()
}
