package prflow

import (
	"maps"
	"slices"
	"strings"

	"docket/domain"
)

// Left is the agent's word on files that are no part of its change.
type Left struct {
	// Files is keyed by domain.Path.String. An empty value leaves a file's unclear
	// changes. A digest leaves the agent's own too, for as long as it is theirs.
	Files map[string]string `json:"files,omitempty" log:"name"`
	// Taken lists those that were left, and belong to the change after all.
	Taken []domain.Path `json:"taken,omitempty"`
}

// Type implements domain.Event.
func (Left) Type() string { return "prflow.left" }

func (e Left) String() string {
	var s sentences
	s.say(len(e.Files) > 0, "left out of the change: %s", list(slices.Sorted(maps.Keys(e.Files)), ", ", domain.OneLine))
	s.say(len(e.Taken) > 0, "no longer left out: %s", SomeOf(e.Taken))
	return strings.Join(s, "; ")
}

// Leave records as much of a Left as is new.
type Leave Left

func (c Leave) decide(d *decision) error {
	c.Taken = slices.DeleteFunc(slices.Clone(c.Taken), func(path domain.Path) bool {
		_, left := d.Left[path.String()]
		return !left
	})
	if d.Live() && !maps.Equal(Left(c).after(d.Left), d.Left) {
		d.emit(Left(c))
	}
	return nil
}

func (e Left) after(before map[string]string) map[string]string {
	left := map[string]string{}
	maps.Copy(left, before)
	maps.Copy(left, e.Files)
	for _, path := range e.Taken {
		delete(left, path.String())
	}
	return left
}
