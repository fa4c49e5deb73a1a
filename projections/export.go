package projections

import (
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"

	"docket/domain"
	"docket/eventstore"
)

// WriteCSV writes events for a spreadsheet, which finds no formula in them.
func WriteCSV(out io.Writer, entries iter.Seq2[Entry, error]) error {
	// Without the byte-order mark, Excel guesses at the encoding.
	if _, err := io.WriteString(out, "\ufeffseq,time,type,summary,origin,repo,session,stream,version,data,hash\n"); err != nil {
		return err
	}
	table := csv.NewWriter(out)
	for e, err := range entries {
		if err != nil {
			return err
		}
		row := []string{strconv.FormatInt(e.Seq, 10), e.Time.Format(eventstore.TimeFormat), e.Type, e.Summary(),
			e.Source, e.Repo, e.Session, e.Stream, strconv.FormatInt(e.Version, 10), string(e.Data), e.Hash}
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
