package change

import "time"

// State is where a change stands in its life.
type State string

// A draft is Open, and so is a change that the forge is in the middle of merging.
const (
	Open   State = "open"
	Merged State = "merged"
	// Closed means closed or abandoned without merging.
	Closed State = "closed"
)

// Request is a change as a forge lists it.
type Request struct {
	// Ref keeps the project's name as it was asked for, even after a rename.
	Ref Ref `json:"ref"`
	// URL is the page that the forge names for it today.
	URL string `json:"url" log:"name"`
	// Title lacks the prefix by which some forges mark a draft.
	Title        string `json:"title" log:"text"`
	State        State  `json:"state"`
	Draft        bool   `json:"draft,omitempty"`
	SourceBranch string `json:"sourceBranch,omitempty" log:"name"`
	TargetBranch string `json:"targetBranch" log:"name"`
	// Fork says that SourceBranch is in another repository.
	Fork   bool `json:"fork,omitempty"`
	Author User `json:"author,omitzero"`
	// Head is the id of the source branch's newest commit or, once it has merged, of the one that did.
	Head string `json:"head" log:"name"`
	// MergeCommit is the merge or squash commit. Only a Merged request has one.
	MergeCommit string `json:"mergeCommit,omitempty" log:"name"`
	// Ended is when the forge says that it was merged or closed.
	Ended time.Time `json:"ended,omitzero"`
}

// Overlap is an open request that holds some of the commits asked about.
type Overlap struct {
	Request
	// Commits are those that it holds.
	Commits []string
}

// Branches says what a request would merge into the repository that holds it.
type Branches struct {
	// SourceProject is the fork that holds Source. Empty means no fork.
	SourceProject string `json:"sourceProject,omitempty" log:"name"`
	Source        string `json:"source" log:"name"`
	Target        string `json:"target" log:"name"`
}

// Proposal is a request that has yet to be opened.
type Proposal struct {
	Branches
	Title       string `json:"title" log:"text"`
	Description string `json:"description" log:"text"`
	Draft       bool   `json:"draft,omitempty"`
}

// MergeMethod is how a request's commits reach the target branch.
type MergeMethod string

// The values are those of the merge-method setting.
const (
	MethodSquash MergeMethod = "squash"
	MethodMerge  MergeMethod = "merge"
	MethodRebase MergeMethod = "rebase"
)
