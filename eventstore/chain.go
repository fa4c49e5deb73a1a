package eventstore

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"docket/domain"
	"docket/domain/forget"
)

// Chain checks records, in order, against their hashes. An erased event and a
// pruned start pass only once the event that records them has been seen, so a
// check ends with End. The zero Chain begins at the first event.
type Chain struct {
	// Position is that of the last good record.
	forget.Position

	// base and erased are what no event has explained yet.
	base   forget.Position
	erased map[int64]forget.Changed
}

// ChainAfter begins a chain whose events up to base are said to be pruned.
func ChainAfter(base forget.Position) Chain { return Chain{Position: base, base: base} }

// BrokenChain names the first event that is not as it was written.
type BrokenChain struct {
	Seq     int64
	Problem string
}

func (b *BrokenChain) Error() string {
	return fmt.Sprintf("event %d %s", b.Seq, b.Problem)
}

// Edited is the error for an event that does not match its hash.
func Edited(seq int64) error {
	return &BrokenChain{seq, "does not match its hash: it was edited or moved"}
}

// Extend accepts the next record, or returns a *BrokenChain.
func (c *Chain) Extend(r Record) error {
	if r.Seq != c.Seq+1 {
		return &BrokenChain{c.Seq + 1, "is missing"}
	}
	if digest := r.Digest(c.Hash); digest != r.Hash {
		if !r.ShowsErasure() {
			return Edited(r.Seq)
		} else if c.erased == nil {
			c.erased = map[int64]forget.Changed{}
		}
		c.erased[r.Seq] = forget.Changed{Seq: r.Seq, Hash: r.Hash, Digest: digest}
	}
	c.Position = Next(c.Position, r.Hash)
	c.Explain(r.Amendment(), "")
	return nil
}

// ExtendCopy is Extend for a team store's copy, in which the record may be withheld.
func (c *Chain) ExtendCopy(r Record) error {
	if r.Type != Withheld || r.Seq != c.Seq+1 {
		return c.Extend(r)
	} else if empty := r.Withhold(); empty.Digest("") != r.Digest("") {
		return &BrokenChain{r.Seq, "was withheld, and something has been put in its place"}
	}
	c.Position = Next(c.Position, r.Hash)
	c.Withheld++
	return nil
}

// Next returns the position of the event with that hash, which follows p.
func Next(p forget.Position, hash string) forget.Position {
	root := sha256.Sum256([]byte(p.Root + hash))
	return forget.Position{Seq: p.Seq + 1, Hash: hash, Root: hex.EncodeToString(root[:]), Withheld: p.Withheld}
}

// Explain accepts what an erasure or a pruning did, if it is about that origin.
func (c *Chain) Explain(amendment domain.Event, origin string) {
	switch event := amendment.(type) {
	case forget.Erased:
		for _, changed := range event.Events {
			if event.Origin == origin && c.erased[changed.Seq] == changed {
				delete(c.erased, changed.Seq)
			}
		}
	case forget.Pruned:
		if event.Origin == origin && event.Through == c.base {
			c.base = forget.Position{}
		}
	}
}

// End returns a *BrokenChain if the records so far need an explanation that has not come.
func (c *Chain) End() error {
	switch {
	case c.base != forget.Position{}:
		return &BrokenChain{max(c.base.Seq, 1), "is missing, and no event says that it was pruned"}
	case len(c.erased) > 0:
		return Edited(slices.Min(slices.Collect(maps.Keys(c.erased))))
	}
	return nil
}

// Withheld is the type of a team store's row for an event that was not forwarded.
const Withheld = "withheld"

// Withhold returns what stands for r where it may not go: its number and its hash.
func (r *Record) Withhold() Record {
	return Record{Seq: r.Seq, Type: Withheld, Data: []byte("{}"), Hash: r.Hash}
}

// ShowsErasure reports whether a text may have been erased from r.
func (r *Record) ShowsErasure() bool { return bytes.Contains(r.Data, []byte(forget.Marker)) }

// Amendment returns the erasure or pruning that r records, or nil.
func (r *Record) Amendment() domain.Event {
	if r.Stream != forget.Stream {
		return nil
	}
	event, _ := forget.Machine.Events.Decode(r.Type, r.Data) // what cannot be read explains nothing
	return event
}
