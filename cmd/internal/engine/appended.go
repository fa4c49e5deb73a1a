package engine

import (
	"docket/domain"
	"docket/eventstore"
)

// Appended is an event that this process has just written.
type Appended struct {
	Scope eventstore.Scope
	Event domain.Event
	// State is that of its stream after the whole decision.
	State any
}

// OnAppend has the listener told of each event that Stream.Do writes in this process.
// Unlike a Reaction it is told at most once. It must be quick, and use no stream.
func (e *Engine) OnAppend(listener func(Appended)) {
	e.listening.Lock()
	defer e.listening.Unlock()
	e.onAppend = append(e.onAppend, listener)
}

func (e *Engine) appended(scope eventstore.Scope, events []domain.Event, state any) {
	e.listening.Lock()
	listeners := e.onAppend
	e.listening.Unlock()
	for _, event := range events {
		for _, listener := range listeners {
			listener(Appended{scope, event, state})
		}
	}
}
