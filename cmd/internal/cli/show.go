package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/projections/answer"
	"docket/projections/view"
)

func showCommand(eng *engine.Engine) *cobra.Command {
	var at int64
	command := &cobra.Command{
		Use:   "show ID",
		Short: "Print a session, run, proposal, guarded command, step or event",
		Long: `Show prints where something stands and the events that led there. It takes any
id or event number that log prints. With --json it includes each stream's whole
state. A proposal, or a step or turn of the journal, comes with its diff.`,
		Example: "  docket show proposal-k3x9c2m7qa\n  docket show run-b7d2x4n6pe --at 41\n  docket show 41",
		Args:    cobra.ExactArgs(1),
	}
	newReader(eng, command, func(ctx context.Context, r *reader, args []string) error {
		if command.Flags().Changed("at") && at < 1 {
			return usagef("--at is %d; give an event's number as `docket log` prints it", at)
		}
		if shown, err := r.showSteps(args[0]); shown {
			return err
		}
		shown, err := answer.Show(ctx, r.log, args[0], at)
		if err != nil {
			return err
		} else if r.json {
			return r.encode(shown)
		}
		return r.show(ctx, shown, at)
	}).allowTeam(command)
	command.Flags().Int64Var(&at, "at", 0, "as it was just after the event with this `number`")
	return command
}

func (r *reader) show(ctx context.Context, v answer.Shown, at int64) error {
	now, title := r.engine.Now(), v.Kind+" "+v.ID
	if at > 0 {
		now, title = v.Events[len(v.Events)-1].Time, fmt.Sprintf("%s, as of event %d", title, at)
	}
	r.line(r.paint(yellow, title))
	switch {
	case v.Proposal != nil:
		r.line()
		r.line("  ", r.paint(plain, v.Proposal.Standing))
		r.line()
		r.document(view.Proposal(v.Proposal, view.All).WithDiffs(patches(ctx, v.Events[0].Repo)))
	case v.Kind == "event":
		if err := r.state(v.Events[0].Data); err != nil {
			return err
		}
	default:
		r.line()
		for _, stream := range v.Streams {
			if standing := stream.Standing(now); standing != "" {
				r.line("  ", r.paint(faint, stream.Stream), r.paint(plain, view.InLocalZone(standing)))
			}
		}
	}
	return r.story(v.Events)
}

// patches reads diffs from the repository, since the log has only the ids of trees.
func patches(ctx context.Context, folder string) view.Patch {
	const budget = 8 << 20
	repo, err := git.Open(ctx, folder)
	if err != nil {
		return func(step.Commit) (string, string) {
			return "", "The diff cannot be shown: the repository is no longer at " + folder + "."
		}
	}
	return repo.Patches(ctx, budget)
}
