package prflow

import (
	"cmp"
	"context"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/prflow"
)

// nameChange is pr_flow begin. It starts nothing, since the grant is asked for with the files in hand.
func (k *Keeper) nameChange(args arguments) error {
	subject, err := k.subjectIn(args)
	if err != nil {
		return err
	} else if subject == "" {
		return domain.Refuse("bad-arguments", "Give begin a title: the subject of the change's first commit.")
	}
	k.locked(func() { k.firstSubject, k.topic = subject, prflow.Slug(subject) })
	k.note("Edit as usual. If that starts a flow, this is its first commit's subject.")
	return nil
}

// subjectIn returns the commit's subject that a call gives, if any.
func (k *Keeper) subjectIn(args arguments) (string, error) {
	text := cmp.Or(strings.TrimSpace(args.Title), strings.TrimSpace(args.Message))
	subject, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(subject), executor.New(k.engine, nil).CheckText(text)
}

// nameAfter keeps a prompt in case the agent gives no subject, but only where a dialog shows it before it is published.
func (k *Keeper) nameAfter(s agent.Session, input agent.Input) {
	if k.inHerald() { // It is about that run, which takes whatever was asked for before.
		k.nameFirstCommit("")
	} else if subject := prflow.SubjectOf(input.Text); subject != "" && s.HasUI && input.Source != "extension" && k.engine.Redact(input.Text) == input.Text {
		k.nameFirstCommit(subject)
	}
}

func (k *Keeper) nameFirstCommit(subject string) {
	k.locked(func() { k.firstSubject, k.topic = subject, "" })
}

// longestPatch is how much of a diff is read for a subject.
const longestPatch = 64 << 10

// messageOf returns the message that the agent or the grant gives, or else one that is read from
// the diff. It is empty if the work cannot be committed, which planning its commit then explains.
func messageOf(ctx context.Context, actor *executor.Actor, flow prflow.Flow, args arguments, work work) string {
	if given := cmp.Or(strings.TrimSpace(args.Message), strings.TrimSpace(args.Title)); given != "" {
		return given
	} else if len(flow.Commits) == 0 && flow.Grant.Message != "" {
		return flow.Grant.Message
	}
	commit, err := actor.Repo.Preview(ctx, work.Work)
	if err != nil || len(commit.Files) == 0 {
		return ""
	}
	var patch string
	if main := prflow.MainFile(commit.Files); main.Status == "M" {
		_ = actor.Repo.TreeDiff(ctx, commit.Base, commit.Tree, longestPatch, func(file domain.Path, text string) { // The counts will do.
			if file == main.Path && actor.CheckText(text) == nil {
				patch = text
			}
		})
	}
	return prflow.SubjectOfDiff(commit.Files, patch)
}
