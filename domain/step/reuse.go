package step

import (
	"slices"

	"docket/domain"
	"docket/domain/change"
)

// Reusable picks, from a branch's requests with the newest first, the open one
// for target, or nil if a new one is needed.
//
// It refuses if the branch's work has merged. A branch that has since taken in
// its own merge commit, which contains reports, has started afresh.
func Reusable(requests []change.Request, target string, contains func(commit string) bool) (*change.Request, error) {
	for _, r := range requests {
		if r.State == change.Open && r.TargetBranch == target {
			return &r, nil
		}
	}
	for _, r := range requests {
		if r.State != change.Merged || r.TargetBranch != target {
			continue
		}
		if r.MergeCommit != "" && r.MergeCommit != r.Head && contains(r.MergeCommit) {
			break
		}
		return nil, domain.Refuse("already-merged", "This branch's %s has already merged, so nothing was pushed: %s. Put further work on a new branch from %s.",
			r.Ref.Kind.Noun(), domain.OneLine(r.URL), domain.OneLine(target))
	}
	return nil, nil
}

// Opened picks, from a branch's open and merged requests, the one that the
// sequence opened, or nil. One that has merged counts only with the commit that
// was pushed, because a branch's name may have served before.
func (s Sequence) Opened(requests []change.Request) *change.Request {
	for _, r := range requests {
		if r.State == change.Open || slices.ContainsFunc(s.Steps, func(s Step) bool { return s.Push != nil && s.Push.Commit == r.Head }) {
			return &r
		}
	}
	return nil
}
