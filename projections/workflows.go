package projections

import (
	"fmt"
	"strings"
	"sync"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/notice"
	"docket/domain/prflow"
	"docket/domain/summary"
	"docket/domain/watch"
	"docket/eventstore"
)

// workflows lists every kind of stream.
func workflows() []rules {
	return []rules{
		rulesOf(herald.Machine), rulesOf(herald.Selections), rulesOf(guard.Machine), rulesOf(prflow.Machine),
		rulesOf(watch.Machine), rulesOf(notice.Machine), rulesOf(summary.Machine), rulesOf(domain.Failures),
	}
}

// rules is a domain.Machine without its type parameters.
type rules struct {
	kind    string
	events  domain.Catalog
	initial any
	apply   func(state any, event domain.Event) any
}

func rulesOf[S, C any](m domain.Machine[S, C]) rules {
	var initial S
	return rules{m.Kind, m.Events, initial, func(state any, event domain.Event) any { return m.Apply(state.(S), event) }}
}

// Catalog returns every event type that this release knows.
var Catalog = sync.OnceValue(func() (all domain.Catalog) {
	for _, w := range workflows() {
		all = all.With(w.events)
	}
	return all
})

// Entry is an event of the local log or of a team's.
type Entry struct {
	// Source is the origin that forwarded it, and empty in the local log.
	Source string `json:"origin,omitempty"`
	eventstore.Record
}

// Event returns the decoded event, or nil if this release cannot read it.
func (e Entry) Event() domain.Event {
	event, _ := Catalog().Decode(e.Type, e.Data)
	return event
}

// Summary says in one inert line what happened.
func (e Entry) Summary() string {
	if event, ok := e.Event().(fmt.Stringer); ok {
		return domain.OneLine(event.String())
	}
	return domain.OneLine(string(e.Data))
}

// Instance returns the id of the run, flow or watch that the event belongs to.
func (e Entry) Instance() string {
	_, id, _ := strings.Cut(e.Stream, "/")
	return id
}

// family returns "herald" for the type "herald.approved".
func family(eventType string) string {
	name, _, _ := strings.Cut(eventType, ".")
	return name
}
