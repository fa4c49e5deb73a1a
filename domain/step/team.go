package step

import (
	"slices"
	"strings"

	"docket/domain/change"
)

// AskReview asks logins, and teams given as "organization/team", for a review.
type AskReview struct {
	Subject
	Reviewers []string `json:"reviewers" log:"name"`
}

// Found implements Edit. One who has reviewed the head may have been quick.
func (a AskReview) Found(read change.Snapshot, _ change.User) Finished {
	return doneIf(!slices.ContainsFunc(a.Reviewers, func(name string) bool {
		reviewed := func(r change.Review) bool { return strings.EqualFold(r.Author.Login, name) && r.Commit == read.Head }
		return !slices.ContainsFunc(read.Awaited, func(r change.ReviewRequest) bool { return r.Asks(name) }) && !slices.ContainsFunc(read.Reviews, reviewed)
	}))
}

// Label adds labels.
type Label struct {
	Subject
	Labels []string `json:"labels" log:"name"`
}

// Found implements Edit.
func (l Label) Found(read change.Snapshot, _ change.User) Finished {
	return doneIf(!slices.ContainsFunc(l.Labels, func(wanted string) bool {
		return !slices.ContainsFunc(read.Labels, func(label string) bool { return strings.EqualFold(label, wanted) })
	}))
}

// Retarget changes the branch that a request is to be merged into.
type Retarget struct {
	Subject
	Target string `json:"target" log:"name"`
}

// Found implements Edit.
func (r Retarget) Found(read change.Snapshot, _ change.User) Finished {
	return doneIf(read.TargetBranch == r.Target)
}

// Resolve marks a thread resolved.
type Resolve struct {
	Subject
	// Comment is in that thread. Its body is left out.
	Comment change.Comment `json:"comment"`
}

// Found implements Edit.
func (r Resolve) Found(read change.Snapshot, _ change.User) Finished {
	return doneIf(slices.ContainsFunc(read.Comments, func(c change.Comment) bool { return c.Thread == r.Comment.Thread && c.Resolved }))
}

// Rerun starts the failed jobs of one run again.
type Rerun struct {
	Subject
	Head string `json:"head" log:"name"`
	// Checks are those jobs as they failed. There is at least one.
	Checks []change.Check `json:"checks"`
}

// Names returns those of the checks.
func (r Rerun) Names() (names []string) {
	for _, check := range r.Checks {
		names = append(names, check.Name)
	}
	return names
}

// Found implements Edit. It has taken effect if a failure is no longer there.
func (r Rerun) Found(read change.Snapshot, _ change.User) Finished {
	if read.Head != r.Head {
		return Finished{Outcome: Unknown, Detail: "The head has moved since."}
	}
	return doneIf(slices.ContainsFunc(r.Checks, func(failed change.Check) bool { return !slices.ContainsFunc(read.Checks, failed.Same) }))
}
