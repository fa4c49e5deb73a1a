package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"docket/cmd/internal/engine"
	feature "docket/cmd/internal/feature/journal"
	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/git"
	"docket/forge/local/locate"
	"docket/forge/local/worktree"
)

type undoRun struct {
	*printer
	engine *engine.Engine
	steps  *worktree.Journal
	// top is that of the working tree, or "" outside one.
	top string

	json, dryRun, unclear, yes, all bool
	to                              string
}

func undoCommand(eng *engine.Engine) *cobra.Command {
	u := &undoRun{engine: eng}
	command := &cobra.Command{
		Use:   "undo [NAME]",
		Short: "List what the agent changed here, or undo one step or turn",
		Long: `Undo reverses one step's change and keeps all that came later. If later work is
in the way, it changes nothing and says what. NAME is a step, a turn, an earlier
undo, or "last": the latest step that removed uncommitted lines, or dropped
commits or stash entries.`,
		Example: `  docket undo                           list the steps by turn, newest first
  docket undo last                      bring back what was last removed; repeat to go further back
  docket undo turn-b7d2x4n6pe --dry-run show what undoing a whole turn would change
  docket undo step-k3x9c2m7qa --to old  write out the files as they were`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			u.printer = newPrinter(command)
			return errors.Join(u.run(args), u.finish())
		},
	}
	flags := command.Flags()
	flags.BoolVar(&u.json, "json", false, "print JSON")
	flags.BoolVar(&u.all, "all", false, "list every step, with all of its files")
	flags.BoolVar(&u.dryRun, "dry-run", false, "print the diff, and change nothing")
	flags.BoolVar(&u.unclear, "unclear", false, "also undo the changes that may be yours")
	flags.BoolVarP(&u.yes, "yes", "y", false, "do not ask before undoing a step whose changes may all be yours")
	flags.StringVar(&u.to, "to", "", "write the old copies of the files into this `folder`, and change nothing")
	command.MarkFlagsMutuallyExclusive("dry-run", "to")
	return command
}

func (u *undoRun) run(args []string) error {
	ctx := u.command.Context()
	if writes := u.command.Flags().Changed("to"); len(args) == 0 && (u.dryRun || u.unclear || writes) {
		return usagef("name the step or turn to undo, or give \"last\"")
	} else if writes && u.to == "" {
		return usagef("--to needs the name of a folder")
	}
	outside := u.open()
	if len(args) == 0 {
		return cmp.Or(outside, u.list())
	}
	request, err := u.steps.Resolve(ctx, u.top, args[0])
	if err != nil {
		return cmp.Or(outside, err)
	}
	request.Unclear = u.unclear
	if u.to != "" {
		return u.writeOut(request)
	}
	return u.undo(request)
}

// open first settles what dead processes and earlier releases have left. Its error
// says that this is no working tree.
func (u *undoRun) open() error {
	ctx := u.command.Context()
	u.steps = feature.Open(u.engine)
	dir := workingFolder()
	repo, found := locate.Around(dir)
	u.top = repo.Top
	recovered, err := u.steps.Recover(ctx, u.top, "")
	for _, step := range recovered {
		u.record(step)
	}
	if err := errors.Join(err, u.steps.MoveSnapshots(ctx, u.top)); err != nil {
		u.note("docket: %v", err)
	}
	if !found {
		return fmt.Errorf("%s is %w; change to one, or give a step's whole name", cmp.Or(dir, "this folder"), git.ErrNotRepository)
	}
	return nil
}

// record only warns, because getting work back must not depend on a healthy log.
func (u *undoRun) record(step journal.Step) {
	if err := feature.Record(u.command.Context(), u.engine, step, u.top, step.Event(u.top)); err != nil {
		u.note("docket: %s is not in the log: %v", step.ID, err)
	}
}

