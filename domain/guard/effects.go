package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
)

// Pushed is what a command did to one ref of a remote.
type Pushed struct {
	// Ref is the remote and the branch or tag, such as "origin/main".
	Ref string `json:"ref" log:"name"`
	// Old is empty for a new ref, and New for a deleted one.
	Old string `json:"old,omitempty" log:"name"`
	New string `json:"new,omitempty" log:"name"`
	// Commits are the newest that the ref gained, and Overwrote those that it lost.
	Commits   []string `json:"commits,omitempty" log:"name"`
	Overwrote []string `json:"overwrote,omitempty" log:"name"`
}

func (p Pushed) String() string {
	switch lost := p.Overwrote; {
	case p.New == "":
		return strings.TrimSuffix(fmt.Sprintf("deleted %s at %s", p.Ref, domain.ShortID(p.Old)), " at ")
	case len(lost) > 0:
		return fmt.Sprintf("force-pushed %s to %s, overwriting %s", domain.ShortID(p.New), p.Ref, domain.SomeIDs(lost))
	}
	return fmt.Sprintf("pushed %s to %s", domain.ShortID(p.New), p.Ref)
}

// Merged is a request that a command merged or, if it is still open, set to merge.
type Merged struct {
	Request change.Request `json:"request"`
	// Commits are the newest of the request's, if the clone has them.
	Commits []string `json:"commits,omitempty" log:"name"`
	// Reviews holds each reviewer's last verdict.
	Reviews []change.Review `json:"reviews,omitempty"`
}

func (m Merged) String() string {
	if m.Request.State != change.Merged {
		return fmt.Sprintf("set %s to merge", m.Request.Ref)
	}
	return strings.TrimSuffix(fmt.Sprintf("merged %s as %s", m.Request.Ref, domain.ShortID(m.Request.MergeCommit)), " as ")
}

// Effects says what the command did to commits, remotes and requests, or is "".
func (e Finished) Effects() string {
	var parts []string
	if len(e.Commits) > 0 {
		parts = append(parts, fmt.Sprintf("made %s: %s", domain.Count(len(e.Commits), "commit"), domain.SomeIDs(e.Commits)))
	}
	for _, push := range e.Pushed {
		parts = append(parts, push.String())
	}
	for _, merge := range e.Merged {
		parts = append(parts, merge.String())
	}
	return strings.Join(parts, "; ")
}

// Touched lists the commits that the command made, replaced, pushed, overwrote or merged.
func (e Finished) Touched() []string {
	ids := slices.Clone(e.Commits)
	for _, p := range e.Prints {
		ids = append(ids, p.Replaces...)
	}
	for _, push := range e.Pushed {
		ids = slices.Concat(ids, []string{cmp.Or(push.New, push.Old)}, push.Commits, push.Overwrote)
	}
	for _, merge := range e.Merged {
		ids = append(ids, merge.touched()...)
	}
	return ids
}

func (m Merged) touched() []string {
	return append([]string{m.Request.Head, m.Request.MergeCommit}, m.Commits...)
}

// RequestOf returns the request that the command merged with or as a commit, or nil.
func (e Finished) RequestOf(commit string) *change.Request {
	for _, merge := range e.Merged {
		if slices.Contains(merge.touched(), commit) {
			return &merge.Request
		}
	}
	return nil
}
