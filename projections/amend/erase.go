// Package amend works out what erasing a text, or pruning by date, does to a log.
package amend

import (
	"bytes"
	"encoding/json"
	"slices"

	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
	"docket/projections"
)

// perEvent bounds how many changed events one event records.
const perEvent = 1000

// Erasure is what erasing a text does to one log.
type Erasure struct {
	Origin string
	// Records are those that change, as they are afterwards.
	Records []eventstore.Record
	// Names are the events that go on holding the text, in a name.
	Names []int64

	changes []forget.Changed
}

// Erase takes a text out of the free text of a log's events. It leaves an event
// that had been edited before out of the record, so that it goes on failing its check.
func Erase(log eventstore.History, text forget.Text) (Erasure, error) {
	e, explained := Erasure{Origin: log.Origin}, explainedBy(log.Amendments)
	clue, previous := []byte(text.Clue()), log.Base.Hash
	for r, err := range log.Records {
		if err != nil {
			return e, err
		}
		// Those who have erased or pruned, and the hashes that they recorded, stay as they are.
		if r.Stream != forget.Stream && bytes.Contains(r.Data, clue) {
			was := forget.Changed{Seq: r.Seq, Hash: r.Hash, Digest: r.Digest(previous)}
			e.take(r, text, previous, was.Digest == r.Hash || explained[was])
		}
		if slices.ContainsFunc([]string{r.Stream, r.Session, r.Repo, r.Key, r.Remotes, r.Model, r.User, r.Login}, text.In) {
			e.Names = append(e.Names, r.Seq)
		}
		previous = r.Hash
	}
	e.Names = slices.Compact(e.Names)
	return e, nil
}

func explainedBy(amendments []domain.Event) map[forget.Changed]bool {
	explained := map[forget.Changed]bool{}
	for _, event := range amendments {
		erased, _ := event.(forget.Erased)
		for _, changed := range erased.Events {
			explained[changed] = true
		}
	}
	return explained
}

func (e *Erasure) take(r eventstore.Record, text forget.Text, previous string, intact bool) {
	w := eraser{text: text}
	data := w.erase(generic(r.Data), namesIn(r))
	if w.inName {
		e.Names = append(e.Names, r.Seq)
	}
	if !w.changed {
		return
	}
	r.Data, _ = eventstore.Marshal(data) // what was decoded encodes
	e.Records = append(e.Records, r)
	if intact {
		e.changes = append(e.changes, forget.Changed{Seq: r.Seq, Hash: r.Hash, Digest: r.Digest(previous)})
	}
}

// Events returns those that record the erasure.
func (e Erasure) Events(by string) (events []domain.Event) {
	for changes := range slices.Chunk(e.changes, perEvent) {
		events = append(events, forget.Erased{By: by, Origin: e.Origin, Events: changes})
	}
	return events
}

// generic decodes JSON without a type, so that no field is added or lost.
func generic(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // what is not JSON has no fields
	return value
}

// namesIn returns the event's data with its free text blanked.
func namesIn(r eventstore.Record) any {
	event := projections.Entry{Record: r}.Event()
	if event == nil {
		return nil
	}
	data, _ := json.Marshal(domain.Rewrite(event, func(text string, mark domain.Mark) string {
		if mark == domain.Name {
			return text
		}
		return ""
	})) // what was decoded encodes
	return generic(data)
}

type eraser struct {
	text            forget.Text
	changed, inName bool
}

// erase walks value beside names. A string that names lacks counts as free text,
// even in a field that this release does not know.
func (w *eraser) erase(value, names any) any {
	switch value := value.(type) {
	case map[string]any:
		fields, _ := names.(map[string]any)
		for key, inner := range value {
			w.inName = w.inName || fields[key] != nil && w.text.In(key)
			value[key] = w.erase(inner, fields[key])
		}
	case []any:
		items, _ := names.([]any)
		items = append(items, make([]any, len(value))...)
		for i, inner := range value {
			value[i] = w.erase(inner, items[i])
		}
	case string:
		if name, _ := names.(string); name != "" {
			w.inName = w.inName || w.text.In(value)
		} else if w.text.In(value) {
			w.changed = true
			return w.text.From(value)
		}
	}
	return value
}
