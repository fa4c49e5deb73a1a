package watch

import (
	"time"

	"docket/domain/change"
	"docket/domain/notice"
)

// Armed starts a watch, or asks for a check of one that is running.
type Armed struct {
	Change change.Ref `json:"change"`
	notice.Place
	At time.Time `json:"at"`
	// Automatic says that nobody asked: Docket watches the requests that it opens.
	Automatic bool `json:"automatic,omitempty"`
}

// Drafted says that the change was seen to be a draft.
type Drafted struct {
	Change change.Ref `json:"change"`
}

// Readied says that the change is no longer a draft.
type Readied struct {
	Change change.Ref `json:"change"`
}

// Stalled is the first of a run of failed checks.
type Stalled struct {
	Change change.Ref `json:"change"`
	Reason string     `json:"reason" log:"text"`
	// Missing says that the forge knows no such change or repository.
	Missing bool `json:"missing,omitempty"`
}

// Paused says that the login failed.
type Paused struct {
	Change change.Ref `json:"change"`
	notice.Place
	Reason string `json:"reason" log:"text"`
	// Known says that the session has been told of this failure on this host already.
	Known bool `json:"known,omitempty"`
}

// Resumed says that a check worked again.
type Resumed struct {
	Change change.Ref `json:"change"`
}

// Merged ends a watch: the forge has confirmed the merge.
type Merged struct {
	Request change.Request `json:"request"`
	notice.Place
}

// Abandoned ends a watch: the change was closed without merging.
type Abandoned struct {
	Request change.Request `json:"request"`
	notice.Place
}

// Cancelled ends a watch on request.
type Cancelled struct {
	Change change.Ref `json:"change"`
}

// Type implements domain.Event.
func (Armed) Type() string { return "watch.armed" }

// Type implements domain.Event.
func (Drafted) Type() string { return "watch.drafted" }

// Type implements domain.Event.
func (Readied) Type() string { return "watch.readied" }

// Type implements domain.Event.
func (Stalled) Type() string { return "watch.stalled" }

// Type implements domain.Event.
func (Paused) Type() string { return "watch.paused" }

// Type implements domain.Event.
func (Resumed) Type() string { return "watch.resumed" }

// Type implements domain.Event.
func (Merged) Type() string { return "watch.merged" }

// Type implements domain.Event.
func (Abandoned) Type() string { return "watch.abandoned" }

// Type implements domain.Event.
func (Cancelled) Type() string { return "watch.cancelled" }

func (e Armed) String() string     { return "watching " + e.Change.URL() }
func (e Drafted) String() string   { return e.Change.URL() + " is a draft" }
func (e Readied) String() string   { return e.Change.URL() + " is no longer a draft" }
func (e Stalled) String() string   { return "could not check " + e.Change.URL() + ": " + e.Reason }
func (e Paused) String() string    { return "paused the watch of " + e.Change.URL() + ": " + e.Reason }
func (e Resumed) String() string   { return "resumed the watch of " + e.Change.URL() }
func (e Merged) String() string    { return e.Request.Ref.URL() + " was merged" }
func (e Abandoned) String() string { return e.Request.Ref.URL() + " was closed without merging" }
func (e Cancelled) String() string { return "cancelled the watch of " + e.Change.URL() }
