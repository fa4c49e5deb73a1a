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

// Proposal is Outline after the exact commands and the hooks' whole output.
func Proposal(p *answer.Proposal, limit int) Document {
	var commands []string
	for i, s := range p.Steps {
		commands = append(commands, showStep(s, p.ID, i+1, 0).commands...)
	}
	return slices.Concat(preface(p, limit), hookOutput(step.CommitsOf(p.Steps)), titled("Commands", list(commands...)), body(p, limit))
}

// Outline shows what the steps will do and, once they are allowed, what became
// of each. Its lists stop at limit lines, but flagged files are never left out.
// What matters most comes last, where a chat has its prompt.
func Outline(p *answer.Proposal, limit int) Document {
	return slices.Concat(preface(p, limit), body(p, limit))
}

func preface(p *answer.Proposal, limit int) Document {
	changes := differences(p.Earlier, p.Steps)
	return slices.Concat(
		titled("Why you are asked again", lines(Plain, p.Reason)),
		titled("Changed since the last proposal", list(changes...).upTo(limit, len(changes))),
	)
}

func body(p *answer.Proposal, limit int) Document {
	var steps Document
	var acts []string
	for i, s := range p.Steps {
		shown := showStep(s, p.ID, i+1, limit)
		if p.Allowed {
			shown.Note = outcome(p.Sequence, i)
		}
		steps, acts = append(append(steps, shown.Section), shown.more...), append(acts, shown.act)
	}
	head := Section{Title: headline(p.Steps, acts)}
	if p.LeftCount == 0 && p.TellsLeft {
		head.Note = say("Nothing stays uncommitted.")
	}
	return slices.Concat(Document{head}, leftOut(p, limit), steps, hooks(p.Untried, step.CommitsOf(p.Steps)), warning(p.Steps))
}

func headline(steps []step.Step, acts []string) Line {
	if len(steps) > 0 && steps[0].Rewrite != nil {
		return rewriteHeadline(*steps[0].Rewrite)
	}
	commits := slices.DeleteFunc(slices.Clone(steps), func(s step.Step) bool { return s.Commit == nil })
	others := strings.Join(slices.Compact(slices.DeleteFunc(acts, func(act string) bool { return act == "" })), " and ")
	if len(commits) == 0 {
		return Line{Strong.of("Proposal: " + others)}
	}
	first, where := commits[0].Commit, "on"
	if first.NewBranch {
		where = "on the new branch"
	}
	line := Line{Strong.of(fmt.Sprintf("Proposal: %s %s", domain.Count(len(commits), "commit"), where)), Plain.of(" "), Code.of(first.Branch)}
	if others != "" {
		return append(line, Plain.of(" "), Strong.of("and then "+others))
	}
	return line
}

func leftOut(p *answer.Proposal, limit int) Document {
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
	return slices.Concat(titled(title, results), titled("Details", details), titled("The hooks said", said(seq, from)))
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
	case seq.Steps[index].Commit != nil, seq.Steps[index].Rewrite != nil:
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
