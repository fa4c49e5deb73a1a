package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/erase"
	"docket/cmd/internal/feature/forward"
	"docket/domain"
	"docket/domain/forget"
)

// longestText is the most that erase takes on standard input.
const longestText = 1 << 20

func forgetCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{eraseCommand(eng), pruneCommand(eng), teamCommand(eng)}
}

// forgetFlags are those that erase and prune share.
type forgetFlags struct{ yes, dryRun bool }

func (f *forgetFlags) addTo(command *cobra.Command, r *reader) {
	command.Flags().StringVar(&r.db, "db", "", "change the team store at this postgres:// `address`, as its owner")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would go, and change nothing")
}

func (r *reader) eraser(ctx context.Context, dryRun bool) erase.Eraser {
	return erase.Eraser{Engine: r.engine, Team: r.log.Team(), By: r.engine.User(ctx, workingFolder()), DryRun: dryRun, Progress: r.log.Progress}
}

func eraseCommand(eng *engine.Engine) *cobra.Command {
	var flags forgetFlags
	command := &cobra.Command{
		Use:   "erase",
		Short: "Remove a text, such as a secret, from the log and the journal",
		Long: `Erase reads a text from standard input, so that it stays out of your shell's
history. It takes it out of the free text of every event, out of the search index,
the database's free pages and the diagnostic log, and drops the journal's copies
of files that hold it. An event records who erased, without the text.

It cannot be undone, so it asks first. Without a terminal it needs --yes.`,
		Example: `  docket erase                        type or paste the text; it is not shown
  docket erase --yes < leaked.pem
  docket erase --db postgres://docket_owner@db.example.com/docket`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("the text to erase comes on standard input, not as an argument")
			}
			return nil
		},
	}
	flags.addTo(command, newReader(eng, command, flags.erase))
	return command
}

func (f *forgetFlags) erase(ctx context.Context, r *reader, _ []string) error {
	text, err := r.readText()
	if err != nil {
		return err
	}
	if f.dryRun || !f.yes {
		found, err := r.eraser(ctx, true).Erase(ctx, text)
		if err != nil {
			return err
		} else if f.dryRun {
			return r.erased("Would erase it from", found)
		} else if !found.Nothing() && !r.agree("Erase it from "+places(found)+", for good?") {
			return usagef("nothing was erased. The text is in %s; answer yes on a terminal, or add --yes", places(found))
		}
	}
	erased, err := r.eraser(ctx, false).Erase(ctx, text)
	if err != nil {
		return fmt.Errorf("the text may not be gone yet: %w", err)
	}
	err = r.erased("Erased it from", erased)
	if r.log.Team() != nil {
		r.note("Each machine's own log keeps the text until `docket erase` is run there, and so do the server's backups and write-ahead log.")
	} else if erased.Events > 0 && forward.Origin(r.engine.Paths) != "" {
		r.note("What this machine has already forwarded keeps the text until the team store's owner runs `docket erase --db`.")
	}
	if !erased.Nothing() {
		r.note("If it is a secret, revoke it all the same: git, your files, the agent's sessions, and any backup or export keep it.")
	}
	return err
}

func (r *reader) readText() (forget.Text, error) {
	var given []byte
	var err error
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		r.command.PrintErr("The text to erase, then Enter (it is not shown): ")
		given, err = readHidden(input)
		r.command.PrintErrln()
	} else {
		given, err = io.ReadAll(io.LimitReader(r.command.InOrStdin(), longestText+1))
	}
	if err != nil {
		return forget.Text{}, fmt.Errorf("nothing was erased: %w", err)
	} else if len(given) > longestText {
		return forget.Text{}, usagef("the text to erase is longer than 1 MiB; give only the secret itself")
	}
	text, err := forget.NewText(string(given))
	if err != nil {
		return text, usageError{err}
	}
	return text, nil
}

func (r *reader) erased(verb string, erased erase.Erased) error {
	switch {
	case r.json:
		return r.encode(erased)
	case erased.Nothing() && len(erased.Names) > 0:
		r.line("Docket has the text only where it cannot be erased.")
	case erased.Nothing():
		r.line("There is nothing to erase. The text must match exactly, in letter case and with all its lines.")
	default:
		r.line(verb + " " + places(erased) + ".")
	}
	for _, origin := range slices.Sorted(maps.Keys(erased.Names)) {
		r.note("It stays in a name, such as a branch or a path, in %s %s: %s. Only `docket prune` drops those.",
			domain.Count(len(erased.Names[origin]), "event"), map[bool]string{true: "here", false: "of " + origin}[origin == ""], domain.Some(erased.Names[origin], 10))
	}
	return nil
}

func places(erased erase.Erased) string {
	parts := []string{domain.Count(erased.Events, "event")}
	for _, place := range []struct {
		count int
		noun  string
	}{{erased.Copies, "saved file"}, {erased.Steps, "journal step"}, {erased.Files, "other file"}} {
		if place.count > 0 {
			parts = append(parts, domain.Count(place.count, place.noun))
		}
	}
	return strings.Join(parts, ", ")
}
