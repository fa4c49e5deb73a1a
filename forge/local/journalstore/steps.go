package journalstore

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"docket/domain/journal"
)

// A step's file is named TIME.ID.PLACE.PLACE…, so that a listing finds the steps
// of a working tree, in order, without reading the others.
const mostPlaces = 16

func placeOf(top string) string { return fmt.Sprintf(".%.5x", sha256.Sum256([]byte(top))) }

func stampOf(t time.Time) string { return fmt.Sprintf("%020d", t.UnixNano()) }

// Add stores a step, to be listed in the working trees with these top folders.
func (s *Store) Add(step journal.Step, tops []string) error {
	content, err := json.Marshal(step)
	if err != nil {
		return err
	}
	name := stampOf(step.Time) + "." + step.ID
	for _, top := range tops[:min(len(tops), mostPlaces)] {
		name += placeOf(top)
	}
	return s.failure(s.write(s.path("steps", name), content))
}

// Steps returns those of a working tree since a time, newest first.
func (s *Store) Steps(top string, since time.Time) (journal.History, error) {
	place, first := placeOf(top), ""
	if !since.IsZero() {
		first = stampOf(since)
	}
	return s.read(func(name string) bool { return name >= first && strings.Contains(name, place) })
}

// All returns the steps of every working tree, newest first.
func (s *Store) All() (journal.History, error) { return s.read(func(string) bool { return true }) }

// Find returns the step with that id, wherever it was made, or none.
func (s *Store) Find(id string) (journal.History, error) {
	return s.read(func(name string) bool { return strings.Contains(name, "."+id+".") })
}

func (s *Store) read(wanted func(name string) bool) (steps journal.History, err error) {
	names, err := s.names("steps")
	for _, name := range slices.Backward(names) {
		if !wanted(name) {
			continue
		}
		if step, ok := s.decode(name); ok {
			steps = append(steps, step)
		}
	}
	return steps, err
}

// decode passes over a step that has just expired, or that a crash of the machine
// cut short, so that the others can still be undone.
func (s *Store) decode(name string) (step journal.Step, ok bool) {
	if known, ok := s.decoded.Load(name); ok {
		return known.(journal.Step), true
	}
	content, err := os.ReadFile(s.path("steps", name))
	if err != nil || json.Unmarshal(content, &step) != nil {
		return step, false
	}
	if len(content) < 64<<10 {
		s.decoded.Store(name, step)
	}
	return step, true
}

// names lists one of the store's folders, in order.
func (s *Store) names(folder string) ([]string, error) {
	dir, err := os.Open(s.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, s.failure(err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return names, s.failure(err)
}
