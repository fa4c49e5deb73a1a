package step

import (
	"slices"

	"docket/domain"
)

// Divergence is how a branch differs from its copy on a remote.
type Divergence struct {
	// Leaving are the commits that only the remote's has, and Arriving those that only the branch has.
	Leaving, Arriving []Recorded
	// Unseen holds those of Leaving that have never been on the branch here.
	Unseen map[string]bool
	// User is the user's address.
	User string
}

// Replaces returns what a push of the branch would take off the remote, newest
// first. It refuses if that loses work which is not the user's to drop: a commit
// that was pushed from elsewhere, or someone else's that has no successor.
func (d Divergence) Replaces() (replaced []Original, err error) {
	successors := slices.DeleteFunc(slices.Clone(d.Arriving), func(c Recorded) bool { return c.Duplicate })
	for _, c := range slices.Backward(d.Leaving) {
		o := c.Original(d.User)
		i := successorOf(c, successors)
		switch {
		case c.Duplicate:
		case d.Unseen[c.ID]:
			return nil, domain.Refuse("not-fast-forward", "The remote's branch has commit %s by %s, which has never been on yours, so a push would drop it. Bring it in first, with git pull --rebase or git cherry-pick.",
				c, domain.OneLine(c.Name))
		case i >= 0:
			successors = slices.Delete(successors, i, i+1)
		case !c.IsBy(d.User):
			return nil, domain.Refuse("drops-others-commit", "A push would drop commit %s, which is by %s. Keep it on the branch, or undo its change with git revert.", c, domain.OneLine(c.Name))
		}
		replaced = append(replaced, o)
	}
	return replaced, nil
}

// successorOf goes by the author and their date, which every rewrite keeps.
func successorOf(c Recorded, others []Recorded) int {
	return slices.IndexFunc(others, func(other Recorded) bool { return other.IsBy(c.Email) && other.Date == c.Date })
}

// Overwrites returns the ids of the commits that the push replaces.
func (p Push) Overwrites() (ids []string) {
	for _, o := range p.Replaces {
		ids = append(ids, o.ID)
	}
	return ids
}
