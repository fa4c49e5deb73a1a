package projections

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"docket/eventstore"
)

// Folded is the state of one stream.
type Folded struct {
	Origin string `json:"origin,omitempty"`
	Stream string `json:"stream"`
	// Version is that of the last event in State.
	Version int64 `json:"version"`
	// Incomplete says that there are later events, but the next one is absent.
	Incomplete bool `json:"incomplete,omitempty"`
	// Unverified says that the events came from an export that no signed head covers.
	Unverified bool `json:"unverified,omitempty"`
	State      any  `json:"state"`
	// Overtaken says how its matter ended, if only another stream knows of that.
	Overtaken string `json:"overtaken,omitempty"`

	rules rules
	// seq is that of the last event seen.
	seq int64
}

// Replay folds events into the state of their streams, listed in the order in
// which they first appear. It has no side effects.
func Replay(entries iter.Seq2[Entry, error]) ([]*Folded, error) {
	var streams []*Folded
	byName, pruned := map[[2]string]*Folded{}, map[string]bool{}
	for entry, err := range entries {
		if err != nil {
			return nil, err
		} else if entry.Proof != nil {
			pruned[entry.Origin] = entry.Proof.Base.Seq > 0
		}
		if entry.Type == eventstore.Withheld {
			continue
		}
		name := [2]string{entry.Origin, entry.Stream}
		// A stream that its machine has pruned whole starts again, after what a team store has of it.
		if f := byName[name]; f == nil || entry.Origin != "" && entry.Version == 1 && entry.Seq > f.seq {
			byName[name] = newFolded(entry)
			if pruned[entry.Origin] {
				byName[name].Version = entry.Version - 1
			}
			streams = append(streams, byName[name])
		}
		if err := byName[name].apply(entry); err != nil {
			return nil, fmt.Errorf("event %d: %w", entry.Seq, err)
		}
	}
	return streams, nil
}

// newFolded leaves a stream of an unknown kind with rules that decode nothing.
func newFolded(first Entry) *Folded {
	f, known := &Folded{Origin: first.Origin, Stream: first.Stream}, workflows()
	if i := slices.IndexFunc(known, func(w rules) bool { return strings.HasPrefix(first.Stream, w.kind+"/") }); i >= 0 {
		f.rules, f.State = known[i], known[i].initial
	}
	return f
}

func (f *Folded) apply(entry Entry) (err error) {
	if entry.Version <= f.Version {
		return fmt.Errorf("version %d of %s comes twice or out of order", entry.Version, f.Stream)
	}
	f.seq = entry.Seq
	f.Incomplete = f.Incomplete || entry.Version > f.Version+1
	if f.Incomplete {
		return nil
	}
	event, err := f.rules.events.Decode(entry.Type, entry.Data)
	if err != nil {
		return err
	}
	// The rules trust what Decide wrote, but an export may have been edited.
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%s cannot follow the events before it: %v", entry.Type, problem)
		}
	}()
	f.State, f.Version = f.rules.apply(f.State, event), entry.Version
	return nil
}

// Each yields items that are at hand.
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
