package view

import (
	"fmt"
	"unicode/utf8"

	"docket/domain"
	"docket/domain/step"
)

// stepSection shows all that an approval of the step binds.
func stepSection(s step.Step, proposal string, number, limit int) Section {
	switch s.Kind() {
	case step.KindCommit:
		blocks := []Block{lines(Quoted, s.Commit.Message), files(s.Commit.Files, proposal, limit)}
		return Section{Title: Line{Strong.of(fmt.Sprint("Commit ", number))}, Blocks: blocks, Commit: s.Commit}
	case step.KindPush:
		return push(*s.Push, limit)
	case step.KindRequest:
		return request(*s.Request)
	case step.KindUpdate, step.KindAnswer:
		return Section{Title: Line{Strong.of("Step: " + s.String())}, Blocks: []Block{lines(Quoted, s.Text())}}
	case step.KindReady, step.KindMerge, step.KindDequeue:
		return Section{Title: Line{Strong.of("Step: " + s.String())}}
	}
	return Section{Title: Line{Trouble.of("A step that only a newer Docket can show")}}
}

func commandsOf(s step.Step) []string {
	switch {
	case s.Commit != nil:
		return s.Commit.Commands()
	case s.Push != nil:
		return s.Push.Commands()
	case s.Request != nil && s.Request.Existing == nil:
		return []string{s.Request.Call}
	}
	return nil
}

func push(p step.Push, limit int) Section {
	where := list("From  " + p.Branch)
	for _, url := range p.URLs {
		where = append(where, say("Push  %s", url))
	}
	var outgoing Block
	for _, commit := range p.Outgoing {
		id := Code.of(domain.ShortID(commit.ID))
		id.Why = domain.OneLine(commit.ID)
		outgoing = append(outgoing, Line{id, Plain.of("  " + commit.Subject)})
	}
	return titled("Push of "+domain.Count(p.OutgoingCount, "outgoing commit"), where, append(outgoing.upTo(limit, p.OutgoingCount), outgoingSecrets(p)...))[0]
}

func outgoingSecrets(p step.Push) (block Block) {
	for _, f := range p.Secrets {
		block = append(block, Line{Trouble.of(fmt.Sprintf("⚠ In these commits, %s %s", f.Path, f.Flag()))})
	}
	if p.Unread {
		block = append(block, Line{Trouble.of("⚠ These commits are too large to be searched for secrets in full")})
	}
	return block
}

func request(r step.Request) Section {
	where := list("From  "+r.Source, fmt.Sprintf("Into  %s of %s", r.Target, r.Repo))
	if r.Existing != nil {
		return titled("The open "+r.Repo.Kind.Noun(), append(where, say("Open  %s", r.Existing.URL)),
			list("No second request is opened, and this one keeps its title and description."))[0]
	}
	return titled("A new "+requestNoun(r), append(where, say("Title %s", r.Title)), lines(Quoted, r.Description))[0]
}

func requestNoun(r step.Request) string {
	if r.Draft {
		return "draft " + r.Repo.Kind.Noun()
	}
	return r.Repo.Kind.Noun()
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
