package web

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"docket/domain/prflow"
	"docket/projections"
	"docket/projections/view"
)

// chart draws a request's review windows and what happened around them, a row
// for each, on one axis of time.
type chart struct {
	From, To time.Time
	Rows     []*row
}

// row is a moment, or a window that ran from At to Until and was due to end at Due.
type row struct {
	Label          string
	Tone           projections.Tone
	At, Until, Due time.Time
}

// chartOf returns nil for a request that never had a window.
func chartOf(events []projections.Entry, now time.Time) *chart {
	c, open, end := &chart{}, &row{}, ""
	for _, entry := range projections.AsHappened(events) {
		at := entry.Happened()
		if entry.Type == (prflow.WindowStarted{}).Type() || entry.Type == (prflow.Redrafted{}).Type() || entry.Ending() != "" {
			open.Until = earlier(open.Until, at)
		}
		switch e := entry.Event().(type) {
		case prflow.WindowStarted:
			open, end = &row{At: e.Start, Due: e.End, Until: earlier(e.End, now)}, ""
			open.Label = fmt.Sprintf("review window until %s (%s)", view.Moment(e.End), e.Cause)
			c.add(open)
		case prflow.Commented:
			c.add(&row{Label: e.Author.Login + " commented", Tone: entry.Tone(), At: at})
		case prflow.HandedOver:
			c.add(&row{Label: "handed over to the user", Tone: entry.Tone(), At: at})
		case prflow.Pushed, prflow.Reviewed, prflow.CheckFailed, prflow.Conflicted, prflow.Redrafted:
			c.add(&row{Label: entry.Summary(), Tone: entry.Tone(), At: at})
		}
		// The flow and any number of watches may each report the end.
		if how := entry.Ending(); how != "" && how != end {
			end = how
			c.add(&row{Label: how, Tone: entry.Tone(), At: at})
		}
	}
	if open.Due.IsZero() {
		return nil
	} else if end == "" && open.Due.After(c.To) {
		c.To = open.Due
	}
	return c
}

func (c *chart) add(r *row) {
	c.Rows = append(c.Rows, r)
	if len(c.Rows) == 1 || r.At.Before(c.From) {
		c.From = r.At
	}
	if r.At.After(c.To) {
		c.To = r.At
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Span returns how much of the axis lies between two times, as a percentage.
func (c *chart) Span(from, to time.Time) string {
	return fmt.Sprintf("%.2f%%", 100*float64(max(earlier(to, c.To).Sub(from), 0))/float64(max(c.To.Sub(c.From), 1)))
}

// Length says how long the axis is.
func (c *chart) Length() string {
	if length := c.To.Sub(c.From); length < 48*time.Hour {
		return length.Round(time.Second).String()
	}
	return strings.TrimSpace(humanize.RelTime(c.From, c.To, "", ""))
}
