package prflow

import (
	"time"

	"docket/domain"
	"docket/domain/change"
)

// These events say what was found on the forge and in the working tree.

// Observed is the request's standing, written when it has changed.
type Observed struct {
	Draft        bool                `json:"draft,omitempty"`
	Target       string              `json:"target" log:"name"`
	Mergeability change.Mergeability `json:"mergeability"`
	// Since is when Mergeability was first seen as it is.
	Since   time.Time `json:"since,omitzero"`
	Blocker string    `json:"blocker,omitempty" log:"name"`
	Queued  bool      `json:"queued,omitempty"`
	// Checks holds the worst state under each name.
	Checks map[string]change.CheckState `json:"checks,omitempty"`
}

// Worked is what the working tree has that the request lacks, written when
// that has changed.
type Worked struct {
	// Unpublished says that there are changes to commit or commits to push.
	Unpublished bool `json:"unpublished,omitempty"`
	// Entangled lists the files whose new edits cannot be told from earlier ones.
	Entangled []domain.Path `json:"entangled,omitempty"`
	// Rule is the one, if any, that keeps Docket from merging by itself.
	Rule string `json:"rule,omitempty" log:"name"`
}

// Pushed is a new head of the request.
type Pushed struct {
	Head string    `json:"head" log:"name"`
	Time time.Time `json:"time"`
	// Foreign says that it holds commits from somebody else.
	Foreign bool `json:"foreign,omitempty"`
}

// Readied says that the change is done.
type Readied struct {
	// By is "agent", or "forge" when the request was found to be ready.
	By   string    `json:"by" log:"name"`
	Time time.Time `json:"time"`
}

// Redrafted says that the request is a draft again, which drops its window.
type Redrafted struct{}

// WindowStarted starts the review window, or starts it again.
type WindowStarted struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Cause is "ready", "push" or "review".
	Cause string `json:"cause" log:"name"`
}

// Role is how far an author's word counts.
type Role string

// The roles. Only a Writer's approval counts.
const (
	Writer   Role = "writer"
	Bot      Role = "bot"
	Outsider Role = "outsider"
)

// Reviewed is a reviewer's new verdict, which replaces their last one.
type Reviewed struct {
	change.Review
	Role Role `json:"role"`
}

// Commented is a new comment. An Outsider's is for the person alone.
type Commented struct {
	change.Comment
	Role Role `json:"role"`
	// Digest is of the whole text, which Body may hold clipped or redacted.
	Digest string `json:"digest,omitempty" log:"name"`
}

// CommentSettled says that a comment needs no more answer.
type CommentSettled struct {
	Comment string `json:"point" log:"name"`
	// By is "answer", "approval", "resolution", "edit" or "deletion".
	By string `json:"by" log:"name"`
}

// CheckFailed is a check's first failure on a head that is ready.
type CheckFailed struct {
	change.Check
	Head string `json:"head" log:"name"`
}

// Conflicted says that a head must take in the target before it can merge.
type Conflicted struct {
	Head string `json:"head" log:"name"`
}

// Type implements domain.Event.
func (Observed) Type() string { return "prflow.observed" }

// Type implements domain.Event.
func (Worked) Type() string { return "prflow.worked" }

// Type implements domain.Event.
func (Pushed) Type() string { return "prflow.pushed" }

// Type implements domain.Event.
func (Readied) Type() string { return "prflow.readied" }

// Type implements domain.Event.
func (Redrafted) Type() string { return "prflow.redrafted" }

// Type implements domain.Event.
func (WindowStarted) Type() string { return "prflow.window_started" }

// Type implements domain.Event.
func (Reviewed) Type() string { return "prflow.reviewed" }

// Type implements domain.Event.
func (Commented) Type() string { return "prflow.commented" }

// Type implements domain.Event.
func (CommentSettled) Type() string { return "prflow.point_settled" }

// Type implements domain.Event.
func (CheckFailed) Type() string { return "prflow.check_failed" }

// Type implements domain.Event.
func (Conflicted) Type() string { return "prflow.conflicted" }
