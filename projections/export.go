package projections

import (
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"

	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
)

// Proof says what a log in an export must add up to.
type Proof struct {
	// Head is signed. It is empty for a log that only the first release has forwarded.
	Head string `json:"head,omitempty"`
	// Base is the position up to which the log is pruned.
	Base forget.Position `json:"base,omitzero"`
}

// WriteCSV writes events for a spreadsheet, which finds no formula in them.
func WriteCSV(out io.Writer, entries iter.Seq2[Entry, error]) error {
	columns := strings.Fields("seq time type summary origin repo session stream version data hash")
	return WriteTable(out, columns, func(yield func([]string, error) bool) {
		for e, err := range entries {
			row := []string{strconv.FormatInt(e.Seq, 10), e.Time.Format(eventstore.TimeFormat), e.Type, e.Summary(),
				e.Origin, e.Repo, e.Session, e.Stream, strconv.FormatInt(e.Version, 10), string(e.Data), e.Hash}
			if !yield(row, err) {
				return
			}
		}
	})
}

// WriteTable writes rows as CSV in which a spreadsheet finds no formula.
func WriteTable(out io.Writer, columns []string, rows iter.Seq2[[]string, error]) error {
	// Without the byte-order mark, Excel guesses at the encoding.
	if _, err := io.WriteString(out, "\ufeff"+strings.Join(columns, ",")+"\n"); err != nil {
		return err
	}
	table := csv.NewWriter(out)
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i, text := range row {
			row[i] = cell(text)
		}
		if err := table.Write(row); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

// cell puts an apostrophe before whatever a spreadsheet would calculate. That
// includes what follows a semicolon, where many locales begin a new cell.
func cell(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = domain.OneLine(text)
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
