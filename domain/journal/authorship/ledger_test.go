package authorship_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/journal"
	"docket/domain/journal/authorship"
)

// day is two files whose every line begins with the initial of its writer.
type day struct {
	*rapid.T
	ledger     *authorship.Ledger
	head, disk map[domain.Path][]string
	// removedBy holds the initial of whoever last took a line out of a file.
	removedBy map[string]byte
	written   int
}

var paths = []domain.Path{"f", "g"}

func content(lines []string) authorship.Content {
	return authorship.Content{Exists: true, Text: strings.Join(lines, "\n") + "\n"}
}

func (d *day) moment(p domain.Path) authorship.Moment {
	return authorship.Moment{Path: p, Committed: content(d.head[p]), Found: content(d.disk[p])}
}

func (d *day) line(writer byte) string {
	d.written++
	return fmt.Sprintf("%c%d", writer, d.written)
}

// as has the writer change files. The ledger is told only of the agent's changes.
func (d *day) as(writer byte, cause journal.Cause, do func()) {
	var changes []authorship.Change
	for _, p := range paths {
		changes = append(changes, authorship.Change{Moment: d.moment(p), Cause: cause})
	}
	do()
	for i, p := range paths {
		changes[i].After, changes[i].CommittedAfter = content(d.disk[p]), content(d.head[p])
	}
	if writer == 'a' {
		d.ledger.Step(slices.DeleteFunc(changes, func(c authorship.Change) bool { return c.After == c.Found }), nil)
	}
}

// gap picks a place after the first line, which always stays.
func (d *day) gap(lines []string) int { return rapid.IntRange(1, len(lines)).Draw(d.T, "gap") }

func (d *day) insert(p domain.Path, line string) {
	d.disk[p] = slices.Insert(slices.Clone(d.disk[p]), d.gap(d.disk[p]), line)
}

func (d *day) remove(p domain.Path, writer byte, wanted func(string) bool) string {
	choice := slices.DeleteFunc(slices.Clone(d.disk[p][1:]), func(l string) bool { return !wanted(l) })
	if len(choice) == 0 {
		d.Skip("no such line")
	}
	line := rapid.SampledFrom(choice).Draw(d.T, "line")
	d.disk[p], d.removedBy[line] = slices.DeleteFunc(slices.Clone(d.disk[p]), func(l string) bool { return l == line }), writer
	return line
}

// pull brings a teammate's line, which lands on either side of uncommitted ones.
func (d *day) pull(p domain.Path) {
	line, at := d.line('t'), d.gap(d.disk[p])
	before := 0
	for _, l := range d.disk[p][:at] {
		before = max(before, slices.Index(d.head[p], l))
	}
	d.disk[p], d.head[p] = slices.Insert(slices.Clone(d.disk[p]), at, line), slices.Insert(slices.Clone(d.head[p]), before+1, line)
}

