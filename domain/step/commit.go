package step

import "docket/domain"

// Limits on one proposal.
const (
	MaxCommits = 100
	MaxPaths   = 10_000
)

// Draft is a commit as the agent asks for it, before git has been consulted.
type Draft struct {
	Message string        `json:"message"`
	Files   []domain.Path `json:"files"`
	// Hunks is a unified diff against the tree so far. The files it touches
	// contribute only those changes.
	Hunks string `json:"hunks,omitempty"`
}

// Commit binds the content of one commit.
type Commit struct {
	// Branch is the short name of the branch that the commit extends.
	Branch string `json:"branch"`
	// Parent is empty for a repository's first commit, and when Follows is set.
	Parent string `json:"parent,omitempty"`
	// Follows says that the parent is the commit made by the step before.
	Follows bool   `json:"follows,omitempty"`
	Tree    string `json:"tree"`
	Message string `json:"message"`
	Sign    bool   `json:"sign,omitempty"`
	Files   []File `json:"files"`
}

// File is one path's change within a commit.
type File struct {
	Path domain.Path `json:"path"`
	// From is the old name of a renamed file.
	From domain.Path `json:"from,omitempty"`
	// Status is git's letter: A, M, D, R or T.
	Status  string `json:"status"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
	// Size is in bytes, after the change.
	Size int64 `json:"size,omitempty"`
	// Notes say what line counts cannot, such as a new mode, a link's target,
	// a submodule's commit or that only part of the file's edits is taken.
	Notes []string `json:"notes,omitempty"`
}
