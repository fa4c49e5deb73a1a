package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/forge/local/git"
	"docket/projections"
	"docket/projections/query"
	"docket/projections/view"
)

// screenful is how many events log shows on a terminal, or before following.
const screenful = 100

type logOptions struct {
	filterFlags
	all, follow, events, actions bool
}

func logCommand(eng *engine.Engine) *cobra.Command {
	var options logOptions
	command := &cobra.Command{
		Use:   "log [WORDS...]",
		Short: "List what happened, oldest first",
		Long: `Log lists what happened in the current repository, in any of its clones. Outside
a repository, and with --all, --session, --request or --db, it looks at every
event, also those that belong to no repository.

Words are searched for in messages, paths, commands, replies and reviews. All
must occur, in any order and letter case; punctuation only separates them.

On a terminal it has a line for each action. In a pipe, and with --events, --json
or --type, it has one for each event.

On a terminal, and with --follow, it starts with the newest 100.`,
		Example: `  docket log
  docket log --all --since yesterday --type guard
  docket log "push --force"
  docket log --follow --json`,
	}
	newReader(eng, command, options.run).allowTeam(command)
	options.addTo(command)
	command.Flags().BoolVarP(&options.all, "all", "a", false, "every repository, and events outside any")
	command.Flags().BoolVarP(&options.follow, "follow", "f", false, "go on printing events as they happen")
	command.Flags().BoolVar(&options.events, "events", false, "a line for each event, also on a terminal")
	command.Flags().BoolVar(&options.actions, "actions", false, "a line for each action, also in a pipe")
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; to search for text that starts with a dash, put -- before it", err)
	})
	return command
}

func (o *logOptions) run(ctx context.Context, r *reader, words []string) error {
	filter, err := o.scope(ctx, r, words)
	if err != nil {
		return err
	}
	shortened := !r.command.Flags().Changed("limit") && (o.follow || r.terminal && !r.json)
	if shortened {
		filter.Limit = screenful
	}
	count, err := o.list(ctx, r, filter)
	switch {
	case err != nil || o.follow || r.json:
	case count == 0 && len(filter.Repos) > 0:
		r.note("No events in %s match. Add --all to look everywhere.", filter.Repos[0])
	case count == 0:
		r.note("No events match.")
	case count == screenful && shortened:
		r.note("These are the newest %d. Add --limit 0 for all.", screenful)
	}
	return err
}

// list returns how many lines it has printed for people.
func (o *logOptions) list(ctx context.Context, r *reader, filter query.Filter) (int, error) {
	if o.actions && (o.events || r.json) {
		return 0, usagef("--events and --json list every event, which contradicts --actions; give one")
	} else if o.actions || r.terminal && !o.events && !r.json && len(o.Types) == 0 {
		return r.listActions(ctx, filter, o.follow)
	}
	entries := r.log.Find(ctx, filter)
	if o.follow {
		entries = r.flushing(ctx, r.log.Follow(ctx, filter))
	}
	if r.json {
		return 0, encodeAll(r.printer, entries)
	}
	return r.timeline(view.Timeline{}, entries, func(view.Row) {})
}

// scope narrows the filter to the current repository, unless it says where to look.
func (o *logOptions) scope(ctx context.Context, r *reader, words []string) (query.Filter, error) {
	if o.all && o.repo != "" {
		return query.Filter{}, usagef("--all and --repo contradict each other; give one")
	}
	filter, err := o.resolve(ctx, r, words)
	if err != nil || o.all || cmp.Or(o.repo, o.Session, o.request, r.db) != "" {
		return filter, err
	}
	if filter, err = r.inRepository(ctx, filter, "."); errors.Is(err, git.ErrNotRepository) {
		err = nil
	}
	return filter, err
}

// flushing shows each event at once, and ends quietly with ctx.
func (p *printer) flushing(ctx context.Context, entries iter.Seq2[projections.Entry, error]) iter.Seq2[projections.Entry, error] {
	return func(yield func(projections.Entry, error) bool) {
		for entry, err := range entries {
			if ctx.Err() != nil || !yield(entry, err) || p.finish() != nil {
				return
			}
		}
	}
}
