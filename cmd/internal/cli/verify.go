package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/domain"
	"docket/eventstore"
	"docket/projections/table"
	"docket/projections/verify"
)

func verifyCommand(eng *engine.Engine) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check that no event was edited, removed or reordered",
		Long: `Verify checks the hash chain, the database file, and that every projection equals
a fresh replay. It names the first bad event and exits with 1. It changes nothing.

With --db it checks each origin's chain in the team store, and that this
machine's log still holds all that it has forwarded.`,
		Example: "  docket verify\n  docket verify --db postgres://docket@db.example.com/docket",
		Args:    cobra.NoArgs,
	}
	newReader(eng, command, verifyAll).allowTeam(command)
	return command
}

func verifyAll(ctx context.Context, r *reader, _ []string) (failure error) {
	origins, err := r.log.Origins(ctx, r.origin)
	if err != nil {
		return err
	} else if len(origins) == 0 {
		r.note("Nothing has been forwarded to this store yet.")
	}
	for _, origin := range origins {
		verdict, err := r.verify(ctx, origin)
		if err == nil {
			err = r.verdict(verdict)
		}
		if err != nil {
			return err
		} else if len(verdict.Problems) > 0 {
			failure = exitFailed
		}
	}
	return failure
}

func (r *reader) verify(ctx context.Context, origin string) (_ verify.Verdict, err error) {
	var own *eventstore.Store
	if origin == "" || origin == forward.Origin(r.engine.Paths) {
		if own, err = r.engine.Store(ctx); err != nil {
			return verify.Verdict{}, err
		}
	}
	r.log.Progress = r.progress("Verifying")
	if origin == "" {
		return verify.Local(ctx, own, r.log.Progress)
	}
	return verify.Origin(ctx, r.log, origin, own)
}

func (r *reader) verdict(v verify.Verdict) error {
	if r.json {
		return r.encode(v)
	}
	prefix := ""
	if v.Origin != "" {
		prefix = v.Origin + ": "
	}
	for _, problem := range v.Problems {
		r.line(r.paint(red, "FAILED"), r.paint(plain, prefix+problem))
	}
	if len(v.Problems) > 0 {
		return nil
	}
	r.line(r.paint(green, "OK"), r.paint(plain, prefix+domain.Count(int(v.Events), "event")+" verified"))
	if v.Events > 0 {
		r.line("  ", r.paint(faint, "last hash "+v.Hash))
	}
	return nil
}

func rebuildCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Make the search index and the other derived tables afresh",
		Long: `Rebuild drops every table that is derived from the log and folds the log again.
No event changes, and Pi sessions can go on working meanwhile.`,
		Example: "  docket rebuild",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			store, err := eng.Store(command.Context())
			if err != nil {
				return err
			}
			p := newPrinter(command)
			defer p.endProgress()
			count, err := table.Rebuild(command.Context(), store, p.progress("Rebuilding"))
			if err != nil {
				return fmt.Errorf("rebuild: %w", err)
			}
			p.note("Rebuilt the projections from %s.", domain.Count(int(count), "event"))
			return nil
		},
	}
}
