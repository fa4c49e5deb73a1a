package policy

import (
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/step"
)

// Name is what rules call an act. Its values are a stored format.
type Name string

// The ordinary names, which any kind of permission can cover. Each other write
// to a forge is named after its subcommand, such as gh-issue-comment.
const (
	Commit        = Name(classify.Commit)
	Push          = Name(classify.Push)
	CreateRequest = Name(classify.CreateRequest)
	UpdateRequest = Name(classify.UpdateRequest)
	Discard       = Name(classify.Discard)
	Rewrite       = Name(classify.Rewrite)
)

// The grave names. Only an answer to the question, or a rule with that very
// name, allows one.
const (
	ForcePush             = Name(classify.ForcePush)
	MergeRequest          = Name(classify.MergeRequest)
	HooksPath             = Name(classify.HooksPath)
	Control               = Name(classify.Control)
	Unknown               = Name(classify.Unknown)
	PushTags         Name = "push-tags"
	PushDefault      Name = "push-default-branch"
	PermanentLoss    Name = "permanent-loss"
	SkipHooks        Name = "skip-hooks"
	CommitFlagged    Name = "commit-flagged"
	CommitUsersLines Name = "commit-user-lines"
)

// MergeUnapproved is Docket's merge of a head that nobody has approved. It is
// what a repository's requireApproval asks about.
const MergeUnapproved Name = "merge-unapproved"

// ForgeWrites stands, in a rule that asks or blocks, for every subcommand's name.
const ForgeWrites = Name(classify.ForgeWrite)

var (
	ordinary = []Name{Commit, Push, CreateRequest, UpdateRequest, Discard, Rewrite}
	grave    = []Name{ForcePush, PushTags, PushDefault, MergeRequest, PermanentLoss, SkipHooks, HooksPath, CommitFlagged, CommitUsersLines, Control, Unknown}
)

// Grave reports whether only a rule with this name can allow the act unasked.
func (n Name) Grave() bool { return slices.Contains(grave, n) }

// Act is one change, with all that the policy weighs about it.
type Act struct {
	classify.Act
	// Names are all to be allowed before it runs.
	Names []Name `json:"names,omitempty"`
	// Top is the top folder of its working tree, and Repo that of the clone's main
	// one. Both are empty if it is not known to be in one.
	Top  string `json:"top,omitempty" log:"name"`
	Repo string `json:"repo,omitempty" log:"name"`
	// Branches are those that it changes, here or on the remote, if they are known.
	Branches []string `json:"branches,omitempty" log:"name"`
	// URLs are where a push goes, or those of the branch that a request is for.
	URLs []string `json:"urls,omitempty" log:"name"`
	// Flagged are the files that make a commit grave.
	Flagged []domain.Path `json:"flagged,omitempty"`

	// Brings is the remote's branch that a merge takes in, if that was verified.
	Brings RemoteBranch `json:"-"`
	// Step is set if Docket performs the act itself.
	Step *step.Step `json:"-"`
	// Forge is the key of the repository in which such a step opens a request.
	Forge string `json:"-"`
}

// RemoteBranch is a branch of the repository at a URL.
type RemoteBranch struct{ URL, Name string }

// NameOf returns the name that an act has as far as its text tells.
func NameOf(act classify.Act) Name {
	if act.Kind != classify.ForgeWrite {
		return Name(act.Kind)
	}
	words := strings.Fields(act.Subcommand)
	if len(words) == 0 && len(act.Args) > 1 && act.Args[0] == "git" {
		words = act.Args[:2]
	} else if len(words) == 0 {
		words = []string{"curl"}
	}
	return Name(strings.Join(words, "-"))
}

// names falls back on the text for an act that was recorded without any. Where
// such a push went is not known.
func (a Act) names() []Name {
	switch {
	case len(a.Names) > 0:
		return a.Names
	case a.Kind == classify.Push:
		return []Name{Push, Unknown}
	}
	return []Name{NameOf(a.Act)}
}

// is reports whether the act has the name, or is a graver form of what it names.
func (a Act) is(name Name) bool {
	return slices.Contains(a.names(), name) || name == Name(a.Kind) || name == Push && a.Kind == classify.ForcePush
}

func (a Act) grave() []Name {
	return slices.DeleteFunc(slices.Clone(a.names()), func(n Name) bool { return !n.Grave() })
}

// Texts returns the acts as their text gives them.
func Texts(acts []Act) []classify.Act {
	texts := make([]classify.Act, len(acts))
	for i, act := range acts {
		texts[i] = act.Act
	}
	return texts
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func within[T comparable](some, others []T) bool {
	return all(some, func(item T) bool { return slices.Contains(others, item) })
}
