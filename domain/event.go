// Package domain holds what every workflow shares: events, refusals and the
// rules that keep untrusted text inert. Neither it nor the packages below it
// do I/O, read a clock or draw random numbers.
package domain

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Event is a fact that has happened. Its type name and JSON shape are a
// stored format: once released, they only ever gain optional fields.
type Event interface {
	Type() string
}

// Catalog decodes stored events by their type name.
type Catalog map[string]reflect.Type

// NewCatalog lists the given events, which are zero values of struct types.
func NewCatalog(events ...Event) Catalog {
	c := Catalog{}
	for _, e := range events {
		c[e.Type()] = reflect.TypeOf(e)
	}
	return c
}

// With returns a catalog of c's events and those of the others.
func (c Catalog) With(others ...Catalog) Catalog {
	all := Catalog{}
	for _, part := range append(others, c) {
		maps.Copy(all, part)
	}
	return all
}

// Types returns the type names in order.
func (c Catalog) Types() []string {
	return slices.Sorted(maps.Keys(c))
}

// Decode returns the event that was stored as eventType and data.
func (c Catalog) Decode(eventType string, data []byte) (Event, error) {
	shape, ok := c[eventType]
	if !ok {
		return nil, fmt.Errorf("unknown event type %q; a newer Docket may have written it", eventType)
	}
	target := reflect.New(shape)
	if err := json.Unmarshal(data, target.Interface()); err != nil {
		return nil, fmt.Errorf("decode %s: %w", eventType, err)
	}
	return target.Elem().Interface().(Event), nil
}

// Machine is one workflow's rules. The zero S is the state of an empty stream.
type Machine[S, C any] struct {
	// Kind prefixes the workflow's stream names.
	Kind string
	// Events lists everything that Decide can return.
	Events Catalog
	// Decide returns the events that a command causes, or a *Refusal.
	Decide func(S, C) ([]Event, error)
	// Apply returns the state after an event. It must not change what the
	// earlier state can reach, because callers may still hold that state.
	Apply func(S, Event) S
}

// Stream names the stream of the workflow instance id.
func (m Machine[S, C]) Stream(id string) string {
	return m.Kind + "/" + id
}

// Fold applies events to state in order.
func (m Machine[S, C]) Fold(state S, events ...Event) S {
	for _, e := range events {
		state = m.Apply(state, e)
	}
	return state
}
