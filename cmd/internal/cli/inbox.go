package cli

import (
	"context"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/projections"
	"docket/projections/query"
	"docket/projections/view"
)

func inboxCommand(eng *engine.Engine) *cobra.Command {
	var since string
	command := &cobra.Command{
		Use:   "inbox",
		Short: "List what waits for you, what is blocked and what has merged",
		Long: `Inbox looks across all repositories. It lists what is still open however old it
is, and merges, stopped commands and unfinished runs of the last seven days.
It reads only the log, so it knows of a merge once a session or docket serve has seen it.`,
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
		inbox, err := audit.InboxOf(ctx, r.log, r.origin, moment)
		if err != nil {
			return err
		} else if r.json {
			return encodeAll(r.printer, projections.Each(inbox))
		}
		if shown := view.Inbox(inbox, moment.Now, view.All); len(inbox) > 0 {
			r.document(shown)
		} else {
			r.note("%s", shown.Text(view.Unpainted))
		}
		return nil
	}).allowTeam(command)
	command.Flags().StringVar(&since, "since", "", "list what is over from this `time` on: 2h, 3d, yesterday or a date")
	return command
}
