package step

import (
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/lineage"
)

// Events lists what an attempt writes, in whichever workflow's stream.
var Events = domain.NewCatalog(Attempted{}, Built{}, Finished{})

// Position says which step an event is about.
type Position struct {
	// Proposal is the id of the sequence that holds the step.
	Proposal string `json:"proposal" log:"name"`
	// Index counts from 0.
	Index int `json:"index"`
}

// Attempted is written before the step has any effect.
type Attempted struct {
	Position
	// Kind is missing from the first release's events.
	Kind Kind   `json:"kind,omitempty"`
	What string `json:"what" log:"text"`
}

// Built is written when a commit exists but no branch has moved, so that after
// a crash the repository can say whether one did.
type Built struct {
	Position
	Commit string `json:"commit" log:"name"`
	// Message is set if a hook added trailers to the approved one.
	Message string `json:"message,omitempty" log:"text"`
}

// Outcome is how an attempt ended.
type Outcome string

// No outcome allows a second attempt.
const (
	Done   Outcome = "done"
	Failed Outcome = "failed"
	// Undone means that the step took effect and somebody has since reversed it.
	Undone Outcome = "undone"
	// Unknown means that looking could not tell whether it took effect.
	Unknown Outcome = "unknown"
)

// Finished is an attempt's result.
type Finished struct {
	Position
	Outcome Outcome `json:"outcome"`
	// Commit is the commit that was made, pushed or, by a merge, put on the target.
	Commit string `json:"commit,omitempty" log:"name"`
	// Rewritten and Dropped say what a rewrite made of each commit. Commit is then the branch's new head.
	Rewritten []Rewritten `json:"rewritten,omitempty"`
	Dropped   []string    `json:"dropped,omitempty" log:"name"`
	// Overwrote lists, newest first, the commits that a push took off the remote's branch.
	Overwrote []string `json:"overwrote,omitempty" log:"name"`
	// Prints are those of the commits that it made.
	Prints []lineage.Print `json:"prints,omitempty"`
	// Request is the request that was opened or, if Reused, found open.
	Request *change.Request `json:"request,omitempty"`
	Reused  bool            `json:"reused,omitempty"`
	// Queued says that a merge went into a merge queue.
	Queued bool `json:"queued,omitempty"`
	// Refused says that the forge said no to an edit, so that trying again is of no use.
	Refused bool `json:"refused,omitempty"`
	// Detail is why it failed, or what is amiss although it is done.
	Detail string `json:"detail,omitempty" log:"text"`
	// Output is the end of what hooks and the remote printed.
	Output string `json:"output,omitempty" log:"text"`
	// Stopped says that it was cut short on purpose, which is no fault of the step's.
	Stopped bool `json:"stopped,omitempty"`
	// Settled says that the result was found by looking, after an interruption.
	Settled bool `json:"settled,omitempty"`
}

// Type implements domain.Event.
func (Attempted) Type() string { return "step.attempted" }

// Type implements domain.Event.
func (Built) Type() string { return "step.built" }

// Type implements domain.Event.
func (Finished) Type() string { return "step.finished" }

func (e Attempted) String() string { return "attempted " + e.What }

func (e Built) String() string { return "built commit " + domain.ShortID(e.Commit) }

func (e Finished) String() string {
	parts := []string{string(e.Outcome)}
	if e.Settled {
		parts[0] += " (found by looking, after an interruption)"
	}
	switch {
	case e.Reused:
		parts = append(parts, "reused "+e.Request.URL)
	case e.Request != nil:
		parts = append(parts, "opened "+e.Request.URL)
	case e.Queued:
		parts = append(parts, "queued")
	case e.Commit != "":
		parts = append(parts, domain.ShortID(e.Commit))
	}
	if reason, _, _ := strings.Cut(e.Detail, "\n"); reason != "" {
		parts = append(parts, reason)
	}
	return strings.Join(parts, ": ")
}

// Made returns the commits that the step has made, oldest first.
func (e Finished) Made(s Step) (ids []string) {
	if (s.Commit != nil || s.CatchUp != nil) && e.Commit != "" {
		return []string{e.Commit}
	} else if s.Pull != nil && s.Pull.Merges {
		return []string{s.Pull.To}
	}
	for _, pair := range e.Rewritten {
		ids = append(ids, pair.New)
	}
	return slices.Compact(ids)
}
