package view

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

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
	return titled("Push of "+domain.Count(p.OutgoingCount, "outgoing commit"), where, outgoing.upTo(limit, p.OutgoingCount))[0]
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

func request(r step.Request) shownStep {
	noun, where := r.Repo.Kind.Noun(), list("From  "+r.Source, fmt.Sprintf("Into  %s of %s", r.Target, r.Repo))
	if r.Existing != nil {
		return shownStep{titled("The open "+noun, append(where, say("Open  %s", r.Existing.URL), say("Title %s", r.Existing.Title)))[0], "use the " + noun + " that is already open", nil, nil}
	} else if r.Draft {
		noun = "draft " + noun
	}
	return shownStep{titled("A new "+noun, append(where, say("Title %s", r.Title)), lines(Quoted, r.Description))[0], "open a " + noun, []string{r.Call}, nil}
}

func showPush(p step.Push, limit int) shownStep {
	shown := shownStep{push(p, limit), "push", p.Commands(), replaced(p, limit)}
	if p.UpToDate() {
		shown.Title, shown.act = Line{Strong.of(domain.Count(p.OutgoingCount, "commit") + " that the remote already has")}, ""
	}
	return shown
}

func showUpdate(u step.Update) shownStep {
	var title, description Block
	if u.Title != "" && u.OldTitle != "" {
		title = list("Old title  "+u.OldTitle, "New title  "+u.Title)
	} else if u.Title != "" {
		title = list("New title  " + u.Title)
	}
	if u.Description != "" {
		description = append(list("The whole description is replaced by:"), lines(Quoted, u.Description)...)
	}
	return shownStep{Section: Section{Title: Line{Strong.of("New text")}, Blocks: slices.DeleteFunc([]Block{title, description}, Block.empty)}, act: "change its text"}
}

func showNames(title, act string, names []string) shownStep {
	return shownStep{Section: Section{Title: Line{Strong.of(title)}, Blocks: []Block{list(strings.Join(names, ", "))}}, act: act}
}
