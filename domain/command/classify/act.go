// Package classify finds what a command would do to repositories and forges.
// gittable.go, forgetable.go and tea.go say how each command of git, gh, glab and tea is read.
package classify

import (
	"slices"
	"strings"

	"docket/domain"
)

// Kind is the sort of change that an act makes.
type Kind string

// The kinds of act. Their values are a stored format.
const (
	Commit        Kind = "commit"
	Push          Kind = "push"
	ForcePush     Kind = "force-push"
	CreateRequest Kind = "request-create"
	UpdateRequest Kind = "request-update"
	MergeRequest  Kind = "request-merge"
	Discard       Kind = "discard"
	Rewrite       Kind = "ref-rewrite"
	ForgeWrite    Kind = "forge-write"
	Control       Kind = "docket-control"
	Unknown       Kind = "unknown"
	HooksPath     Kind = "hooks-path"
)

// Risk is a set of things that an act can destroy.
type Risk uint8

// The things that an act can destroy. Their bits are a stored format.
const (
	// Edits are uncommitted changes to tracked files.
	Edits Risk = 1 << iota
	// Untracked files are those that git neither tracks nor ignores.
	Untracked
	// Ignored files are those that git ignores.
	Ignored
	// Refs are branches, tags and stash entries.
	Refs
	// Reflogs are git's record of where refs were.
	Reflogs
	// Published is anything on a remote or a forge.
	Published
	// Outside is anything else beyond the journal's reach.
	Outside
)

// Has reports whether any of the other risks is in r.
func (r Risk) Has(other Risk) bool { return r&other != 0 }

// Act is one change that a command would make.
type Act struct {
	Kind Kind `json:"kind"`
	// Args is the command, with "…" for text that is decided as it runs.
	Args []string `json:"args,omitempty" log:"text"`
	// Dir is where it runs, and empty if that cannot be known.
	Dir string `json:"dir,omitempty" log:"name"`
	// Effect says what happens, in words that follow "This command".
	Effect string `json:"effect" log:"text"`
	Risk   Risk   `json:"risk,omitempty"`
	// Paths limit the files at risk. With none, all are.
	Paths []string `json:"paths,omitempty" log:"name"`
	// Worktree names another working tree that the act removes.
	Worktree string `json:"worktree,omitempty" log:"name"`
	// Background is set if it may start after the command has returned.
	Background bool `json:"background,omitempty"`
	// Repeats counts the further runs that the text holds, or is Endless.
	Repeats int  `json:"repeats,omitempty"`
	InLoop  bool `json:"inLoop,omitempty"`
	// SkipsHooks is set if an option or a variable turns the repository's hooks off.
	SkipsHooks bool `json:"skipsHooks,omitempty"`
	// Subcommand is that of a forge's program, such as "gh issue comment".
	Subcommand string `json:"subcommand,omitempty" log:"text"`

	// Remote and Refspecs are a push's operands, as given.
	Remote   string   `json:"remote,omitempty" log:"text"`
	Refspecs []string `json:"refspecs,omitempty" log:"text"`
	// Merges is the one revision that a plain git merge brings in.
	Merges string `json:"merges,omitempty" log:"text"`
	// Request is the number, URL or branch by which a forge command names its
	// request, and Repository the repository that it names. Empty means those
	// of the current branch.
	Request    string `json:"request,omitempty" log:"text"`
	Repository string `json:"repository,omitempty" log:"text"`
	// Plain is set if the fields above tell the whole story: no option, setting
	// or earlier command widens the act or sends it somewhere else.
	Plain bool `json:"plain,omitempty"`

	Operands Operands `json:"operands,omitzero" log:"text"`
}

// Endless is the Repeats of an act in a loop whose end the text leaves open.
const Endless = -1

// Command returns the act's arguments as one line.
func (a Act) Command() string { return strings.Join(a.Args, " ") }

// MayCommit reports whether the act can make commits.
func (a Act) MayCommit() bool {
	return a.Kind == Commit || a.Kind == Unknown || a.Kind == Rewrite && a.Risk.Has(Edits)
}

// Publishes reports whether the act changes a remote or a forge, or may.
func (a Act) Publishes() bool {
	byForgeProgram := len(a.Args) > 0 && forgeTools()[a.Args[0]].program != ""
	return slices.Contains([]Kind{Push, ForcePush, CreateRequest, UpdateRequest, MergeRequest, ForgeWrite}, a.Kind) || a.Kind == Unknown && byForgeProgram
}

// Saveable is what the journal protects.
const Saveable = Edits | Untracked | Refs

// The effects that Counted makes exact.
const (
	discardsEdits    = "discards uncommitted edits"
	deletesUntracked = "deletes untracked files"
)

// Counted returns the act with the number of files at stake in its effect.
func (a Act) Counted(edited, untracked int) Act {
	if rest, ok := strings.CutPrefix(a.Effect, discardsEdits); ok && edited > 0 {
		a.Effect = "discards edits in " + domain.Count(edited, "file") + rest
	}
	if a.Effect == deletesUntracked && untracked > 0 {
		a.Effect = "deletes " + domain.Count(untracked, "untracked file")
	}
	return a
}
