package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/lineage"
)

// mostListed bounds the files and the refs in one event. The store has them all.
const mostListed = 200

// Stepped records a step. Contents, commands and prompts stay in the store.
type Stepped struct {
	Step     string   `json:"step" log:"name"`
	Turn     string   `json:"turn,omitempty" log:"name"`
	Call     string   `json:"call,omitempty" log:"name"`
	Tool     string   `json:"tool" log:"name"`
	Programs []string `json:"programs,omitempty" log:"text"`
	// Files and Refs are the first of FileCount and RefCount. Paths start at the event's repository.
	Files     []Change `json:"files,omitempty"`
	FileCount int      `json:"fileCount,omitempty"`
	Refs      []Move   `json:"refs,omitempty"`
	RefCount  int      `json:"refCount,omitempty"`
	// Others are the top folders of what it changed outside that repository.
	Others []string `json:"others,omitempty" log:"name"`
	// Prints are those of the commits that it made while the guard was off.
	Prints []lineage.Print `json:"prints,omitempty"`
	// Undoes names the steps that it reversed, if it is an undo.
	Undoes []string `json:"undoes,omitempty" log:"name"`
}

// Unpermitted records commits that appeared during a call which had no permission to make any.
type Unpermitted struct {
	Step    string          `json:"step" log:"name"`
	Commits []string        `json:"commits" log:"name"`
	Prints  []lineage.Print `json:"prints,omitempty"`
}

// Claimed records that the agent has called the unclear changes in some files its own.
type Claimed struct {
	Paths []domain.Path `json:"paths"`
	// Given says that it was the user who handed them over, with their own changes.
	Given bool `json:"given,omitempty"`
}

// Type implements domain.Event.
func (Stepped) Type() string { return "journal.stepped" }

// Type implements domain.Event.
func (Unpermitted) Type() string { return "journal.unpermitted" }

// Type implements domain.Event.
func (Claimed) Type() string { return "journal.claimed" }

// Changed names the first few files and refs.
func (e Stepped) Changed() string {
	names := make([]string, 0, e.FileCount+e.RefCount)
	for _, c := range e.Files {
		names = append(names, c.Path.String())
	}
	for _, m := range e.Refs {
		names = append(names, ShortRef(m.Name.String()))
	}
	return cmp.Or(domain.Some(names[:cap(names)], 3), "the index, the stash or HEAD")
}

func (e Stepped) String() string {
	what := e.Changed()
	if len(e.Undoes) > 0 {
		return fmt.Sprintf("%s undid %s, which changed %s", e.Step, domain.Some(e.Undoes, 3), what)
	}
	who := e.Tool
	if len(e.Programs) > 0 {
		who += " (" + strings.Join(e.Programs, ", ") + ")"
	}
	return fmt.Sprintf("%s: %s changed %s", e.Step, who, what)
}

func (e Unpermitted) String() string {
	return fmt.Sprintf("%s appeared with no permission: %s", domain.Count(len(e.Commits), "commit"), domain.SomeIDs(e.Commits))
}

func (e Claimed) String() string {
	if e.Given {
		return "the user handed over their changes to " + domain.Some(e.Paths, 3)
	}
	return "the agent claimed " + domain.Some(e.Paths, 3)
}

// Event returns what the log is told of the step, with paths that start at top.
func (s Step) Event(top string) Stepped {
	e := Stepped{Step: s.ID, Turn: s.Turn.ID, Call: s.Call.ID, Tool: s.Call.Tool, Programs: s.Call.Programs, Undoes: s.Undoes}
	for _, p := range s.Parts {
		e.Files, e.Refs = append(e.Files, p.FilesFrom(top)...), append(e.Refs, p.Refs...)
		if p.Top != top {
			e.Others = append(e.Others, p.Top)
		}
	}
	e.FileCount, e.RefCount = len(e.Files), len(e.Refs)
	e.Files, e.Refs = slices.Clip(e.Files[:min(e.FileCount, mostListed)]), e.Refs[:min(e.RefCount, mostListed)]
	return e
}

// Machine keeps a stream for each step. What happened is not for deciding, so a
// command is the event to record.
var Machine = domain.Machine[State, domain.Event]{
	Kind:   "journal",
	Events: domain.NewCatalog(Stepped{}, Unpermitted{}, Claimed{}),
	Decide: func(_ State, event domain.Event) ([]domain.Event, error) { return []domain.Event{event}, nil },
	Apply:  apply,
}

// State is what the log knows of one step.
type State struct {
	Step        Stepped       `json:"step,omitzero"`
	Unpermitted []string      `json:"unpermitted,omitempty"`
	Claimed     []domain.Path `json:"claimed,omitempty"`
}

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Stepped:
		s.Step = e
	case Unpermitted:
		s.Unpermitted = e.Commits
	case Claimed:
		s.Claimed = e.Paths
	}
	return s
}
