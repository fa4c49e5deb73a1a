// Package forget holds the two ways in which a log's past may change: a text is
// erased, or the oldest events are pruned. Each is recorded in the log itself.
package forget

import (
	"fmt"
	"time"

	"docket/domain"
)

// Machine keeps the one stream of erasures and prunings. Its state counts them.
var Machine = domain.Machine[int, domain.Event]{
	Kind:   "log",
	Events: domain.NewCatalog(Erased{}, Pruned{}),
	Decide: func(_ int, event domain.Event) ([]domain.Event, error) { return []domain.Event{event}, nil },
	Apply:  func(count int, _ domain.Event) int { return count + 1 },
}

// Stream is that stream's name.
const Stream = "log/amendments"

// Erased records that a text was taken out of events.
type Erased struct {
	By string `json:"by" log:"name"`
	// Origin is the machine whose events they are, if a team store's owner did it.
	Origin string    `json:"origin,omitempty" log:"name"`
	Events []Changed `json:"events"`
}

// Changed is an event that keeps the Hash it was written with, and now has another Digest.
type Changed struct {
	Seq    int64  `json:"seq"`
	Hash   string `json:"hash" log:"name"`
	Digest string `json:"digest" log:"name"`
}

// Pruned records that the events up to a position were dropped.
type Pruned struct {
	By      string    `json:"by" log:"name"`
	Origin  string    `json:"origin,omitempty" log:"name"`
	Before  time.Time `json:"before"`
	Through Position  `json:"through"`
}

// Position is a place in a hash chain: all that is needed to check what follows it.
type Position struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash" log:"name"`
	// Root is a hash over the hashes of all events so far. Unlike Hash, it binds
	// those before an event whose content is erased or withheld.
	Root string `json:"root" log:"name"`
	// Withheld counts the events so far of which only the hash was forwarded.
	Withheld int64 `json:"withheld,omitempty"`
}

// Type implements domain.Event.
func (Erased) Type() string { return "log.erased" }

// Type implements domain.Event.
func (Pruned) Type() string { return "log.pruned" }

func (e Erased) String() string {
	seqs := make([]int64, len(e.Events))
	for i, changed := range e.Events {
		seqs[i] = changed.Seq
	}
	return fmt.Sprintf("%s erased a text from %s%s: %s", e.By, domain.Count(len(seqs), "event"), of(e.Origin), domain.Some(seqs, 10))
}

func (e Pruned) String() string {
	return fmt.Sprintf("%s pruned the events%s up to %d, from before %s", e.By, of(e.Origin), e.Through.Seq, e.Before.UTC().Format("2006-01-02 15:04 MST"))
}

func of(origin string) string {
	if origin == "" {
		return ""
	}
	return " of " + origin
}

// OriginOf returns the machine whose log a team store's owner has amended, or "".
func OriginOf(amendment domain.Event) string {
	switch event := amendment.(type) {
	case Erased:
		return event.Origin
	case Pruned:
		return event.Origin
	}
	return ""
}
