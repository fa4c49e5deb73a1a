package step

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
)

// The hooks that git runs around a rewrite.
const (
	PreRebase    = "pre-rebase"
	PostCheckout = "post-checkout"
	PostRewrite  = "post-rewrite"
)

// Rewrite binds the replacement of a branch's newest commits. The branch moves
// once, when all the new ones exist.
type Rewrite struct {
	Branch string `json:"branch" log:"name"`
	// Head is the branch's commit before, and Base the one that After stands on.
	// Base is empty if After begins with the repository's first commit.
	Head string `json:"head" log:"name"`
	Base string `json:"base,omitempty" log:"name"`
	// Onto names the branch whose tip Base is, if the branch moves onto it, and
	// Gained counts the commits that it gains from there.
	Onto   string `json:"onto,omitempty" log:"name"`
	Gained int    `json:"gained,omitempty"`
	// Targets are the refs and commits whose history must not be rewritten.
	Targets []string `json:"targets,omitempty" log:"name"`
	// Before and After list the oldest commit first.
	Before []Original    `json:"before"`
	After  []Replacement `json:"after,omitempty"`
	// Changes are the uncommitted changes that it takes, as a chain on Head.
	Changes []Commit `json:"changes,omitempty"`
	// Files lists the first of the FileCount checked-out files that change. With Changes none does.
	Files     []File `json:"files,omitempty"`
	FileCount int    `json:"fileCount,omitempty"`
	// AlsoOn names the other branches, here or on a remote, that keep commits of Before.
	AlsoOn []string `json:"alsoOn,omitempty" log:"name"`
	// These are as in Commit.
	Sign      bool     `json:"sign,omitempty"`
	ForceUTF8 bool     `json:"forceUTF8,omitempty"`
	Hooks     []string `json:"hooks,omitempty" log:"name"`
}

// Original is a commit that leaves its branch.
type Original struct {
	Summary
	// Author is its author's name, unless that is the user.
	Author string `json:"author,omitempty" log:"text"`
	// Dropped says why no commit takes its place, if none does.
	Dropped Drop `json:"dropped,omitempty"`
	// Files are the changes that are lost with it.
	Files []File `json:"files,omitempty"`
}

// Drop is why a commit is dropped. Its values are a stored format.
type Drop string

// The reasons.
const (
	DropAsked Drop = "asked"
	// DropEmpty is for one that would change nothing in its new place.
	DropEmpty Drop = "empty"
	// DropUpstream is for one whose change the target has already.
	DropUpstream Drop = "upstream"
	// DropMerge is for a merge, which a move onto the target leaves out.
	DropMerge Drop = "merge"
)

// Replacement binds one commit of the rewritten branch.
type Replacement struct {
	// From lists the commits that it replaces. The first gives it its author, and
	// its message unless Message is set. A commit that is new has none.
	From []string `json:"from,omitempty" log:"name"`
	// Takes holds the Number of each of the rewrite's Changes that goes into it.
	Takes []int `json:"takes,omitempty"`
	// Merges are its parents after the first.
	Merges  []string `json:"merges,omitempty" log:"name"`
	Tree    string   `json:"tree" log:"name"`
	Subject string   `json:"subject" log:"text"`
	Message string   `json:"message,omitempty" log:"text"`
	// FromHooks says that the message hooks have passed Message already.
	FromHooks bool `json:"fromHooks,omitempty"`
}

// Rewritten pairs a commit with the one that took its place. Commits that were
// squashed share their New, and a commit that replaces none has no Old.
type Rewritten struct {
	Old string `json:"old,omitempty" log:"name"`
	New string `json:"new" log:"name"`
}

// Pairs says what replaced what, given the ids that After's commits got.
func (w Rewrite) Pairs(ids []string) (pairs []Rewritten) {
	for i, id := range ids {
		for _, old := range w.After[i].From {
			pairs = append(pairs, Rewritten{Old: old, New: id})
		}
		if len(w.After[i].From) == 0 {
			pairs = append(pairs, Rewritten{New: id})
		}
	}
	return pairs
}

// Dropped returns the commits that nothing replaces.
func (w Rewrite) Dropped() []Original {
	return slices.DeleteFunc(slices.Clone(w.Before), func(o Original) bool { return o.Dropped == "" })
}

// Amends reports whether it only changes the last commit, as git commit --amend does.
func (w Rewrite) Amends() bool {
	return w.Onto == "" && len(w.Before) == 1 && w.Before[0].Dropped == ""
}

func (w Rewrite) String() string {
	if w.Amends() && len(w.After) == 1 {
		return "amend: " + w.After[0].Subject
	}
	parts := []string{fmt.Sprintf("rewrite %s of %s", domain.Count(len(w.Before), "commit"), w.Branch)}
	if w.Onto != "" {
		parts = append(parts, "onto "+w.Onto)
	}
	if dropped := len(w.Dropped()); dropped > 0 {
		parts = append(parts, fmt.Sprint("dropping ", dropped))
	}
	return strings.Join(parts, ", ")
}

// Reworded returns the rewrite with a new message for the i-th commit of After.
func (w Rewrite) Reworded(i int, message string) Rewrite {
	w.After = slices.Clone(w.After)
	w.After[i].Message, w.After[i].Subject, w.After[i].FromHooks = message, subjectOf(message), false
	return w
}

// Hooked is Reworded for a message that has been through the hooks.
func (w Rewrite) Hooked(i int, message string) Rewrite {
	w = w.Reworded(i, message)
	w.After[i].FromHooks = true
	return w
}

// Published reports whether a remote's copy of the branch has commits that it replaces.
func (w Rewrite) Published() bool {
	return slices.ContainsFunc(w.AlsoOn, func(name string) bool { return strings.HasSuffix(name, "/"+w.Branch) })
}
