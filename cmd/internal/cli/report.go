package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/query"
)

type reportOptions struct {
	since, format string
	check         bool
}

func reportCommand(eng *engine.Engine) *cobra.Command {
	var options reportOptions
	command := &cobra.Command{
		Use:   "report [RANGE...]",
		Short: "List which commits were an agent's, who allowed them and who reviewed them",
		Long: `Report has a line for each commit of a range of the current repository, newest
first, and then the totals. A range is written as for git log, and is HEAD unless
given. Commits are followed through amends, rebases, cherry-picks and squashes.

With --json or --format csv, the totals go to standard error.`,
		Example: `  docket report main --since 2w
  docket report v1.2..main --db postgres://docket@db.example.com/docket --format csv > may.csv
  docket report origin/main..HEAD --check`,
	}
	newReader(eng, command, options.run).allowTeam(command)
	flags := command.Flags()
	flags.StringVar(&options.since, "since", "", "only commits from this `time` on: 2h, 3d, yesterday or a date")
	flags.StringVar(&options.format, "format", "text", "the `format`: text, jsonl or csv")
	flags.BoolVar(&options.check, "check", false, "exit with 1 if an agent made a commit with no permission")
	return command
}

func (o *reportOptions) run(ctx context.Context, r *reader, revisions []string) (err error) {
	print, err := o.printer(r)
	if err != nil {
		return err
	}
	var since time.Time
	if o.since != "" {
		if since, err = parseLongAgo(o.since, r.engine.Now()); err != nil {
			return err
		}
	}
	clone, err := audit.Open(ctx, r.engine, r.log, ".")
	if err != nil {
		return err
	}
	if len(revisions) == 0 {
		revisions = []string{"HEAD"}
	}
	report, err := clone.Report(ctx, since, revisions...)
	if err == nil {
		err = print(report)
	}
	if err != nil || !o.check {
		return err
	}
	return cmp.Or(unpermitted(report), requireEvents(ctx, r.log, report))
}

// requireEvents keeps a check from passing on a machine that has nothing to check against, as in CI.
func requireEvents(ctx context.Context, log *query.Log, report answer.Report) error {
	if unknown := report.Totals().Unknown; unknown > 0 {
		return usagef("--check has nothing to go by for %s, as the log was pruned; give a later range, or --since", domain.Count(unknown, "commit"))
	}
	events, err := log.List(ctx, query.Filter{Limit: 1})
	if err == nil && len(events) == 0 && log.Team() == nil {
		return usagef("this machine's log is empty, so --check has nothing to go by; name the team store with --db")
	}
	return err
}

func (o *reportOptions) printer(r *reader) (func(answer.Report) error, error) {
	withTotals := func(print func(answer.Report) error) func(answer.Report) error {
		return func(report answer.Report) error {
			defer r.note("%s", report.Totals())
			return print(report)
		}
	}
	switch format := strings.ToLower(o.format); {
	case format == "jsonl" || format == "json" || r.json && format == "text":
		return withTotals(func(report answer.Report) error { return encodeAll(r.printer, projections.Each(report)) }), nil
	case format == "text":
		return r.reportLines, nil
	case format != "csv":
		return nil, usagef("--format is %q; give text, jsonl or csv", o.format)
	case r.json:
		return nil, usagef("--json and --format csv contradict each other; give one")
	}
	return withTotals(func(report answer.Report) error { return projections.WriteTable(r.out, answer.Columns, report.Rows()) }), nil
}

func (r *reader) reportLines(report answer.Report) error {
	tones := map[answer.Status]style{answer.Allowed: green, answer.Altered: yellow, answer.Unpermitted: red}
	for _, c := range report {
		r.line(r.paint(yellow, domain.ShortID(c.Commit)), r.paint(faint, c.Time.Local().Format(time.DateOnly)),
			r.paint(cmp.Or(tones[c.Status], faint), fmt.Sprintf("%-11s", c.Status)), r.paint(plain, c.Subject))
		for _, detail := range c.Details() {
			r.line(strings.Repeat(" ", 10), r.paint(faint, detail))
		}
	}
	if len(report) > 0 {
		r.line()
	}
	r.line(r.paint(bold, report.Totals().String()))
	return nil
}

func unpermitted(report answer.Report) error {
	var ids []string
	for _, c := range slices.Backward(report) {
		if c.Status == answer.Unpermitted {
			ids = append(ids, c.Commit)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return errors.New("an agent made " + domain.SomeIDs(ids) + " with no permission; `docket why " + domain.ShortID(ids[0]) + "` says more")
}
