package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/step"
	"docket/projections/answer"
)

func showCommand(eng *engine.Engine) *cobra.Command {
	var at int64
	command := &cobra.Command{
		Use:   "show ID",
		Short: "Print a session, run, proposal, guarded command or event",
		Long: `Show prints where something stands and the events that led there. It takes any
id or event number that log prints. With --json it includes each stream's whole
state.`,
		Example: "  docket show proposal-k3x9c2m7qa\n  docket show run-b7d2x4n6pe --at 41\n  docket show 41",
		Args:    cobra.ExactArgs(1),
	}
	newReader(eng, command, func(ctx context.Context, r *reader, args []string) error {
		if command.Flags().Changed("at") && at < 1 {
			return usagef("--at is %d; give an event's number as `docket log` prints it", at)
		}
		view, err := answer.Show(ctx, r.log, args[0], at)
		if err != nil {
			return err
		} else if r.json {
			return r.encode(view)
		}
		return r.view(view, at)
	})
	command.Flags().Int64Var(&at, "at", 0, "as it was just after the event with this `number`")
	return command
}

func (r *reader) view(v answer.Shown, at int64) error {
	now, title := r.engine.Now(), v.Kind+" "+v.ID
	if at > 0 {
		now, title = v.Events[len(v.Events)-1].Time, fmt.Sprintf("%s, as of event %d", title, at)
	}
	r.line(r.paint(yellow, title))
	switch {
	case v.Proposal != nil:
		r.proposal(v.Proposal)
	case v.Kind == "event":
		if err := r.state(v.Events[0].Data); err != nil {
			return err
		}
	default:
		r.line()
		for _, stream := range v.Streams {
			if standing := stream.Standing(now); standing != "" {
				r.line("  ", r.paint(faint, stream.Stream), standing)
			}
		}
	}
	return r.story(v.Events)
}

func (p *printer) proposal(proposal *answer.Proposal) {
	p.line()
	p.line("  ", proposal.Standing)
	for i, s := range proposal.Steps {
		p.line()
		p.line(p.paint(bold, fmt.Sprintf("%d. %s", i+1, s)), p.paint(faint, "("+proposal.Outcome(i)+")"))
		switch {
		case s.Commit != nil:
			p.commit(*s.Commit)
		case s.Push != nil:
			p.block("   to ", plain, strings.Join(s.Push.URLs, "\n"))
			for _, commit := range s.Push.Outgoing {
				p.line("   "+p.paint(yellow, domain.ShortID(commit.ID)), p.paint(plain, commit.Subject))
			}
			p.rest(s.Push.OutgoingCount - len(s.Push.Outgoing))
		case s.Request != nil:
			p.line("   " + p.paint(plain, fmt.Sprintf("from %s into %s of %s", s.Request.Source, s.Request.Target, s.Request.Repo)))
			p.block("   │ ", plain, s.Request.Description)
		}
	}
	if proposal.LeftCount > 0 {
		p.line()
		p.line(p.paint(bold, "Left uncommitted"))
		for _, path := range proposal.Left {
			p.line("   " + p.paint(plain, path.String()))
		}
		p.rest(proposal.LeftCount - len(proposal.Left))
	}
}

func (p *printer) rest(count int) {
	if count > 0 {
		p.line(fmt.Sprintf("   and %d more", count))
	}
}

func (p *printer) commit(commit step.Commit) {
	p.line("   " + p.paint(plain, "on "+commit.Branch))
	p.block("   │ ", plain, commit.Message)
	for _, file := range commit.Files {
		name, size := file.Path.String(), p.paint(green, fmt.Sprint("+", file.Added))+" "+p.paint(red, fmt.Sprint("-", file.Removed))
		if file.From != "" {
			name = file.From.String() + " → " + name
		}
		if file.Binary {
			size = "binary"
		}
		p.line("   "+p.paint(plain, file.Status+" "+name), size, p.paint(yellow, strings.TrimSpace(strings.Join(file.Notes, ", ")+" "+file.Flag())))
	}
}
