package gitlab

import (
	"slices"
	"time"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
)

// approvals are those that stand. The library's type lacks their time.
type approvals struct {
	Left int        `json:"approvals_left"`
	By   []approval `json:"approved_by"`
}

type approval struct {
	User api.BasicUser
	// At is zero on older servers.
	At time.Time `json:"approved_at"`
}

// correct sets the noted verdicts against the approvals that stand. A background
// job writes an approval's note, which may thus be missing, or dated after a push.
func (a approvals) correct(reviews []change.Review) []change.Review {
	dismiss(reviews, change.Approved, func(r change.Review) bool {
		return !slices.ContainsFunc(a.By, func(given approval) bool { return given.User.ID == r.Author.ID })
	})
	for _, given := range a.By {
		if !given.At.IsZero() {
			reviews = given.date(reviews)
		}
	}
	slices.SortStableFunc(reviews, func(a, b change.Review) int { return a.Time.Compare(b.Time) })
	for _, given := range a.By {
		reviews = ensure(reviews, &given.User, change.Approved)
	}
	return reviews
}

// date gives the approval's true time to its note, or adds it if it has none yet.
func (a approval) date(reviews []change.Review) []change.Review {
	found := false
	for i, r := range reviews {
		if r.Author.ID == a.User.ID && r.Verdict == change.Approved && !r.Time.Before(a.At) {
			reviews[i].Time, found = a.At, true
		}
	}
	if found {
		return reviews
	}
	review := unnoted(&a.User, change.Approved)
	review.Time = a.At
	return append(reviews, review)
}