// own is HEAD's lines with the agent's changes.
func (d *day) own(p domain.Path) (lines []string) {
	for _, l := range slices.Concat(d.head[p], d.disk[p]) {
		committed, present := slices.Contains(d.head[p], l), slices.Contains(d.disk[p], l)
		if committed && (present || d.removedBy[l] != 'a') || !committed && l[0] == 'a' {
			lines = append(lines, l)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func TestTheAgentsShareHoldsItsChangesAndNoOthers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		d := &day{T: r, ledger: authorship.NewLedger(), head: map[domain.Path][]string{}, disk: map[domain.Path][]string{}, removedBy: map[string]byte{}}
		for _, p := range paths {
			d.head[p] = []string{d.line('t'), d.line('t'), d.line('t')}
			d.disk[p] = d.head[p]
		}
		path := func() domain.Path { return rapid.SampledFrom(paths).Draw(r, "path") }
		anyone := func(cause journal.Cause, do func(writer byte)) func(*rapid.T) {
			return func(*rapid.T) {
				writer := rapid.SampledFrom([]byte("au")).Draw(r, "writer")
				d.as(writer, cause, func() { do(writer) })
			}
		}
		cutUsers := func() string {
			p := path()
			return d.remove(p, 'a', func(l string) bool { return l[0] == 'u' && !slices.Contains(d.head[p], l) })
		}
		r.Repeat(map[string]func(*rapid.T){
			"write":  anyone(journal.Written, func(writer byte) { d.insert(path(), d.line(writer)) }),
			"delete": anyone(journal.Written, func(writer byte) { d.remove(path(), writer, func(string) bool { return true }) }),
			"pull":   anyone(journal.Moved, func(byte) { d.pull(path()) }),
			"commit": func(*rapid.T) { p := path(); d.head[p] = d.disk[p] },
			"move":   func(*rapid.T) { d.as('a', journal.Written, func() { line := cutUsers(); d.insert(path(), line) }) },
			"cut and paste": func(*rapid.T) {
				var line string
				d.as('a', journal.Written, func() { line = cutUsers() })
				d.as('a', journal.Written, func() { d.insert(path(), line) })
			},
		})
		for _, p := range paths {
			shares := d.ledger.Shares(d.moment(p))
			got := d.disk[p]
			if shares.User {
				got = strings.Fields(shares.Own.Text)
			}
			if !shares.Tangled && !slices.Equal(slices.Sorted(slices.Values(got)), d.own(p)) {
				r.Fatalf("%s: of %v on %v the agent's share is %v, want %v", p, d.disk[p], d.head[p], got, d.own(p))
			}
		}
	})
}

func TestForeignChangesAreToldFromDictatedOnes(t *testing.T) {
	t.Parallel()
	edit := func(texts ...string) authorship.Dictation { return authorship.Dictation{Texts: texts} }
	write := func(text string) authorship.Dictation {
		return authorship.Dictation{Texts: []string{text}, Whole: true}
	}
	const before = "one := fooBar(1)\ntwo := 2\nthree\n"
	for name, c := range map[string]struct {
		authorship.Dictation
		after, want string
	}{
		"a line":              {edit("three\n", "three\nfour\n"), before + "four\n", before},
		"part of a word":      {edit("foo", "get"), "one := getBar(1)\ntwo := 2\nthree\n", before},
		"deleting from one":   {edit("foo", ""), "one := Bar(1)\ntwo := 2\nthree\n", before},
		"a formatter":         {edit("three", "four"), "one:=fooBar(\n1)\ntwo:=2;\nfour\n", before},
		"a line beside it":    {edit("three\n", "three\nfour\n"), before + "four\nmine\n", before + "mine\n"},
		"a longer line":       {edit("three", "four"), "one := fooBar(1)\ntwo := 2 + x\nfour\n", "one := fooBar(1)\ntwo := 2 + x\nthree\n"},
		"a deletion":          {edit("three", "four"), "one := fooBar(1)\nfour\n", "one := fooBar(1)\nthree\n"},
		"an edit that failed": {edit("three", "four"), "mine\n" + before, "mine\n" + before},
		"a whole file":        {write("new\n"), "new\n", before},
		"a line after that":   {write("new\n"), "new\nmine\n", before + "mine\n"},
		"a write that failed": {write("new\n"), "three\n", "three\n"},
		"an unknown tool":     {edit(), "anything\n", before},
	} {
		if got := c.Foreign(before, c.after); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALineLeftOnAnotherBranchTanglesNothing(t *testing.T) {
	main, topic := content([]string{"first"}), content([]string{"first", "limit = 10"})
	ledger := authorship.NewLedger()
	ledger.Step([]authorship.Change{{Moment: authorship.Moment{Path: "f", Committed: main, Found: main}, After: topic, CommittedAfter: topic, Cause: journal.Written}}, nil)
	got := ledger.Shares(authorship.Moment{Path: "f", Committed: main, Found: content([]string{"first", "limit = 20"})})
	if !got.User || got.Agent || got.Tangled {
		t.Errorf("the shares are %+v", got)
	}
}
