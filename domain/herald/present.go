package herald

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/domain"
	"docket/domain/step"
)

// maxListed bounds a list of files. Flagged files are listed regardless.
const maxListed = 100

// page is Markdown. Text that Docket did not write goes only into code spans
// and fences, where it cannot pass for anything else.
type page struct{ strings.Builder }

func (p *page) say(format string, args ...any) { fmt.Fprintf(p, format+"\n\n", args...) }

func (p *page) block(title string, lines ...string) {
	if len(lines) > 0 {
		p.say("**%s**\n%s", title, domain.Fence(strings.Join(lines, "\n")))
	}
}

func (p *page) text() string { return strings.TrimSpace(p.String()) }

// quoted puts a bar before each line, so that a message cannot imitate the list below it.
func quoted(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, strings.TrimRight("│ "+line, " "))
	}
	return lines
}

// Present returns a proposal as the person reads it. earlier is what remained
// of the proposal that it replaces, if any.
func Present(e Proposed, earlier []step.Step) string {
	var p page
	if e.Reason != "" {
		p.block("Why you are asked again", e.Reason)
	}
	p.block("Changed since the last proposal", differences(earlier, e.Steps)...)
	action := "push and open the request"
	if e.Stage() == CommitStage {
		action = "commit"
		p.commits(e)
	} else {
		p.request(*e.Steps[0].Push, *e.Steps[1].Request)
	}
	if request := e.Steps[len(e.Steps)-1].Request; request != nil && request.Existing != nil {
		action = "push to the open request"
	}
	p.block("Commands", commands(e.Steps)...)
	p.say("Reply **yes** to %s, or say what to change. `/herald cancel` leaves. (%s)", action, e.ID)
	return p.text()
}

func (p *page) commits(e Proposed) {
	first, where := e.Steps[0].Commit, "on"
	if first.NewBranch {
		where = "on the new branch"
	}
	p.say("**Proposal: %s %s** %s", domain.Count(len(e.Steps), "commit"), where, domain.Code(first.Branch))
	flagged := false
	for i, s := range e.Steps {
		p.block(fmt.Sprintf("Commit %d", i+1), slices.Concat(quoted(s.Commit.Message), []string{""}, fileLines(s.Commit.Files, e.ID))...)
		flagged = flagged || slices.ContainsFunc(s.Commit.Files, func(f step.File) bool { return f.Flag() != "" })
	}
	if flagged {
		p.say("**⚠ Look twice at what is marked above.**")
	}
	left := make([]string, 0, len(e.Left))
	for _, path := range e.Left {
		left = append(left, path.String())
	}
	p.block("Stays uncommitted", withRest(left, e.LeftCount)...)
	if e.LeftCount == 0 {
		p.say("Nothing stays uncommitted.")
	}
}

func withRest(lines []string, total int) []string {
	lines = lines[:min(len(lines), maxListed)]
	if total > len(lines) {
		return append(lines, fmt.Sprintf("… and %d more", total-len(lines)))
	}
	return lines
}

func fileLines(files []step.File, proposal string) (lines []string) {
	var listed []step.File
	var rest step.File
	width := 0
	for i, f := range files {
		if i < maxListed || f.Flag() != "" {
			listed, width = append(listed, f), max(width, min(utf8.RuneCountInString(fileName(f)), 48))
		} else {
			rest.Added, rest.Removed = rest.Added+f.Added, rest.Removed+f.Removed
		}
	}
	for _, f := range listed {
		notes := append([]string{size(f)}, f.Notes...)
		if flag := f.Flag(); flag != "" {
			notes = append(notes, "⚠ "+flag)
		}
		lines = append(lines, fmt.Sprintf("%s  %-*s  %s", f.Status, width, fileName(f), domain.OneLine(strings.Join(notes, "  "))))
	}
	if more := len(files) - len(listed); more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more (%s); `docket show %s` lists them", more, size(rest), proposal))
	}
	return lines
}

func fileName(f step.File) string {
	if f.From != "" {
		return f.From.String() + " → " + f.Path.String()
	}
	return f.Path.String()
}

func size(f step.File) string {
	if f.Binary {
		return "binary, " + domain.Count(int(f.Size), "byte")
	}
	return fmt.Sprintf("+%d -%d", f.Added, f.Removed)
}

func (p *page) request(push step.Push, request step.Request) {
	noun := request.Repo.Kind.Noun()
	if request.Draft {
		noun = "draft " + noun
	}
	if request.Existing != nil {
		p.say("**Proposal: push to the %s that is already open**", request.Repo.Kind.Noun())
	} else {
		p.say("**Proposal: push and open a %s**", noun)
	}
	where := []string{"From  " + domain.OneLine(push.Branch)}
	for _, url := range push.URLs {
		where = append(where, "Push  "+domain.OneLine(url))
	}
	where = append(where, domain.OneLine(fmt.Sprintf("Into  %s of %s", request.Target, request.Repo)))
	if request.Existing != nil {
		where = append(where, "Open  "+domain.OneLine(request.Existing.URL))
	}
	p.block("Where", where...)

	var outgoing []string
	for _, commit := range push.Outgoing {
		outgoing = append(outgoing, domain.ShortID(commit.ID)+"  "+domain.OneLine(commit.Subject))
	}
	p.block(domain.Count(push.OutgoingCount, "outgoing commit"), withRest(outgoing, push.OutgoingCount)...)
	if request.Existing != nil {
		p.say("No second request is opened, and this one keeps its title and description.")
		return
	}
	p.block("Title", request.Title)
	p.block("Description", quoted(request.Description)...)
}

func commands(steps []step.Step) (lines []string) {
	for _, s := range steps {
		switch {
		case s.Commit != nil:
			lines = append(lines, s.Commit.Commands()...)
		case s.Push != nil:
			lines = append(lines, s.Push.Commands()...)
		case s.Request.Existing == nil:
			lines = append(lines, domain.OneLine(s.Request.Call))
		}
	}
	return lines
}

// PresentResults says what became of a proposal's steps, from the given index on.
func PresentResults(title string, seq step.Sequence, from int) string {
	var p page
	var lines, details []string
	for i, s := range seq.Steps[from:] {
		if from+i >= len(seq.Results) {
			lines = append(lines, "· not run  "+s.String())
			continue
		}
		result := seq.Results[from+i]
		lines = append(lines, resultLine(s, result))
		if result.Detail != "" {
			details = append(details, result.Detail)
		}
	}
	p.block(title, lines...)
	p.block("Details", details...)
	return p.text()
}

func resultLine(s step.Step, result step.Finished) string {
	switch {
	case result.Outcome != step.Done:
		return fmt.Sprintf("✗ %s  %s", result.Outcome, s)
	case s.Commit != nil:
		return fmt.Sprintf("✓ %s  %s", domain.ShortID(result.Commit), domain.OneLine(s.Commit.Subject()))
	case result.Reused:
		return "✓ already open  " + domain.OneLine(result.Request.URL)
	case result.Request != nil:
		return "✓ opened  " + domain.OneLine(result.Request.URL)
	}
	return "✓ " + s.String()
}
