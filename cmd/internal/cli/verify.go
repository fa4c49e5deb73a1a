package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/domain"
	"docket/eventstore"
	"docket/projections/table"
	"docket/projections/verify"
)

func verifyCommand(eng *engine.Engine) *cobra.Command {
	var held trustFlags
	command := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check that no event was edited, removed or reordered",
		Long: `Verify checks the hash chain, the database file, and that every projection equals
a fresh replay. It lists erasures and prunings, names the first bad event and then
exits with 1. It changes nothing.

With FILE, or - for standard input, it checks a whole export, and needs no log.
With --db it checks each origin's chain in the team store, and that this
machine's log still holds all that it has forwarded.

Whoever rewrites a log can work its hashes out again. --key and --head detect that.`,
		Example: `  docket verify
  docket verify docket.jsonl --key alice.pub --head may.head
  docket verify --db postgres://docket@db.example.com/docket`,
		Args: cobra.MaximumNArgs(1),
	}
	r := newReader(eng, command, held.verifyLogs)
	r.allowTeam(command)
	held.addTo(command)
	withLog := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return withLog(command, args)
		} else if command.Flags().Changed("db") || r.origin != "" {
			return usagef("a file is checked by itself; leave out --db and --origin")
		}
		r.printer = newPrinter(command)
		return errors.Join(held.verifyFile(r, args[0]), r.finish())
	}
	return command
}

func (f *trustFlags) verifyLogs(ctx context.Context, r *reader, _ []string) error {
	trust, err := f.read()
	if err != nil {
		return err
	} else if r.log.Team() != nil {
		return r.verifyTeam(ctx, trust)
	} else if len(trust.Keys) > 0 {
		return usagef("--key checks the signature of an export or of a team store; give a file or --db")
	}
	store, err := r.engine.Store(ctx)
	if err != nil {
		return err
	}
	verdict, err := verify.Local(ctx, store, trust, r.progress("Verifying"))
	if err != nil {
		return err
	}
	return r.verdicts(trust, verdict)
}

func (r *reader) verifyTeam(ctx context.Context, trust verify.Trust) (err error) {
	own := verify.Own{Origin: forward.Origin(r.engine.Paths), Log: r.engine.Store}
	if own.Forwarded, err = forward.Sent(ctx, r.engine, r.log.Team()); err != nil {
		return err
	}
	verdicts, err := verify.Team(ctx, r.log.Team(), r.origin, own, trust, r.progress("Verifying"))
	if err != nil {
		return err
	} else if len(verdicts) == 0 {
		r.note("Nothing has been forwarded to this store yet.")
	}
	return r.verdicts(trust, verdicts...)
}

func (f *trustFlags) verifyFile(r *reader, name string) error {
	trust, err := f.read()
	if err != nil {
		return err
	}
	export := verify.NewExport(trust)
	for entry, err := range readExport(r.command, name) {
		if err != nil {
			return fmt.Errorf("verify %s: %w", name, err)
		}
		_ = export.Add(entry) // the verdicts say the same
	}
	verdicts := export.Verdicts()
	if len(verdicts) == 0 {
		return fmt.Errorf("%s holds no events, so nothing was verified", name)
	}
	err = r.verdicts(trust, verdicts...)
	if unsigned := func(v verify.Verdict) bool { return v.Key == "" }; err == nil && slices.ContainsFunc(verdicts, unsigned) {
		r.note("A log in it has no signed head, so nothing shows whether its end was cut off. Export it again, without filters.")
	} else if err == nil && len(trust.Keys) == 0 {
		r.note("To know who wrote it, and that none of it was cut off, give that machine's public key with --key.")
	}
	return err
}

// verdicts prints them, and then what is wrong with the logs as a whole.
func (r *reader) verdicts(trust verify.Trust, verdicts ...verify.Verdict) (failure error) {
	if problems := trust.Problems(verdicts); len(verdicts) == 1 {
		verdicts[0].Problems = append(verdicts[0].Problems, problems...)
	} else if len(problems) > 0 {
		verdicts = append(verdicts, verify.Verdict{Problems: problems})
	}
	for _, verdict := range verdicts {
		if len(verdict.Problems) > 0 {
			failure = exitFailed
		}
		if !r.json {
			r.verdict(verdict)
		} else if err := r.encode(verdict); err != nil {
			return err
		}
	}
	return failure
}

func (r *reader) verdict(v verify.Verdict) {
	for _, problem := range v.Problems {
		r.line(r.paint(red, "FAILED"), r.paint(plain, whose(v.Origin)+problem))
	}
	if len(v.Problems) > 0 {
		return
	}
	text := domain.Count(int(v.Events), "event") + " verified"
	if v.Withheld > 0 {
		text += fmt.Sprintf(", %d of them withheld", v.Withheld)
	}
	if v.Pruned > 0 {
		text += fmt.Sprintf(", after %d pruned", v.Pruned)
	}
	r.line(r.paint(green, "OK"), r.paint(plain, whose(v.Origin)+text))
	for _, detail := range [][2]string{{"last hash", v.Hash}, {"signed by", v.Key}, {"sent by the role", v.Role}, {"retired", v.Retired}} {
		if detail[1] != "" {
			r.line("  ", r.paint(faint, detail[0]+" "+detail[1]))
		}
	}
	for _, a := range v.Amendments {
		r.line("  ", r.paint(yellow, fmt.Sprintf("event %d, %s: %s", a.Seq, a.Time.Local().Format(time.DateTime+" MST"), a.Data)))
	}
}

func (r *reader) key(ctx context.Context) (eventstore.Key, error) {
	return forward.Key(ctx, r.engine.Paths)
}

func rebuildCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Make the search index and the other derived tables afresh",
		Long: `Rebuild drops every table that is derived from the log and folds the log again.
No event changes, and sessions can go on working meanwhile.`,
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
