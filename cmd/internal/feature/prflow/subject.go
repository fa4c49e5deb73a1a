package prflow

import (
	"cmp"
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
	k.nameFirstCommit(subject)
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
	if subject := prflow.SubjectOf(input.Text); subject != "" && s.HasUI && input.Source != "extension" && k.engine.Redact(input.Text) == input.Text {
		k.nameFirstCommit(subject)
	}
}

func (k *Keeper) nameFirstCommit(subject string) { k.locked(func() { k.firstSubject = subject }) }
