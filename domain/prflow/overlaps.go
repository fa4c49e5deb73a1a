package prflow

import (
	"slices"

	"docket/domain/change"
)

// Stack is how the request stands among the repository's other requests.
type Stack struct {
	// Beneath lists those whose commits it holds and that have not merged.
	Beneath []Beneath `json:"beneath,omitempty"`
	// Landed is the request by which its target has itself merged, if any.
	Landed *Landed `json:"landed,omitempty"`
	// Lower is the state of the request that it was granted to stand on, if it cannot follow that:
	// it was closed, or has merged into a branch that the grant does not name.
	Lower change.State `json:"lower,omitempty"`
	// Base is the latest head of that request which it has taken in, if later than the grant's Start.
	// Dropped says that it still holds that commit, and that request no longer has all its work.
	// Rebased says that it has, as copies.
	Base    string `json:"base,omitempty" log:"name"`
	Dropped bool   `json:"dropped,omitempty"`
	Rebased bool   `json:"rebased,omitempty"`
}

// Beneath is another request, with the oldest and the newest of its commits that the flow's holds.
type Beneath struct {
	Request change.Ref `json:"request"`
	Commit  string     `json:"commit" log:"name"`
	Newest  string     `json:"newest,omitempty" log:"name"`
	Closed  bool       `json:"closed,omitempty"`
	// Dropped says that it has merged without some of them.
	Dropped bool `json:"dropped,omitempty"`
}

// Landed is a request that has merged, and the branch that it went into.
type Landed struct {
	Request change.Ref `json:"request"`
	Into    string     `json:"into" log:"name"`
}

// Under picks, from the requests that share some of the flow's commits, those
// that the commits belong to. One that was built on the flow's is not among them.
func (f Flow) Under(overlaps []change.Overlap, commits []string) (under []Beneath) {
	own := f.Request.Ref.Number
	for _, other := range overlaps {
		whole := slices.Contains(commits[:max(len(commits)-1, 0)], other.Head)
		if other.Ref.Number != own && other.TargetBranch != f.Grant.Branch && len(other.Commits) > 0 && (other.Ref.Number < own || whole) {
			under = append(under, Beneath{Request: other.Ref, Commit: other.Commits[0], Newest: other.Commits[len(other.Commits)-1]})
		}
	}
	// The forge names open ones only, and closing one does not accept its commits.
	for _, known := range f.Work.Beneath {
		if slices.Contains(commits, known.Commit) && !slices.ContainsFunc(under, func(b Beneath) bool { return b.Request.Number == known.Request.Number }) {
			known.Newest = either(slices.Contains(commits, known.Newest), known.Newest, known.Commit)
			under = append(under, known)
		}
	}
	return under
}

func (f Flow) stackReasons() reasons {
	r := f.lowerReasons()
	r.add(f.Work.Dropped, "lower-rewritten", Person, "the request beneath it was rewritten, and it may still hold what was dropped there, so check its diff and merge it yourself")
	for _, b := range f.Work.Beneath {
		code, fate := "stacked", "has to merge first"
		if b.Closed {
			code, fate = "stacked-on-closed", "was closed without merging"
		} else if b.Dropped {
			code, fate = "stacked-on-dropped", "was rewritten and has merged without them"
		}
		r.addFor(b.Request.Key(), true, code, Person, "it holds commits of %s, which %s", b.Request.URL(), fate)
	}
	if landed := f.Work.Landed; landed != nil {
		r.add(true, "target-merged", Person, "its target %s has itself merged (%s), so change the target to %s", f.Seen.Target, landed.Request.URL(), landed.Into)
	}
	return r
}
