package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// Bounds on the lists in a summary.
const (
	maxListed = 15
	maxNamed  = 5
	maxName   = 120
)

// Facts is what git itself says, exactly. It opens every summary.
type Facts struct {
	Kind Kind
	// Headline gives the totals, or says that there is nothing.
	Headline string
	Rows     []string
	// Items counts what the model could read, each of which is a Unit.
	Items int
	Unit  string
	// Unread names what is counted but never read, each with its reason.
	Unread []string
}

// DiffFacts counts files and lines. The reasons say which files are not read.
func DiffFacts(files []step.File, reasons map[domain.Path]string) Facts {
	facts := Facts{Kind: Diff, Headline: "No changes.", Unit: "file"}
	added, removed := 0, 0
	largestFirst := func(a, b step.File) int { return cmp.Compare(b.Added+b.Removed, a.Added+a.Removed) }
	for _, f := range slices.SortedStableFunc(slices.Values(files), largestFirst) {
		added, removed = added+f.Added, removed+f.Removed
		if reason := reasons[f.Path]; reason != "" {
			facts.Unread = append(facts.Unread, unread(f.Path, reason))
		}
		if len(facts.Rows) < maxListed {
			facts.Rows = append(facts.Rows, fileRow(f))
		}
	}
	if len(files) > 0 {
		facts.Headline = fmt.Sprintf("%s changed, +%d -%d lines.", domain.Count(len(files), "file"), added, removed)
	}
	facts.Rows, facts.Items = withRest(facts.Rows, len(files), "file"), len(files)-len(facts.Unread)
	return facts
}

func fileRow(f step.File) string {
	name := shown(f.Path.String())
	if f.From != "" {
		name = shown(f.From.String()) + " → " + name
	}
	if f.Binary {
		return name + ": binary"
	}
	return fmt.Sprintf("%s: +%d -%d", name, f.Added, f.Removed)
}

func unread(name domain.Path, reason string) string {
	return shown(name.String()) + " (" + reason + ")"
}

// Tally counts commits or lines by author.
type Tally struct {
	authors     map[string]int
	total       int
	first, last string
}

// Add counts one, dated as 2006-01-02.
func (t *Tally) Add(author, date string) {
	if t.authors == nil {
		t.authors, t.first = map[string]int{}, date
	}
	t.authors[author]++
	t.total, t.first, t.last = t.total+1, min(t.first, date), max(t.last, date)
}

// LogFacts counts commits by author.
func LogFacts(commits Tally) Facts {
	if commits.total == 0 {
		return Facts{Kind: Log, Headline: "No commits in range."}
	}
	return Facts{Kind: Log, Headline: commits.headline("commit"), Rows: commits.rows("commit"), Items: commits.total, Unit: "commit"}
}

// BlameFacts counts the lines of a file by author. They form that many runs of
// one commit each, which are not read if there is a reason.
func BlameFacts(name domain.Path, lines Tally, runs int, reason string) Facts {
	if lines.total == 0 {
		return Facts{Kind: Blame, Headline: shown(name.String()) + " has no lines."}
	}
	facts := Facts{Kind: Blame, Headline: shown(name.String()) + ": " + lines.headline("line"), Rows: lines.rows("line"), Items: runs, Unit: "passage"}
	if reason != "" {
		facts.Items, facts.Unread = 0, []string{unread(name, reason)}
	}
	return facts
}

func (t Tally) headline(noun string) string {
	dates := "on " + t.first
	if t.last != t.first {
		dates = "from " + t.first + " to " + t.last
	}
	return fmt.Sprintf("%s by %s, %s.", domain.Count(t.total, noun), domain.Count(len(t.authors), "author"), dates)
}

func (t Tally) rows(noun string) []string {
	authors := slices.SortedFunc(maps.Keys(t.authors), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.authors[b], t.authors[a]), cmp.Compare(a, b))
	})
	var rows []string
	for _, author := range authors[:min(len(authors), maxListed)] {
		rows = append(rows, shown(author)+": "+domain.Count(t.authors[author], noun))
	}
	return withRest(rows, len(authors), "author")
}

func withRest(rows []string, total int, noun string) []string {
	if total > len(rows) {
		return append(rows, "and "+domain.Count(total-len(rows), "other "+noun))
	}
	return rows
}

func shown(name string) string { return clip(domain.OneLine(name), maxName) }

// Report puts together what the caller gets: the facts, the model's text if
// any, and what the model did not see.
func (f Facts) Report(parts Parts, text string) string {
	head := f.Headline
	for _, row := range f.Rows {
		head += "\n- " + row
	}
	var notes []string
	if len(f.Unread) > 0 {
		notes = append(notes, "Counted but not read: "+domain.Some(f.Unread, maxNamed)+".")
	}
	if len(parts.Shortened) > 0 {
		notes = append(notes, fmt.Sprintf("Read only in part, to stay within %d model calls: %s.", MaxParts+1, domain.Some(parts.Shortened, maxNamed)))
	}
	if dropped := f.Items - parts.Read; dropped > 0 {
		notes = append(notes, fmt.Sprintf("Left out, to stay within %d model calls: the last %d of %s.", MaxParts+1, dropped, domain.Count(f.Items, f.Unit)))
	}
	paragraphs := []string{head, text, strings.Join(notes, "\n")}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}
