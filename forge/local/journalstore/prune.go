package journalstore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"docket/eventstore/lock"
)

// Limits bound the store.
type Limits struct {
	Age   time.Duration
	Bytes int64
}

// spareFor is how long a content that no step names is kept while there is room:
// it is a working file's, and a later step may well need it.
const spareFor = 7 * 24 * time.Hour

// block is what even the smallest file takes up on most disks.
const block = 4 << 10

// Prune deletes the steps that are too old, then the oldest that do not fit
// in the store, and the contents that only they named. needs returns the ids that a note
// relies on. While the store is in use, it does nothing.
func (s *Store) Prune(now time.Time, limits Limits, needs func(note []byte) []string) error {
	if !s.overdue(now, limits) {
		return nil
	}
	alone := lock.Exclusive(s.path("in-use"))
	defer alone.Leave()
	if free, err := alone.Try(); !free {
		return s.failure(err)
	}
	p := pruning{Store: s, contents: s.contents(), kept: map[string]bool{}}
	notes, err := s.names("notes")
	for _, name := range notes {
		note, _ := os.ReadFile(s.path("notes", name)) // One that is done needs nothing.
		p.keep(needs(note))
	}
	if err == nil {
		err = p.dropSteps(now, limits)
	}
	if err == nil {
		err = p.dropContents(now, limits)
	}
	return s.failure(errors.Join(err, os.RemoveAll(s.path("tmp"))))
}

// overdue looks without the lock, which would hold up the agent's calls.
func (s *Store) overdue(now time.Time, limits Limits) bool {
	steps, _ := s.names("steps") // A store that cannot be read has nothing to delete.
	if len(steps) > 0 && steps[0] < stampOf(now.Add(-limits.Age)) {
		return true
	}
	total := int64(len(steps)) * block
	for _, info := range s.contents() {
		total += footprint(info)
		if now.Sub(info.ModTime()) > limits.Age {
			return true
		}
	}
	return total > limits.Bytes
}

func footprint(info fs.FileInfo) int64 { return max(info.Size(), block) }

// contents lists them by id.
func (s *Store) contents() map[string]fs.FileInfo {
	all := map[string]fs.FileInfo{}
	folders, _ := s.names("contents")
	for _, folder := range folders {
		names, _ := s.names(filepath.Join("contents", folder))
		for _, name := range names {
			if info, err := os.Lstat(s.Path(folder + name)); err == nil {
				all[folder+name] = info
			}
		}
	}
	return all
}

type pruning struct {
	*Store
	contents map[string]fs.FileInfo
	kept     map[string]bool
	bytes    int64
}

// added returns the room that keeping the contents would take.
func (p *pruning) added(ids []string) (bytes int64) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if info := p.contents[id]; info != nil && !p.kept[id] {
			bytes += footprint(info)
		}
	}
	return bytes
}

func (p *pruning) keep(ids []string) {
	p.bytes += p.added(ids)
	for _, id := range ids {
		p.kept[id] = true
	}
}

// room leaves a quarter free, so that pruning is seldom.
func (l Limits) room() int64 { return l.Bytes / 4 * 3 }

// roomFor keeps some from large steps, so that a database's many versions cannot crowd out all edits.
func (l Limits) roomFor(step int64) int64 {
	if step > 1<<20 {
		return l.room() / 4 * 3
	}
	return l.room()
}

func (p *pruning) dropSteps(now time.Time, limits Limits) error {
	names, err := p.names("steps")
	for i, name := range slices.Backward(names) {
		var ids []string
		step, _ := p.decode(name)
		for _, part := range step.Parts {
			ids = append(ids, part.Contents()...)
		}
		if added := p.added(ids); i < len(names)-1 && p.bytes+added > limits.roomFor(added) || name < stampOf(now.Add(-limits.Age)) {
			err = errors.Join(err, os.Remove(p.path("steps", name)))
			continue
		}
		p.keep(ids)
		p.bytes += block
	}
	return err
}

func (p *pruning) dropContents(now time.Time, limits Limits) error {
	var doomed []string
	for id, info := range p.contents {
		if !p.kept[id] && now.Sub(info.ModTime()) < spareFor && p.bytes+footprint(info) <= limits.room() {
			p.keep([]string{id})
		} else if !p.kept[id] {
			doomed = append(doomed, id)
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	err := os.RemoveAll(p.path("edition"))
	for _, id := range doomed {
		if err == nil {
			err = os.Remove(p.Path(id))
		}
	}
	return err
}
