package prflow

import (
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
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
	// Required names the checks that the target demands, and Manual those that wait for somebody to start them.
	Required []string `json:"required,omitempty" log:"name"`
	Manual   []string `json:"manual,omitempty" log:"name"`
	// Hidden says which checks the token cannot read.
	Hidden        string   `json:"hidden,omitempty" log:"name"`
	NeedsApproval bool     `json:"needsApproval,omitempty"`
	Labels        []string `json:"labels,omitempty" log:"name"`
	// Awaited holds the logins that were asked by name for a review and have not answered.
	Awaited []string `json:"awaited,omitempty" log:"name"`
	// Owner is the request's author, if that is somebody else.
	Owner string `json:"owner,omitempty" log:"name"`
}

// Worked is what the working tree has that the request lacks, written when
// that has changed.
type Worked struct {
	// Unpublished says that there are changes to commit or commits to push.
	Unpublished bool `json:"unpublished,omitempty"`
	// UsersCommits counts the user's own unpushed commits on the branch.
	UsersCommits int `json:"usersCommits,omitempty"`
	// Rewritten says that the local branch has lost commits of the request's, as by an amend.
	Rewritten bool `json:"rewritten,omitempty"`
	// Entangled lists the files whose new edits cannot be told from earlier ones.
	Entangled []domain.Path `json:"entangled,omitempty"`
	// Unclear lists those that the agent has neither claimed nor left, and KeptOut
	// those of its own that Docket does not commit.
	Unclear []domain.Path `json:"unclear,omitempty"`
	KeptOut []domain.Path `json:"keptOut,omitempty"`
	// Rule is the one, if any, that keeps Docket from merging by itself.
	Rule string `json:"rule,omitempty" log:"name"`
	// ApprovalRule is the one, if any, that keeps it from merging without an approval.
	ApprovalRule string `json:"approvalRule,omitempty" log:"name"`
	Stack
}

// Pushed is a new head of the request.
type Pushed struct {
	Head string    `json:"head" log:"name"`
	Time time.Time `json:"time"`
	// Foreign says that it holds commits from somebody else.
	Foreign bool `json:"foreign,omitempty"`
	// Same lists the commits, newest first, from which it differs only by clean merges of the target, or a clean rebase onto it.
	Same []string `json:"same,omitempty" log:"name"`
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
	// Unconfirmed may be a Writer: their comments hold the merge, but only the user reads them.
	Unconfirmed Role = "unconfirmed"
)

// Heard reports whether the author's words reach the agent.
func (r Role) Heard() bool { return r == Writer || r == Bot }

// Reviewed is a reviewer's new verdict, which replaces their last one.
type Reviewed struct {
	change.Review
	Role Role `json:"role"`
	// Relents marks an approval by someone who had requested changes.
	Relents bool `json:"relents,omitempty"`
}

// Commented is a new comment. An Outsider's is for the user alone.
type Commented struct {
	change.Comment
	Role Role `json:"role"`
	// Digest is of the whole text, which Body may hold clipped or redacted.
	Digest string `json:"digest,omitempty" log:"name"`
	Stance Stance `json:"stance,omitempty"`
}

// CommentSettled says that a comment needs no more answer.
type CommentSettled struct {
	Comment string `json:"point" log:"name"`
	// By is "answer", "approval", "resolution", "edit" or "deletion". All but an answer also lift its hold.
	By string `json:"by" log:"name"`
	// Outcome is an answer's. Those of the first release have none, and hold nothing.
	Outcome step.Resolution `json:"outcome,omitempty"`
	// Stands marks a resolution that is not the author's or the user's word, and lifts nothing.
	Stands bool `json:"stands,omitempty"`
}

// CheckFailed is a check's first failure on a head that is ready.
type CheckFailed struct {
	change.Check
	Head string `json:"head" log:"name"`
}

// Conflicted says that a head must take in the target before it can merge.
type Conflicted struct {
	Head string `json:"head" log:"name"`
	// Remote is where the target is, and Why says why Docket has not merged it in.
	Remote string `json:"remote,omitempty" log:"name"`
	Why    string `json:"why,omitempty" log:"text"`
	// Commit is one of Docket's to merge in the target's place, after a squash or a rebase beneath.
	Commit string `json:"commit,omitempty" log:"name"`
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
