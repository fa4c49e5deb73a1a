package change

import (
	"slices"
	"time"
)

// Snapshot is everything that bears on merging a request, read afresh.
type Snapshot struct {
	Request
	Description  string       `json:"description,omitempty"`
	Mergeability Mergeability `json:"mergeability"`
	// Blocker says why the request is not Mergeable.
	Blocker string `json:"blocker,omitempty"`
	// Queued says that the request is waiting in a merge queue.
	Queued bool `json:"queued,omitempty"`
	// Reviews and Comments come oldest first.
	Reviews  []Review  `json:"reviews,omitempty"`
	Comments []Comment `json:"points,omitempty"`
	// Checks are those of Head. Just after a push there may be none yet.
	Checks []Check `json:"checks,omitempty"`
	// RequiredChecks are the names that the target branch demands. One that is
	// not among Checks has not reported.
	RequiredChecks []string `json:"requiredChecks,omitempty"`
	// HiddenChecks says which checks the token cannot read. If the forge shows
	// that one of them has not passed, Checks has a pending one for it.
	HiddenChecks string `json:"hiddenChecks,omitempty"`
	// NeedsApproval says that the forge will not merge without another approval,
	// whatever Mergeability says.
	NeedsApproval bool     `json:"needsApproval,omitempty"`
	Labels        []string `json:"labels,omitempty"`
	// MustResolve says that the forge will not merge while a thread is unresolved.
	MustResolve bool `json:"mustResolve,omitempty"`
	// Awaited are the reviews that were asked for and have not come.
	Awaited []ReviewRequest `json:"awaited,omitempty"`
}

// Mergeability is the forge's own view of whether it would merge.
type Mergeability string

// Forges differ in what they enforce, so Mergeable says nothing about reviews or checks.
const (
	Mergeable Mergeability = "mergeable"
	// Undecided means that the forge is still working it out: ask again.
	Undecided   Mergeability = "undecided"
	Conflicting Mergeability = "conflicting"
	// Behind means that the source branch must first take in the target.
	Behind  Mergeability = "behind"
	Blocked Mergeability = "blocked"
)

// Verdict is a reviewer's opinion.
type Verdict string

// A review that only comments has no verdict, and appears among the comments.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes-requested"
	// Dismissed is a verdict that was withdrawn or set aside.
	Dismissed Verdict = "dismissed"
)

// Review is a verdict that someone gave. Its text, if any, is a Comment.
type Review struct {
	// ID stays the same when the review is dismissed.
	ID      string  `json:"id" log:"name"`
	Author  User    `json:"author"`
	Verdict Verdict `json:"verdict"`
	// Commit is the head it was given on, or empty if the forge cannot say.
	Commit string    `json:"commit,omitempty" log:"name"`
	Time   time.Time `json:"time,omitzero"`
}

// Standing returns each reviewer's last verdict, unless that was dismissed.
func Standing(reviews []Review) []Review {
	var standing []Review
	seen := map[User]bool{}
	for _, r := range slices.Backward(reviews) {
		if !seen[r.Author] && r.Verdict != Dismissed {
			standing = append(standing, r)
		}
		seen[r.Author] = true
	}
	slices.Reverse(standing)
	return standing
}

// Comment is something that someone wrote on a request: the text of a review, a
// comment on a line, or a comment on the whole. Answers are comments too.
type Comment struct {
	// ID is unique within the request and stable.
	ID string `json:"id" log:"name"`
	// Thread is shared by the comments of one thread, and empty outside threads.
	Thread string `json:"thread,omitempty" log:"name"`
	// Review is the ID of the review that the comment is part of, if it is known.
	Review string `json:"review,omitempty" log:"name"`
	Author User   `json:"author"`
	Body   string `json:"body" log:"text"`
	Path   string `json:"path,omitempty" log:"name"`
	// Line counts in the new version of Path, or if negative in the old one.
	Line     int    `json:"line,omitempty"`
	URL      string `json:"url,omitempty" log:"text"`
	Resolved bool   `json:"resolved,omitempty"`
	// ResolvedBy is zero if the forge does not say.
	ResolvedBy User      `json:"resolvedBy,omitzero"`
	Time       time.Time `json:"time"`
}

// CheckState is how far a check has come.
type CheckState string

// A skipped or neutral check has Passed; a cancelled one has Failed.
const (
	Pending CheckState = "pending"
	Passed  CheckState = "passed"
	Failed  CheckState = "failed"
)

// Check is the latest result of one check run, commit status or pipeline job.
type Check struct {
	Name    string     `json:"name" log:"name"`
	State   CheckState `json:"state"`
	URL     string     `json:"url,omitempty" log:"text"`
	Summary string     `json:"summary,omitempty" log:"text"`
	// Manual says that a Pending check goes on only once someone approves or starts it.
	Manual bool `json:"manual,omitempty"`
	// Provisional says that the check stands for jobs that have not shown up or
	// cannot be read. Once they do, nothing reports under its name.
	Provisional bool `json:"provisional,omitempty"`
	// Job is the forge's id for this result, if it has more to say about it. Running
	// the job again gives it another.
	Job string `json:"job,omitempty" log:"name"`
	// Run is shared by the jobs that are run again together, and empty if the forge does not run this one.
	Run string `json:"run,omitempty" log:"name"`
}

// Same reports whether two reads show one and the same result.
func (c Check) Same(other Check) bool {
	return c.Name == other.Name && c.State == other.State && c.Job == other.Job && c.Run == other.Run
}

// Failure is what a forge says about a failed job, apart from its log.
type Failure struct {
	// Steps names those that failed.
	Steps       []string
	Annotations []Annotation
}

// Annotation is a finding of a job, mostly about a line.
type Annotation struct {
	Path           string
	Line           int
	Level, Message string
}
