package summary

import (
	"cmp"
	"strings"
)

// The budget. One more call than MaxParts combines the parts.
const (
	MaxParts = 8
	// AtOnce is how many calls run side by side.
	AtOnce = 3

	maxPartSize = 192 << 10
	minPartSize = 2 << 10
	// minShare is the least of an item that is worth reading.
	minShare = 600
	// reservedTokens are for the instructions and the answer.
	reservedTokens = 2000
	usualWindow    = 32_000
)

// partSize is how many bytes of git's output one call takes. It counts one and
// a half bytes to a token, which leaves room for all but the densest text.
func partSize(contextWindow int) int {
	return min(maxPartSize, max(minPartSize, (cmp.Or(contextWindow, usualWindow)-reservedTokens)*3/2))
}

// Item is one file of a diff, one commit of a log, or one run of blamed lines.
type Item struct {
	Name, Text string
	// Cut says that Text is only the beginning.
	Cut bool
	// Continues says that it belongs to the item before, and is not counted.
	Continues bool
}

// Reading fits a stream of items into the budget, in bounded memory. When they
// do not all fit, the longest are shortened first, so that the model sees
// something of as many as it can. Only then are the last ones dropped.
type Reading struct {
	partSize int
	// share is the most that is kept of one item.
	share int
	items []Item
	held  int
}

// NewReading returns an empty reading for a model with that many tokens of context.
func NewReading(contextWindow int) *Reading {
	size := partSize(contextWindow)
	return &Reading{partSize: size, share: size * MaxParts}
}

// Capacity is the most bytes that will be read of all items, and so of any one.
func (r *Reading) Capacity() int { return r.partSize * MaxParts }

// Add takes the next item, and reports whether there is room for more.
func (r *Reading) Add(item Item) bool {
	if r.full() {
		return false
	}
	item = item.shortened(r.share)
	r.items, r.held = append(r.items, item), r.held+len(item.Text)
	for r.held > r.Capacity() && r.share > minShare {
		r.shrink()
	}
	return !r.full()
}

func (r *Reading) full() bool { return r.held > r.Capacity() }

func (r *Reading) shrink() {
	r.share, r.held = max(minShare, r.share*9/10), 0
	for i, item := range r.items {
		r.items[i] = item.shortened(r.share)
		r.held += len(r.items[i].Text)
	}
}

func (i Item) shortened(limit int) Item {
	if len(i.Text) > limit {
		// The copy lets the rest be freed.
		i.Text, i.Cut = strings.Clone(i.Text[:lineBoundary(i.Text, limit)]), true
	}
	return i
}

// lineBoundary returns where to cut text that is longer than limit: after a
// line, unless that would waste over half of the room.
func lineBoundary(text string, limit int) int {
	if end := strings.LastIndexByte(text[:limit], '\n') + 1; end > limit/2 {
		return end
	}
	return limit
}

// Parts is what the model is to read, a call for each text.
type Parts struct {
	Texts []string
	// Read counts the items that Texts hold, and Shortened names those of them
	// that are there only in part.
	Read         int
	Shortened    []string
	size, packed int
}

// Parts ends the reading.
func (r *Reading) Parts() Parts {
	parts := r.pack()
	for parts.packed < len(r.items) && r.share > minShare {
		r.shrink()
		parts = r.pack()
	}
	return parts
}

// pack fills parts in order. Only an item that is larger than a part is split.
func (r *Reading) pack() Parts {
	parts := Parts{size: r.partSize}
	var groups [][]string
	room := 0
	for _, item := range r.items {
		pieces := item.pieces(r.partSize)
		joins := len(pieces[0]) <= room
		if needed := len(groups) + len(pieces); needed > MaxParts+1 || needed > MaxParts && !joins {
			break
		}
		for i, piece := range pieces {
			if i > 0 || !joins {
				groups, room = append(groups, nil), r.partSize
			}
			groups[len(groups)-1], room = append(groups[len(groups)-1], piece), room-len(piece)
		}
		if !item.Continues {
			parts.Read++
		}
		parts.packed++
		if item.Cut {
			parts.Shortened = append(parts.Shortened, shown(item.Name))
		}
	}
	for _, group := range groups {
		parts.Texts = append(parts.Texts, strings.Join(group, ""))
	}
	return parts
}

func (i Item) pieces(size int) []string {
	text := i.Text
	if i.Cut {
		text += "\n[cut short]\n"
	}
	var pieces []string
	heading := ""
	for len(heading)+len(text) > size {
		end := lineBoundary(text, size-len(heading))
		pieces, text = append(pieces, heading+text[:end]), text[end:]
		heading = "[" + shown(i.Name) + ", continued]\n"
	}
	return append(pieces, heading+text)
}
