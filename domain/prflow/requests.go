package prflow

import (
	"fmt"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
)

// Requests keeps a stream for each request that Docket has made and that no flow
// follows, such as Herald's, by its key. It only notes how they stand.
var Requests = domain.Machine[Read, Note]{
	Kind:   "request",
	Events: domain.NewCatalog(Read{}),
	Decide: func(last Read, c Note) ([]domain.Event, error) { return c.decide(last), nil },
	Apply:  func(_ Read, event domain.Event) Read { return event.(Read) },
}

// Reopening is how long a closed request is still looked at.
const Reopening = 30 * 24 * time.Hour

// Read is how a request stands, written when that has changed.
type Read struct {
	Request change.Request `json:"request"`
	// Reasons are what stands in the way of an open one.
	Reasons []Reason `json:"reasons,omitempty"`
	// Reviews holds each reviewer's last verdict.
	Reviews []change.Review `json:"reviews,omitempty"`
	// Last says that it is read no more: it has merged, or has long been closed.
	Last bool `json:"last,omitempty"`
}

// Type implements domain.Event.
func (Read) Type() string { return "request.read" }

func (e Read) String() string {
	return fmt.Sprintf("%s is %s%s", e.Request.Ref.URL(), e.Request.State, either(len(e.Reasons) > 0, ": "+list(e.Reasons, "; ", Reason.String), ""))
}

// Note reports a read of the request.
type Note struct {
	Snapshot change.Snapshot
	// Overtaken says that the log has had other news of the request since the last Read.
	Overtaken bool
	// Since is when the log last had any.
	Since, Now time.Time
}

func (c Note) decide(last Read) []domain.Event {
	read := Read{Request: c.Snapshot.Request, Reviews: change.Standing(c.Snapshot.Reviews)}
	switch read.Request.State {
	case change.Open:
		read.Reasons = obstacles(c.Snapshot, c.Now)
	case change.Closed:
		read.Last = last.Request.State == change.Closed && !c.Overtaken && c.Now.Sub(c.Since) > Reopening
	case change.Merged:
		read.Last = true
	}
	// The log may have redacted the texts.
	same := read.Request.State == last.Request.State && read.Request.Head == last.Request.Head && read.Last == last.Last &&
		slices.EqualFunc(read.Reasons, last.Reasons, Reason.same) &&
		slices.EqualFunc(read.Reviews, last.Reviews, func(a, b change.Review) bool { return a.ID == b.ID })
	if same && !c.Overtaken {
		return nil
	}
	return []domain.Event{read}
}

// obstacles are those of the gate's reasons that need no grant and no history.
func obstacles(s change.Snapshot, now time.Time) []Reason {
	f := Flow{Grant: &Granted{Target: s.TargetBranch}, Settings: Settings{WaitForChecks: true}}
	f.Seen = f.observed(Observe{Snapshot: s})
	for _, review := range change.Standing(s.Reviews) {
		f.Reviews = append(f.Reviews, Reviewed{Review: review})
	}
	var r reasons
	r.add(s.Draft, "draft", Person, "it is a draft")
	if last := len(s.Comments) - 1; last >= 0 {
		p := Comment{Commented: Commented{Comment: s.Comments[last]}}
		approves := slices.ContainsFunc(f.Reviews, func(r Reviewed) bool {
			return r.Verdict == change.Approved && r.Author == p.Author && (r.ID == p.Review || !r.Time.Before(p.Time))
		})
		r.addFor(p.ID, p.Author != s.Author && !p.Resolved && !approves, "unanswered", Person, "%s's comment%s has no answer%s", p.Author.Login, p.place(" on "), p.link())
	}
	all := slices.Concat(r, f.reviewReasons(now), f.checkReasons(now), f.forgeReasons())
	return slices.DeleteFunc(all, func(r Reason) bool { return r.Code == "undecided" })
}

// AwaitsAuthor reports whether the next move on an open request is its author's.
func (e Read) AwaitsAuthor() bool {
	own := func(r Reason) bool {
		return r.WaitsFor != Forge && r.Code != "review-awaited" && r.Code != "forge-approval"
	}
	return len(e.Reasons) == 0 || slices.ContainsFunc(e.Reasons, own)
}

// Restless reports whether a reason can go with no sign on the request, as with the resolution of a thread.
func (e Read) Restless() bool {
	return slices.ContainsFunc(e.Reasons, func(r Reason) bool { return r.Code == "unanswered" || r.Code == "queued" })
}
