package view

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"docket/projections"
)

// Moment writes a time with its date, in the reader's zone.
func Moment(t time.Time) string { return t.Local().Format("2 Jan 15:04:05") }

// deadline finds the times in a flow's sentences, which have no reader's zone to go by.
var deadline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:review window(?: is open)?|checks have) until \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC`)
})

// InLocalZone returns one of Docket's sentences with its deadlines in the reader's zone.
func InLocalZone(sentence string) string {
	const layout = time.DateTime + " MST"
	if !strings.Contains(sentence, " UTC") {
		return sentence
	}
	return deadline().ReplaceAllStringFunc(sentence, func(found string) string {
		what, when, _ := strings.Cut(found, " until ")
		at, err := time.Parse(layout, when)
		if err != nil {
			return found
		}
		return what + " until " + at.Local().Format(layout)
	})
}

// addedTime finds the times that a row has in the reader's zone, and so no event has.
var addedTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` until \d{4}-\d\d-\d\d \d\d:\d\d:\d\d \S+|\((?:noticed|on the forge) \d+ \w+ [\d:]+\)|\(then or earlier\)`)
})

// WithoutTimes returns the words by which to find a row, given its text.
func WithoutTimes(text string) string { return addedTime().ReplaceAllString(text, "") }

// promptly is how soon Docket notices what happens on a forge while it is looking.
const promptly = time.Minute

// otherTime gives, for an event that was noticed late, whichever of its two times is not shown.
// Of one that the forge has not dated, it says that the time shown is only the latest possible.
func otherTime(entry projections.Entry, shown time.Time) Line {
	switch happened := entry.Happened(); {
	case entry.Undated():
		return Line{Plain.of("  "), Faint.of("(then or earlier)")}
	case entry.Time.Sub(happened) <= promptly:
		return nil
	case shown.Equal(happened):
		return Line{Plain.of("  "), Faint.of("(noticed " + Moment(entry.Time) + ")")}
	default:
		return Line{Plain.of("  "), Faint.of("(on the forge " + Moment(happened) + ")")}
	}
}
