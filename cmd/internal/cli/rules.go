package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/projections/answer"
)

func rulesCommand(eng *engine.Engine) *cobra.Command {
	try := &cobra.Command{
		Use:   "try FILE",
		Short: "Replay the log under the rules in a file, and say what would have changed",
		Long: `Try decides every guarded command in the log again, with the rules in FILE in
place of those of its time. It lists the questions that would have gone, what would
have passed unasked although you did not allow it, and what would have been asked
about or blocked. It changes nothing.`,
		Example: "  docket rules try draft.toml",
		Args:    cobra.ExactArgs(1),
	}
	newReader(eng, try, func(ctx context.Context, r *reader, args []string) error {
		if _, err := os.Stat(args[0]); err != nil {
			return fmt.Errorf("%w; give a file with [[rule]] sections, as config.toml has", err)
		}
		config, err := settings.ReadConfig(args[0])
		if err != nil {
			return err
		}
		report, err := answer.TryRules(ctx, r.log, config.Rules)
		if err != nil {
			return err
		}
		return r.trials(report)
	})
	command := &cobra.Command{Use: "rules", Short: "Try rules out before you adopt them", Example: try.Example, Args: cobra.NoArgs}
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(try)
	return command
}

func (r *reader) trials(report answer.Trials) error {
	if r.json {
		for _, t := range report.Changed {
			if err := r.encode(t); err != nil {
				return err
			}
		}
		return nil
	}
	spared := 0
	for _, section := range []struct {
		title string
		holds func(guard.Trial) bool
	}{
		{"Would have passed unasked, although you did not allow it", func(t guard.Trial) bool { return t.Verdict == policy.Allow && t.Answer != guard.Allowed }},
		{"Would have passed unasked, and you allowed it", func(t guard.Trial) bool { return t.Verdict == policy.Allow && t.Answer == guard.Allowed }},
		{"Would have been asked about", func(t guard.Trial) bool { return t.Verdict == policy.Ask }},
		{"Would have been blocked", func(t guard.Trial) bool { return t.Verdict == policy.Block }},
	} {
		listed := 0
		for _, t := range report.Changed {
			if !section.holds(t.Trial) {
				continue
			} else if listed == 0 {
				r.line(r.paint(bold, section.title))
			}
			listed++
			if t.Was == policy.Ask {
				spared++
			}
			r.line("  "+t.Time.Local().Format("2006-01-02 15:04"), r.paint(plain, t.Subject.Brief()), r.paint(faint, "("+t.ID+")"))
		}
		if listed > 0 {
			r.line()
		}
	}
	r.line(fmt.Sprintf("%d of %s would have gone.", spared, domain.Count(report.Questions, "question")))
	return nil
}
