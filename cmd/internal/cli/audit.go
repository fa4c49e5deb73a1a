package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/cmd/internal/feature/guard"
	"docket/domain"
	"docket/eventstore/team"
	"docket/forge/local/git"
	"docket/projections"
	"docket/projections/query"
)

func auditCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{
		inboxCommand(eng), logCommand(eng), whyCommand(eng), reportCommand(eng), showCommand(eng),
		exportCommand(eng), replayCommand(), verifyCommand(eng), headCommand(eng), rebuildCommand(eng),
	}
}

// reader is a command that reads a log, with the flags that such commands share.
type reader struct {
	engine     *engine.Engine
	json       bool
	db, origin string
	*printer
	log *query.Log
}

// newReader gives command its --json flag, and has it open the log and call run.
func newReader(eng *engine.Engine, command *cobra.Command, run func(context.Context, *reader, []string) error) *reader {
	r := &reader{engine: eng}
	command.Flags().BoolVar(&r.json, "json", false, "print JSON, with lists as one object to a line")
	command.RunE = func(command *cobra.Command, args []string) error {
		r.printer = newPrinter(command)
		done, err := r.open(command.Context())
		if err == nil {
			err = errors.Join(run(command.Context(), r, args), done())
		}
		return errors.Join(asUsage(err), r.finish())
	}
	return r
}

// allowTeam adds the flags that read a team store instead of the local log.
func (r *reader) allowTeam(command *cobra.Command) {
	command.Flags().StringVar(&r.db, "db", "", "read the team store at this postgres:// `address`")
	command.Flags().StringVar(&r.origin, "origin", "", "with --db, only what the machine of this `name` forwarded")
}

func (r *reader) open(ctx context.Context) (done func() error, err error) {
	if r.command.Flags().Changed("db") {
		return r.openTeam(ctx)
	} else if r.origin != "" {
		return nil, usagef("--origin picks a machine in a team store, so it needs --db")
	}
	store, err := r.engine.Store(ctx)
	if err == nil {
		guard.SettleAbandoned(ctx, r.engine)
		r.log = query.Local(store)
		r.log.Progress = r.progress("Indexing")
	}
	return func() error { return nil }, err
}

func (r *reader) openTeam(ctx context.Context) (done func() error, err error) {
	store, err := team.New(r.db)
	if err != nil {
		return nil, usagef("--db is %w", err)
	}
	if err = store.Check(ctx); err == nil {
		r.log = query.Team(store).From(r.origin)
		_, err = r.log.Origins(ctx, r.origin)
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store.Close, nil
}

// asUsage marks the refusals that are about how a command was called.
func asUsage(err error) error {
	switch domain.RefusalCode(err) {
	case "bad-time", "bad-range", "bad-line", "bad-link", "unknown-type", "no-words", "too-many-words":
		return usageError{err}
	}
	return err
}

// filterFlags are the flags by which log and export pick events.
type filterFlags struct {
	query.Filter
	repo, since, request string
}

func (f *filterFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.repo, "repo", "", "only the repository in this `folder`, or with this remote, wherever it is cloned")
	flags.StringVar(&f.Session, "session", "", "only the agent's session with this `id`")
	flags.StringSliceVar(&f.Types, "type", nil, "only these event `types`, or families such as guard")
	flags.StringVar(&f.since, "since", "", "only from this `time` on: 2h, 3d, yesterday or a date")
	flags.StringVar(&f.request, "request", "", "only what concerns the request at this `URL`")
	flags.IntVarP(&f.Limit, "limit", "n", 0, "only the newest `count` events; 0 means all")
	_ = command.RegisterFlagCompletionFunc("type", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return append(projections.Families(), projections.Catalog().Types()...), cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *filterFlags) resolve(ctx context.Context, r *reader, words []string) (filter query.Filter, err error) {
	filter = f.Filter
	filter.Text, filter.Origin, filter.Session = strings.Join(words, " "), r.origin, strings.TrimSpace(f.Session)
	if f.Limit < 0 {
		return filter, usagef("--limit is %d; give a count, or 0 for all", f.Limit)
	}
	if f.since != "" {
		filter.Since, err = query.ParseSince(f.since, r.engine.Now())
	}
	if err == nil && f.request != "" {
		filter.Request, err = audit.Request(r.engine, f.request)
	}
	if err == nil && f.repo != "" {
		filter, err = r.inRepository(ctx, filter, f.repo)
		// The log outlives repositories, and a team's are on other machines.
		if errors.Is(err, os.ErrNotExist) || errors.Is(err, git.ErrNotRepository) {
			filter.Repos, filter.Remotes = []string{""}, r.engine.NamesOf(ctx, workingFolder(), []string{f.repo, "https://" + f.repo})
			filter.Repos[0], err = filepath.Abs(f.repo)
		}
	}
	return filter, err
}

// inRepository narrows a filter to the repository around a folder.
func (r *reader) inRepository(ctx context.Context, f query.Filter, dir string) (query.Filter, error) {
	clone, err := audit.Open(ctx, r.engine, r.log, dir)
	if err != nil {
		return f, fmt.Errorf("find the repository: %w", err)
	}
	own, err := clone.Events(ctx)
	f.Repos, f.Remotes, f.Clones = own.Repos, own.Remotes, own.Clones
	var untold []string
	for _, other := range clone.Untold {
		untold = append(untold, other.Folder+" of "+other.Origin)
	}
	if len(untold) > 0 {
		r.note("Left out, because their events do not say which repository they are: %s. --repo takes such a folder too.", domain.Some(untold, 5))
	}
	return f, err
}