func (u *undoRun) undo(request worktree.Request) error {
	ctx := u.command.Context()
	asks := request.Steps.WhollyUnclear() && !u.yes && !u.unclear && term.IsTerminal(int(os.Stdin.Fd()))
	if u.dryRun || asks {
		preview, err := u.steps.Preview(ctx, request)
		if err != nil {
			return err
		} else if u.dryRun {
			return u.report("Would restore", request, preview)
		} else if !u.confirm(request, preview) {
			return errors.New("nothing was changed")
		}
	}
	outcome, err := u.steps.Undo(ctx, request)
	if err != nil {
		return err
	}
	u.record(outcome.Step)
	err = u.report("Restored", request, outcome)
	u.note("To reverse this, run `docket undo %s`.", outcome.Step.ID)
	return err
}

func (u *undoRun) confirm(request worktree.Request, preview worktree.Outcome) bool {
	u.note("Undoing %s would change:", u.engine.Secrets.RedactCommand(request.Brief()))
	for _, line := range preview.Lines(u.top) {
		u.note("  %s", line)
	}
	return u.ask(u.command.InOrStdin(), feature.UnclearWarning+" Undo them?")
}

// undoReport is the JSON of an undo.
type undoReport struct {
	ID      string        `json:"id,omitempty"`
	Undoes  []string      `json:"undoes,omitempty"`
	Top     string        `json:"top"`
	Files   []domain.Path `json:"files"`
	Refs    []domain.Path `json:"refs"`
	Stash   int           `json:"stash"`
	Unsaved []domain.Path `json:"unsaved,omitempty"`
	// Unclear lists the files that were left.
	Unclear []domain.Path `json:"unclear,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
}

func (u *undoRun) report(verb string, request worktree.Request, o worktree.Outcome) error {
	r := undoReport{ID: o.Step.ID, Undoes: o.Step.Undoes, Top: u.top, Unsaved: o.Unsaved, Notes: o.Notes}
	r.Files, r.Refs, r.Stash = changed(o.Step.Parts, u.top)
	r.Unclear, _, _ = changed(o.Left, u.top)
	if u.json {
		return u.encode(r)
	}
	u.line(u.paint(bold, fmt.Sprintf("%s %s from before %s", verb, r.counts(), domain.Code(u.engine.Secrets.RedactCommand(request.Brief())))))
	u.block("  ", plain, strings.Join(append(o.Lines(u.top), o.Notes...), "\n"))
	if u.dryRun {
		return u.diff(u.steps, o.Step, u.top)
	} else if len(o.Left) > 0 {
		u.note("To undo the unclear changes too, run `docket undo %s --unclear`.", request.Name)
	}
	return nil
}

func (r undoReport) counts() string {
	var counts []string
	for i, n := range []int{len(r.Files), len(r.Refs), r.Stash} {
		if n > 0 {
			counts = append(counts, domain.Count(n, []string{"file", "ref", "stashed change"}[i]))
		}
	}
	return cmp.Or(strings.Join(counts, " and "), "git's state")
}

func changed(parts []journal.Part, top string) (files, refs []domain.Path, stash int) {
	files, refs = []domain.Path{}, []domain.Path{}
	for _, p := range parts {
		for _, c := range p.FilesFrom(top) {
			files = append(files, c.Path)
		}
		for _, m := range p.Refs {
			refs = append(refs, m.Name)
		}
		stash += len(p.Stash)
	}
	return files, refs, stash
}

func (u *undoRun) writeOut(request worktree.Request) error {
	written, unsaved, err := u.steps.WriteOut(request, u.to)
	if err != nil {
		return err
	} else if u.json {
		return u.encode(undoReport{Top: u.to, Files: append([]domain.Path{}, written...), Refs: []domain.Path{}, Unsaved: unsaved})
	}
	u.line(u.paint(bold, fmt.Sprintf("Wrote %s to %s", domain.Count(len(written), "file"), u.to)))
	for _, p := range written {
		u.line("  " + p.String())
	}
	for _, p := range unsaved {
		u.note("docket: %s was too large to save, or unreadable", p)
	}
	return nil
}
