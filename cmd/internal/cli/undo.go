package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	guardfeature "docket/cmd/internal/feature/guard"
	"docket/domain"
	"docket/domain/guard"
	"docket/forge/local/git"
	"docket/forge/local/snapshot"
)

type undoRun struct {
	*cobra.Command
	engine *engine.Engine
	asJSON bool
}

func undoCommand(eng *engine.Engine) *cobra.Command {
	u := undoRun{engine: eng}
	u.Command = &cobra.Command{
		Use:   "undo [SNAPSHOT]",
		Short: "List this repository's snapshots, or bring back what a command destroyed",
		Example: `  docket undo                   list the snapshots, newest first
  docket undo last              undo the latest command that destroyed something
  docket undo undo-k3x9c2m7qa   restore that one`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return u.run(args) },
	}
	u.Flags().BoolVar(&u.asJSON, "json", false, "print JSON")
	return u.Command
}

func (u *undoRun) run(args []string) error {
	repo, err := git.Open(u.Context(), ".")
	if err != nil {
		return err
	}
	all, err := snapshot.List(u.Context(), repo)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return u.list(all)
	}
	name := strings.ToLower(strings.TrimSpace(args[0]))
	i := slices.IndexFunc(all, func(s snapshot.Snapshot) bool { return name == "last" && !s.Unneeded || name == s.ID })
	if i < 0 {
		return fmt.Errorf("this repository has no snapshot %q; run `docket undo` for the list", args[0])
	}
	return u.restore(repo, all[i])
}

func (u *undoRun) list(all []snapshot.Snapshot) (err error) {
	for _, s := range all {
		if u.asJSON {
			err = json.NewEncoder(u.OutOrStdout()).Encode(s)
		} else {
			_, err = fmt.Fprintf(u.OutOrStdout(), "%s  %-15s before %s\n", domain.OneLine(s.ID), humanize.RelTime(s.Time, u.engine.Now(), "ago", "ahead"), occasion(s))
		}
		if err != nil {
			return err
		}
	}
	if len(all) == 0 {
		u.PrintErrln("This repository has no snapshots. Docket takes one before each command that can discard work.")
	} else if !u.asJSON {
		u.PrintErrln("Restore one with `docket undo SNAPSHOT`, or the latest loss with `docket undo last`.")
	}
	return nil
}

func occasion(s snapshot.Snapshot) string {
	text := s.Before
	if s.Worktree != "" {
		text += " (in " + s.Worktree + ")"
	}
	if s.Unneeded {
		text += " (which destroyed nothing)"
	}
	return domain.OneLine(text)
}

func (u *undoRun) restore(repo *git.Repo, s snapshot.Snapshot) error {
	backup := guardfeature.Describe(u.engine, "docket undo "+s.ID)
	report, err := snapshot.Restore(u.Context(), repo, s, backup)
	if err != nil {
		return err
	}
	if _, _, err := guardfeature.NewStream(u.engine, "", repo).Do(u.Context(), guard.Restored{Snapshot: s.ID, Saved: backup.ID}); err != nil {
		// Getting work back must not depend on a healthy log.
		u.PrintErrln("docket: the restore is not in the log:", domain.Visible(err.Error()))
	}
	for _, path := range report.Unsaved {
		u.PrintErrln("docket: the snapshot lacks", path)
	}
	u.PrintErrf("To reverse this, run `docket undo %s`.\n", backup.ID)
	if u.asJSON {
		return json.NewEncoder(u.OutOrStdout()).Encode(report)
	}
	_, err = fmt.Fprintf(u.OutOrStdout(), "Restored %s, %s and %s from before %s\n", domain.Count(len(report.Files), "file"),
		domain.Count(len(report.Refs), "ref"), domain.Count(report.Stash, "stashed change"), occasion(s))
	return err
}
