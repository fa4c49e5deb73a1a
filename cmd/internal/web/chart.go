package web

import (
	"fmt"
	"time"

	"docket/domain/prflow"
	"docket/projections"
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
	c, open, ended := &chart{}, &row{}, false
	for _, entry := range events {
		switch entry.Event().(type) {
		case prflow.WindowStarted, prflow.Redrafted, prflow.Ended:
			open.Until = earlier(open.Until, entry.Time)
		}
		switch e := entry.Event().(type) {
		case prflow.WindowStarted:
			open = &row{At: e.Start, Due: e.End, Until: earlier(e.End, now)}
			open.Label = fmt.Sprintf("review window until %s (%s)", clock(e.End), e.Cause)
			c.add(open)
		case prflow.Pushed, prflow.Reviewed, prflow.Commented, prflow.CheckFailed, prflow.Conflicted, prflow.Redrafted, prflow.HandedOver:
			c.add(&row{Label: entry.Summary(), Tone: entry.Tone(), At: entry.Time})
		case prflow.Ended:
			ended = true
			c.add(&row{Label: string(e.Why), Tone: entry.Tone(), At: entry.Time})
		}
	}
	if open.Due.IsZero() {
		return nil
	} else if !ended && open.Due.After(c.To) {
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
func (c *chart) Length() time.Duration { return c.To.Sub(c.From).Round(time.Second) }
