package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/projections"
	"docket/projections/amend"
	"docket/projections/query"
)

type pruneOptions struct {
	forgetFlags
	before string
}

func pruneCommand(eng *engine.Engine) *cobra.Command {
	var options pruneOptions
	command := &cobra.Command{
		Use:   "prune --before DATE",
		Short: "Drop the events from before a date",
		Long: `Prune drops the start of the log, up to a date. It stops short of a run, PR flow or
watch that is live or that goes on past the date, and of what has yet to be
forwarded, and says so. An event records who pruned, and what is left verifies.

It cannot be undone, so on a terminal it asks first.`,
		Example: `  docket prune --before 2026-01-01 --dry-run
  docket prune --before 52w
  docket prune --before 2026-01-01 --db postgres://docket_owner@db.example.com/docket`,
		Args: cobra.NoArgs,
	}
	options.addTo(command, newReader(eng, command, options.run))
	command.Flags().StringVar(&options.before, "before", "", "drop what is older than this `time`: a date, or 90d or 52w")
	return command
}

func (o *pruneOptions) run(ctx context.Context, r *reader, _ []string) error {
	if o.before == "" {
		return usagef("say how old an event must be to go, as in --before 2026-01-01")
	}
	before, err := parseLongAgo(o.before, r.engine.Now())
	if err != nil {
		return err
	}
	asks := !o.dryRun && !o.yes && onTerminal(os.Stdin)
	if asks && r.json {
		return usagef("nothing was pruned, because --json asks no question; add --yes or --dry-run")
	} else if asks || o.dryRun {
		planned, err := r.eraser(ctx, true).Prune(ctx, before)
		if err == nil {
			err = r.pruned("would drop", planned)
		}
		if err != nil || o.dryRun || !slices.ContainsFunc(planned, func(p amend.Pruning) bool { return p.Events > 0 }) {
			return err
		} else if !r.agree("Drop them for good?") {
			return errors.New("nothing was pruned")
		}
	}
	prunings, err := r.eraser(ctx, false).Prune(ctx, before)
	return errors.Join(err, r.pruned("dropped", prunings))
}

// parseLongAgo is query.ParseSince for where people think in months, which 6m does not mean.
func parseLongAgo(text string, now time.Time) (time.Time, error) {
	if regexp.MustCompile(`(?i)^\s*\d+\s*(ms?\.?)?\s*(ago)?\s*$`).MatchString(text) {
		return time.Time{}, usagef("the unit of %q is unclear; write a date such as 2026-05-31, or a time such as 26w, 90d or 30min", text)
	}
	return query.ParseSince(text, now)
}

func (r *reader) pruned(verb string, prunings []amend.Pruning) error {
	if r.json {
		return encodeAll(r.printer, projections.Each(prunings))
	}
	for _, p := range prunings {
		text := "no event is older than that"
		if p.Events+p.Kept > 0 {
			text = verb + " " + domain.Count(int(p.Events), "event")
		}
		if p.Events > 0 {
			text += fmt.Sprint(", up to event ", p.Through.Seq)
		}
		if p.Kept > 0 {
			text += fmt.Sprintf("; %d more from before that date must stay, because %s", p.Kept, p.Why)
		}
		r.line(r.paint(plain, whose(p.Origin)+text))
	}
	return nil
}

// whose begins a line about one log.
func whose(origin string) string {
	if origin == "" {
		return ""
	}
	return origin + ": "
}
