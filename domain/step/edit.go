package step

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/change"
)

// These steps edit a request that is open. Each can tell from a later read of
// the request whether it took effect, which settles an attempt with no reply.

// Edit is a step on an open request.
type Edit interface {
	// On returns the request.
	On() change.Ref
	// Found returns the step's result as a read shows it. Docket acts as self.
	Found(read change.Snapshot, self change.User) Finished
}

// Subject is the request that an Edit is on.
type Subject struct {
	Request change.Ref `json:"request"`
}

// name allows for a request that an earlier step has yet to open.
func (s Subject) name() string {
	if s.Request.Number == 0 {
		return "the new " + s.Request.Kind.Noun()
	}
	return s.Request.String()
}

// On implements Edit.
func (s Subject) On() change.Ref { return s.Request }

// Update replaces the title and the description, each unless it is empty.
type Update struct {
	Subject
	Title       string `json:"title,omitempty" log:"text"`
	Description string `json:"description,omitempty" log:"text"`
	// OldTitle is for display. Replaces, if set, is the TextOf the request that may be overwritten.
	OldTitle string `json:"oldTitle,omitempty" log:"text"`
	Replaces string `json:"replaces,omitempty" log:"name"`
}

// Found implements Edit.
func (u Update) Found(read change.Snapshot, _ change.User) Finished {
	description := strings.TrimSpace(read.Description)
	return doneIf(cmp.Or(u.Title, read.Title) == read.Title && cmp.Or(strings.TrimSpace(u.Description), description) == description)
}

// Ready ends a draft.
type Ready struct{ Subject }

// Found implements Edit.
func (Ready) Found(read change.Snapshot, _ change.User) Finished { return doneIf(!read.Draft) }

// Answer replies to a comment.
type Answer struct {
	Subject
	// Comment says where the answer goes. Its body is left out.
	Comment change.Comment `json:"comment"`
	Text    string         `json:"text" log:"text"`
	Outcome Resolution     `json:"outcome,omitempty"`
}

// Resolution is what the agent says has become of a comment.
type Resolution string

// The resolutions. Unstated is that of an answer which gave none.
const (
	Fixed    Resolution = "fixed"
	Declined Resolution = "declined"
	Noted    Resolution = "noted"
	Wait     Resolution = "wait"
	Unstated Resolution = "unstated"
)

// Body returns the answer as it is posted. Its last line, which forges do not
// display, names the comment.
func (a Answer) Body() string { return a.Text + "\n\n" + Marker(a.Comment.ID) }

// Found implements Edit.
func (a Answer) Found(read change.Snapshot, self change.User) Finished {
	marker := Marker(a.Comment.ID)
	return doneIf(slices.ContainsFunc(read.Comments, func(c change.Comment) bool { return MarkerIn(c, self) == marker }))
}

// Merge merges a request, or puts it in a merge queue, if Head still is its head.
type Merge struct {
	Subject
	Head   string             `json:"head" log:"name"`
	Method change.MergeMethod `json:"method"`
	// Approver has approved Head, and Ordered says that the user has decided on the merge.
	Approver string `json:"approver,omitempty" log:"name"`
	Ordered  bool   `json:"ordered,omitempty"`
	// Unattended says that docket serve makes it, with no session open.
	Unattended bool `json:"unattended,omitempty"`
	// Why says what opened the gate, or what the user overruled.
	Why string `json:"why" log:"text"`
}

// Found implements Edit.
func (Merge) Found(read change.Snapshot, _ change.User) Finished {
	if read.State == change.Merged {
		return Finished{Outcome: Done, Commit: read.MergeCommit}
	}
	found := doneIf(read.State == change.Open && read.Queued)
	found.Queued = found.Outcome == Done
	return found
}

// Dequeue takes a request out of the merge queue.
type Dequeue struct {
	Subject
	// Why says what shut the gate.
	Why string `json:"why" log:"text"`
}

// Found implements Edit.
func (Dequeue) Found(read change.Snapshot, _ change.User) Finished {
	return doneIf(read.State == change.Open && !read.Queued)
}

func doneIf(tookEffect bool) Finished {
	if tookEffect {
		return Finished{Outcome: Done}
	}
	return Finished{Outcome: Failed}
}

// Edit returns the step if it edits an open request, and otherwise nil.
func (s Step) Edit() Edit {
	switch s.Kind() {
	case KindUpdate:
		return s.Update
	case KindReady:
		return s.Ready
	case KindAnswer:
		return s.Answer
	case KindMerge:
		return s.Merge
	case KindDequeue:
		return s.Dequeue
	case KindAskReview:
		return s.AskReview
	case KindLabel:
		return s.Label
	case KindRetarget:
		return s.Retarget
	case KindResolve:
		return s.Resolve
	case KindRerun:
		return s.Rerun
	default:
		return nil
	}
}

// Text returns the words that an edit puts on the forge. They are untrusted.
func (s Step) Text() string {
	switch {
	case s.Update != nil:
		return strings.TrimSpace(s.Update.Title + "\n" + s.Update.Description)
	case s.Answer != nil:
		return s.Answer.Text
	}
	return ""
}
