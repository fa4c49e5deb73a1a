package projections

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/domain"
	"docket/domain/forget"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/notice"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/summary"
	"docket/domain/watch"
)

// workflows lists every kind of stream.
func workflows() []rules {
	return []rules{
		rulesOf(herald.Machine), rulesOf(herald.Selections), rulesOf(herald.Setups), rulesOf(guard.Machine), rulesOf(prflow.Machine),
		rulesOf(watch.History), rulesOf(notice.Machine), rulesOf(summary.Machine), rulesOf(domain.Failures),
		rulesOf(policy.Sessions), rulesOf(policy.Rulebooks),
		rulesOf(journal.Machine), rulesOf(forget.Machine), rulesOf(prflow.Requests),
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

// Families returns the first parts of the event types, in order.
func Families() []string {
	families := map[string]bool{}
	for name := range Catalog() {
		families[Family(name)] = true
	}
	return slices.Sorted(maps.Keys(families))
}

// Family returns "herald" for the type "herald.approved".
func Family(eventType string) string {
	name, _, _ := strings.Cut(eventType, ".")
	return name
}
