package watch

import (
	"cmp"
	"maps"
	"slices"

	"docket/domain"
)

// History is Machine for those who read the log: its state keeps the watches
// that have ended.
var History = domain.Machine[State, Command]{Kind: Machine.Kind, Events: Machine.Events, Apply: apply}

// Past collects the watches that have ended, in one pass over their events.
type Past struct {
	live  State
	ended map[string]*Watch
}

// Add takes the next event.
func (p *Past) Add(event domain.Event) {
	if p.ended == nil {
		p.ended = map[string]*Watch{}
	}
	p.live = apply(p.live, event)
	for _, w := range p.live.Watches {
		if w.Ended() {
			p.ended[w.Key] = w
		} else {
			delete(p.ended, w.Key)
		}
	}
	p.live = p.live.withoutEnded()
}

// Ended returns the watches, the last armed first.
func (p *Past) Ended() []*Watch {
	return slices.SortedFunc(maps.Values(p.ended), func(a, b *Watch) int {
		return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Key, b.Key))
	})
}
