package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/projections"
	"docket/projections/query"
	"docket/projections/table"
	"docket/projections/verify"
)

type exportOptions struct {
	filterFlags
	format string
}

func exportCommand(eng *engine.Engine) *cobra.Command {
	var options exportOptions
	command := &cobra.Command{
		Use:   "export [WORDS...]",
		Short: "Write the log as JSON Lines or CSV",
		Long: `Export writes every event of every repository, or those that its filters pick, to
standard output. JSON Lines is exact, and is what replay and verify read. Without
filters it carries the log's signed head. CSV is for a spreadsheet: an apostrophe
goes before anything that could be a formula.`,
		Example: `  docket export > docket.jsonl
  docket export --repo . --since 2026-05-01 --format csv > may.csv`,
	}
	newReader(eng, command, options.run).allowTeam(command)
	options.addTo(command)
	command.Flags().StringVar(&options.format, "format", "jsonl", "the `format`: jsonl or csv")
	return command
}

func (o *exportOptions) run(ctx context.Context, r *reader, words []string) error {
	filter, err := o.resolve(ctx, r, words)
	if err != nil {
		return err
	}
	format, entries := strings.ToLower(o.format), r.log.Find(ctx, filter)
	if format != "csv" && reflect.DeepEqual(filter, query.Filter{Origin: r.origin}) {
		entries = r.log.Whole(ctx, r.origin, r.key)
	}
	if !r.terminal {
		entries = counting(entries, r.progress("Exporting"))
	}
	switch {
	case format == "jsonl" || format == "json":
		return encodeAll(r.printer, entries)
	case format != "csv":
		return usagef("--format is %q; give jsonl or csv", o.format)
	case r.json:
		return usagef("--json and --format csv contradict each other; give one")
	}
	return projections.WriteCSV(r.out, entries)
}

func counting(entries iter.Seq2[projections.Entry, error], progress table.Progress) iter.Seq2[projections.Entry, error] {
	return func(yield func(projections.Entry, error) bool) {
		var count int64
		for entry, err := range entries {
			count++
			if count%1000 == 0 {
				progress(count, 0)
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay FILE",
		Short: "Fold an export into state, with no side effects",
		Long: `Replay reads a JSON Lines export, or standard input for -, and prints the state of
each stream in it. It touches no log, repository or forge. It rejects an export
that was edited, and marks a filtered one as unverified.`,
		Example: "  docket export --session ID > report.jsonl\n  docket replay report.jsonl",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := command.Flags().Bool("json", false, "print one JSON object for each stream")
	command.RunE = func(command *cobra.Command, args []string) error {
		streams, err := replay(command, args[0])
		if err != nil {
			return fmt.Errorf("replay %s: %w", args[0], err)
		}
		p := newPrinter(command)
		return errors.Join(p.streams(streams, *asJSON), p.finish())
	}
	return command
}

// readExport yields the events in a file, or on standard input for "-".
func readExport(command *cobra.Command, name string) iter.Seq2[projections.Entry, error] {
	if name == "-" {
		return projections.ReadExport(command.InOrStdin())
	}
	return func(yield func(projections.Entry, error) bool) {
		file, err := os.Open(name)
		if err != nil {
			yield(projections.Entry{}, err)
			return
		}
		defer file.Close()
		projections.ReadExport(file)(yield)
	}
}

func replay(command *cobra.Command, name string) ([]*projections.Folded, error) {
	export := verify.NewExport(verify.Trust{})
	streams, err := projections.Replay(export.Checking(readExport(command, name)))
	if err != nil {
		return nil, err
	} else if edits := export.Edits(); len(edits) > 0 {
		return nil, errors.New(edits[0])
	}
	for _, stream := range streams {
		stream.Unverified = !export.Signed(stream.Origin)
	}
	return streams, nil
}

func (p *printer) streams(streams []*projections.Folded, asJSON bool) (err error) {
	for _, stream := range streams {
		if asJSON {
			err = p.encode(stream)
		} else {
			about := []string{fmt.Sprint("version ", stream.Version), stream.Origin, map[bool]string{true: "unverified"}[stream.Unverified]}
			p.line(p.paint(bold, stream.Stream), p.paint(faint, strings.Join(slices.DeleteFunc(about, func(s string) bool { return s == "" }), "  ")))
			err = p.state(stream.State)
		}
		if err != nil {
			return err
		} else if stream.Incomplete {
			p.note("%s lacks version %d, so its later events were left out. Export with fewer filters to get them all.", stream.Stream, stream.Version+1)
		}
	}
	if slices.ContainsFunc(streams, func(stream *projections.Folded) bool { return stream.Unverified }) {
		p.note("This is unverified: no signed head covers the export, which was filtered or is from the first release.")
	}
	return nil
}
