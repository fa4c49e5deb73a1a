package step

import (
	"strings"

	"docket/domain"
)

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
	// Whole takes the working version of partly staged files. Otherwise they
	// give their staged version, and the rest if a later draft names them again.
	Whole bool `json:"whole,omitempty"`
	// Into names a commit of the branch that takes the changes, in place of a new
	// one. It keeps its message unless Message is set.
	Into string `json:"into,omitempty"`
	// MayConclude lets it conclude a merge in progress, with all that is staged.
	MayConclude bool `json:"-"`
	// Versions are committed in place of what their files hold. No model can give them.
	Versions []Version `json:"-"`
	// KeepStaged names those of Files whose staged version has other work, which stays staged.
	KeepStaged []domain.Path `json:"-"`
}

// Version is a file with only some of its changes.
type Version struct {
	Path domain.Path
	// Mode and Blob are as in git's index.
	Mode, Blob string
}

// Plan is a chain of commits, ready to be proposed.
type Plan struct {
	Commits []Commit `json:"commits"`
	// Left lists the first of the LeftCount paths that keep uncommitted changes.
	Left      []domain.Path `json:"left,omitempty"`
	LeftCount int           `json:"leftCount,omitempty"`
}

// Commit binds the content of one commit.
type Commit struct {
	// Number is the commit's place in its plan, from 1.
	Number int `json:"number"`
	// Branch is the short name of the branch that the commit extends.
	Branch string `json:"branch" log:"name"`
	// NewBranch says that the step first creates Branch and switches to it,
	// leaving OldBranch, which is empty for a detached HEAD.
	NewBranch bool   `json:"newBranch,omitempty"`
	OldBranch string `json:"oldBranch,omitempty" log:"name"`
	// Parent is empty for a repository's first commit, and when Follows is set.
	Parent string `json:"parent,omitempty" log:"name"`
	// Follows says that the parent is the commit made by the step before.
	Follows bool `json:"follows,omitempty"`
	// Merges are the further parents of a merge. Brings lists the newest of the
	// BringsCount commits that the first of them adds to the branch.
	Merges      []string  `json:"merges,omitempty" log:"name"`
	Brings      []Summary `json:"brings,omitempty"`
	BringsCount int       `json:"bringsCount,omitempty"`
	// Into is the commit that a Rewrite folds it into. It is then no step of its own.
	Into string `json:"into,omitempty" log:"name"`
	// Base is the parent's tree.
	Base    string `json:"base" log:"name"`
	Tree    string `json:"tree" log:"name"`
	Message string `json:"message" log:"text"`
	Sign    bool   `json:"sign,omitempty"`
	// ForceUTF8 overrides i18n.commitEncoding, which would mislabel Message.
	ForceUTF8 bool `json:"forceUTF8,omitempty"`
	// Hooks names the commit hooks that are installed, in the order they run.
	Hooks []string `json:"hooks,omitempty" log:"name"`
	// FromHooks says that Tree and Message are what the hooks made of an earlier
	// proposal. Having passed, they do not run again: one that stamps the time
	// would never let the commit be made.
	FromHooks bool   `json:"fromHooks,omitempty"`
	Files     []File `json:"files"`
	// Trial is what trying the hooks before the proposal has left.
	Trial Trial `json:"trial,omitzero"`
	// For, if set, takes the commit in Branch's place. The files and the hooks are still Branch's.
	For *Lower `json:"for,omitempty"`
}

// Lower is a branch beneath the one that is checked out, and the tree that it has with a commit's change.
type Lower struct {
	Branch string `json:"branch" log:"name"`
	Parent string `json:"parent" log:"name"`
	Tree   string `json:"tree" log:"name"`
}

// Made returns the commit as it is made, and its parent.
func (c Commit) Made(parent string) (Commit, string) {
	if c.For != nil {
		c.Branch, c.Tree, parent = c.For.Branch, c.For.Tree, c.For.Parent
	}
	return c, parent
}

// Trial is a run of a commit's hooks before anybody has approved it.
type Trial struct {
	// Steps are the journal's, of the files that the hooks edited.
	Steps []string `json:"steps,omitempty" log:"name"`
	// Edited lists where the hooks changed the commit.
	Edited []domain.Path `json:"edited,omitempty"`
	// Unsure lists the files whose changes cannot be put down to the hooks. The user may have saved them.
	Unsure []domain.Path `json:"unsure,omitempty"`
	Output string        `json:"output,omitempty" log:"text"`
}

// Whose says who made a file's uncommitted changes, unless the agent made them all.
type Whose string

// The owners, in the words that the user reads. Their values are a stored format.
const (
	Yours       Whose = "yours"
	PartlyYours Whose = "partly yours"
	MaybeYours  Whose = "maybe yours"
)

// File is one path's change within a commit.
type File struct {
	Path domain.Path `json:"path"`
	// From is the old name of a renamed file.
	From domain.Path `json:"from,omitempty"`
	// Status is git's letter: A, M, D, R or T.
	Status  string `json:"status" log:"name"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
	// Size is in bytes, after the change.
	Size int64 `json:"size,omitempty"`
	// SecretLine is the first added line that holds a secret. Unread says that
	// the search for one was cut short.
	SecretLine int  `json:"secretLine,omitempty"`
	Unread     bool `json:"unread,omitempty"`
	// Source says that its folder has the name of a tool's, and is none.
	Source bool `json:"source,omitempty"`
	// Notes say what line counts cannot, such as a new mode, a link's target,
	// a submodule's commit or that only part of the file's edits is taken.
	Notes []string `json:"notes,omitempty" log:"text"`
	Whose Whose    `json:"whose,omitempty"`
	// Hunks says that the change is only a part of those to the file, as hunks are.
	Hunks bool `json:"hunks,omitempty"`
	// Disk and Index are fingerprints of the working file and of its staged
	// change, if any, at the time of the proposal.
	Disk  string `json:"disk,omitempty" log:"name"`
	Index string `json:"index,omitempty" log:"name"`
	// Again says that an earlier commit of the plan changes the file too, and
	// with it the file's index entry.
	Again bool `json:"again,omitempty"`
}

// Paths returns the file's name, and its old name if it was renamed.
func (f File) Paths() []domain.Path {
	if f.From == "" {
		return []domain.Path{f.Path}
	}
	return []domain.Path{f.Path, f.From}
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}
