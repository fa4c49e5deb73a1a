package prflow

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain/change"
	"docket/domain/step"
)

// State is a flow, or what a session knows apart from its flows.
type State struct {
	// Switch is the user's last word in this session, if they gave one.
	Switch   *Switched `json:"switch,omitempty"`
	Declined *Declined `json:"declined,omitempty"`
	// Reported counts the stream's reports, and Reports holds
	// those that are not in the outbox yet.
	Reported int        `json:"reported,omitempty"`
	Reports  []Reported `json:"reports,omitempty"`
	Flow
}

// Flow is the way of one change, from its grant to its end.
type Flow struct {
	Grant    *Granted `json:"grant,omitempty"`
	Settings Settings `json:"settings,omitzero"`
	Ended    *Ended   `json:"ended,omitempty"`
	// Expires is when the grant runs out, once there has been a window.
	Expires time.Time `json:"expires,omitzero"`
	// Session is the one that holds the flow, or empty for the one whose stream it is in.
	Session string `json:"session,omitempty"`
	// Earlier lists the sessions that held it before, whose agents' work is its own too.
	Earlier []string `json:"earlier,omitempty"`
	// Held is the user's hold. Without a grant, it is for the session's next flow.
	Held *Held `json:"held,omitempty"`
	// Owner is the login of the request's author, if that is somebody else.
	Owner string `json:"owner,omitempty"`

	// Sequence is the latest plan.
	Sequence step.Sequence `json:"sequence,omitzero"`
	// Commits are those that Docket has made.
	Commits []string `json:"commits,omitempty"`
	// Proposed is the title under which Docket last tried to open the request.
	Proposed string `json:"proposed,omitempty"`
	// Request is as it was when it was opened or adopted.
	Request *change.Request `json:"request,omitempty"`
	Seen    Observed        `json:"seen,omitzero"`
	Work    Worked          `json:"work,omitzero"`
	Head    Head            `json:"head,omitzero"`
	// Left holds the files that the agent has left out of the change, as in the event.
	Left map[string]string `json:"left,omitempty"`
	// Window is nil until the change is ready.
	Window *WindowStarted `json:"window,omitempty"`

	// Reviews holds each reviewer's standing verdict.
	Reviews  []Reviewed `json:"reviews,omitempty"`
	Comments []Comment  `json:"points,omitempty"`
	// FailedChecks names those that have failed on any head, which each later one must pass.
	FailedChecks []string `json:"failedChecks,omitempty"`

	// Rounds counts the pushes that followed feedback, and Wakes the reports
	// that gave the agent work, the last of them at Woken.
	Rounds int       `json:"rounds,omitempty"`
	Wakes  int       `json:"wakes,omitempty"`
	Woken  time.Time `json:"woken,omitzero"`
	// Foreign says that somebody else has pushed.
	Foreign bool `json:"foreign,omitempty"`
	// Restacks holds the merges beneath it that its head has yet to take in. Former names their
	// branches until the request has been seen with its new target, and Retargets holds the attempts to give it that.
	Restacks  []Restacked     `json:"restacks,omitempty"`
	Former    []string        `json:"former,omitempty"`
	Retargets []step.Finished `json:"retargets,omitempty"`
	// Chores counts the tries of each chore. One that is done has used them all.
	Chores map[string]int `json:"chores,omitempty"`
	// Asked names those whom Docket has asked for a review, until they give a verdict.
	Asked  []string  `json:"asked,omitempty"`
	Update *CaughtUp `json:"update,omitempty"`
	// Tidied says that the clean-up is over.
	Tidied bool `json:"tidied,omitempty"`
	// HandedOver is set while the next move is the user's.
	HandedOver *HandedOver `json:"handedOver,omitempty"`
}

// Head is the request's newest commit and what has happened to it.
type Head struct {
	ID string `json:"id"`
	// Since is when checks last had cause to start.
	Since time.Time `json:"since"`
	// Same lists the commits from which it differs only by clean merges of the target, or clean rebases onto it.
	Same  []string `json:"same,omitempty"`
	Known *Known   `json:"known,omitempty"`
	// Retargeted says that the request has had another target with this head.
	Retargeted bool `json:"retargeted,omitempty"`
	// Wanted holds the runs that are to be started again, and Retried the failures that have been.
	Wanted  []string       `json:"wanted,omitempty"`
	Retried []change.Check `json:"retried,omitempty"`
	// Failed names the checks whose failure has been reported.
	Failed []string `json:"failed,omitempty"`
	// Criticised says that the agent was given work, so its next push is a fix.
	Criticised bool `json:"criticised,omitempty"`
	Conflicted bool `json:"conflicted,omitempty"`
	// Absorbing is the commit that the agent was told to merge in the target's place, if any.
	Absorbing string `json:"absorbing,omitempty"`
	// Merges holds the results of the attempts to merge it, since the last
	// change that could make a difference.
	Merges []step.Finished `json:"merges,omitempty"`
	// Overruled holds the reasons despite which the user has ordered its merge.
	Overruled []Reason `json:"overruled,omitempty"`
	// Dequeues counts the failed attempts to take it out of the merge queue.
	Dequeues int `json:"dequeues,omitempty"`
}

func (h Head) lastMerge() (last step.Finished) {
	if len(h.Merges) > 0 {
		last = h.Merges[len(h.Merges)-1]
	}
	return last
}

// retry lets a merge that has failed be tried again.
func (h *Head) retry() {
	if !h.lastMerge().Queued {
		h.Merges = nil
	}
}

// Comment is a comment, and whether it awaits the agent's answer.
type Comment struct {
	Commented
	Open bool `json:"open,omitempty"`
	// By is what settled it, as in CommentSettled.
	By string `json:"by,omitempty"`
	// Head is the request's when the comment was found, and Outcome that of its answer.
	Head    string          `json:"head,omitempty"`
	Outcome step.Resolution `json:"outcome,omitempty"`
	// Lifted says that its author no longer stands by it, so that it holds nothing.
	Lifted bool `json:"lifted,omitempty"`
}

// Live reports whether there is a grant that has not ended.
func (f Flow) Live() bool { return f.Grant != nil && f.Ended == nil }

// Expired reports whether the grant has run out, even if that is not yet recorded.
func (f Flow) Expired(now time.Time) bool { return !f.Expires.IsZero() && !now.Before(f.Expires) }

// OpenComments returns the comments that await an answer, oldest first.
func (f Flow) OpenComments() []Comment {
	return slices.DeleteFunc(slices.Clone(f.Comments), func(p Comment) bool { return !p.Open })
}

// Comment returns the comment with that id.
func (f Flow) Comment(id string) (Comment, bool) {
	if i := slices.IndexFunc(f.Comments, func(p Comment) bool { return p.ID == id }); i >= 0 {
		return f.Comments[i], true
	}
	return Comment{}, false
}

// GoesBy reports whether people would call the flow so: by its branch, or its request's link or number.
func (f Flow) GoesBy(name string) bool {
	name = strings.TrimSpace(name)
	if name == f.Grant.Branch || f.Request == nil {
		return name == f.Grant.Branch
	}
	linked, _ := change.ParseLink(name)
	return name == f.Request.Ref.URL() || linked.Key() == f.Request.Ref.Key() || strings.TrimLeft(name, "#!") == strconv.Itoa(f.Request.Ref.Number)
}
