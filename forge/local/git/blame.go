package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/step"
	"docket/domain/summary"
)

// ReadBlame feeds git blame of a file to reading, a run of lines at a time, and
// returns its facts.
func (r *Repo) ReadBlame(ctx context.Context, file domain.Path, reading *summary.Reading) (summary.Facts, error) {
	name, err := r.Relative(file)
	if err != nil {
		return summary.Facts{}, err
	}
	_, isText := readText(r.abs(name), 8000)
	reasons, err := r.unreadable(ctx, []step.File{{Path: name, Binary: !isText}})
	if err != nil {
		return summary.Facts{}, err
	}
	b := blame{commits: map[string]*blamed{}, reading: reading, read: reasons[name] == ""}
	args := []string{"blame", "--porcelain", "--no-textconv", "--encoding=UTF-8", "--", string(name)}
	err = r.eachSection(ctx, args, eachLine, maxLine, func(line section) bool {
		b.take(strings.TrimSuffix(line.text, "\n"))
		return true
	})
	b.endRun()
	return summary.BlameFacts(name, b.lines, b.runs, reasons[name]), err
}

// blamed is a commit that git blame has described.
type blamed struct {
	id, author, subject string
	time                time.Time
	date                string
}

// blame follows the lines of git blame --porcelain. Each line of the file comes
// after a header that names its commit and, the first time, describes it.
type blame struct {
	reading *summary.Reading
	read    bool
	commits map[string]*blamed
	lines   summary.Tally
	runs    int

	current *blamed
	// inEntry says that a header has come, but not yet its line.
	inEntry bool
	// run holds the lines since current last changed, from line number start.
	run   strings.Builder
	start string
}

func (b *blame) take(line string) {
	key, value, _ := strings.Cut(line, " ")
	switch {
	case !b.inEntry:
		b.header(key, value)
	case strings.HasPrefix(line, "\t"):
		b.lines.Add(b.current.author, b.current.date)
		b.inEntry = false
		if b.run.Len() <= b.reading.Capacity() {
			b.run.WriteString(line + "\n")
		}
	case key == "author":
		b.current.author = value
	case key == "summary":
		b.current.subject = value
	case key == "author-time":
		seconds, _ := strconv.ParseInt(value, 10, 64) // Git prints a number.
		b.current.time = time.Unix(seconds, 0)
	case key == "author-tz":
		zone, _ := time.Parse("-0700", value) // A broken zone counts as UTC.
		b.current.date = b.current.time.In(zone.Location()).Format(time.DateOnly)
	}
}

func (b *blame) header(id, numbers string) {
	if b.commits[id] == nil {
		b.commits[id] = &blamed{id: domain.ShortID(id)}
	}
	b.inEntry = true
	if b.commits[id] != b.current {
		b.endRun()
		b.current, b.start = b.commits[id], strings.Fields(numbers)[1]
	}
}

func (b *blame) endRun() {
	if b.run.Len() == 0 {
		return
	}
	b.runs++
	if b.read {
		c, name := b.current, "from line "+b.start
		heading := fmt.Sprintf("%s: %s %s %s: %s\n", name, c.id, c.date, c.author, c.subject)
		b.read = b.reading.Add(summary.Item{Name: name, Text: heading + b.run.String()})
	}
	b.run.Reset()
}
