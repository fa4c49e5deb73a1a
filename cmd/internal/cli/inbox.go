package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/query"
)

func inboxCommand(eng *engine.Engine) *cobra.Command {
	var since string
	command := &cobra.Command{
		Use:   "inbox",
		Short: "List what waits for you, what is blocked and what has merged",
		Long: `Inbox looks across all repositories. It lists what is still open however old it
is, and merges, stopped commands and unfinished runs of the last seven days.
It reads only the log, so it knows of a merge once Pi or docket serve has seen it.`,
		Example: "  docket inbox\n  docket inbox --since yesterday",
		Args:    cobra.NoArgs,
	}
	newReader(eng, command, func(ctx context.Context, r *reader, _ []string) (err error) {
		moment := audit.Now(eng)
		if since != "" {
			if moment.Since, err = query.ParseSince(since, moment.Now); err != nil {
				return err
			}
		}
		inbox, err := answer.InboxAt(ctx, r.log, moment)
		if err != nil {
			return err
		} else if r.json {
			return encodeAll(r.printer, projections.Each(inbox))
		}
		r.inbox(inbox, moment.Now)
		return nil
	})
	command.Flags().StringVar(&since, "since", "", "list what is over from this `time` on: 2h, 3d, yesterday or a date")
	return command
}

func (p *printer) inbox(inbox answer.Inbox, now time.Time) {
	if len(inbox) == 0 {
		p.note(audit.Empty)
	}
	colours := map[answer.Section]style{answer.Waiting: yellow, answer.Blocked: red, answer.Merged: green}
	for i, item := range inbox {
		if i > 0 {
			p.line()
		}
		if i == 0 || item.Section != inbox[i-1].Section {
			p.line(p.paint(colours[item.Section], item.Section.Title()))
		}
		p.line("  " + p.paint(bold, item.Title))
		p.block("    ", plain, strings.Join(item.Why, "\n"))
		p.line("    " + p.paint(faint, audit.Whereabouts(item, now)))
	}
}
