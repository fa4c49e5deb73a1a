// Package journal holds the rules of the record of what the agent changed: what
// a step is, which of its changes are certainly the agent's, and what undoing
// it takes. The JSON of Step and of all that it holds is a stored format.
package journal

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"time"

	"docket/domain"
)

// Step is what one call, or one undo, changed.
type Step struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"`
	Turn    Turn      `json:"turn,omitzero"`
	Call    Call      `json:"call"`
	// Parts has one for each working tree that changed.
	Parts []Part `json:"parts"`
	// Interrupted says that nobody saw the call end, so its unclear changes can be of any later time.
	Interrupted bool `json:"interrupted,omitempty"`
	// Undoes names the steps that this one reversed.
	Undoes []string `json:"undoes,omitempty"`
}

// Turn is one run of the agent, with what the user typed to start it.
type Turn struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt,omitempty"`
}

// Call is what made a step.
type Call struct {
	ID   string `json:"id,omitempty"`
	Tool string `json:"tool"`
	// Text is the command, or the tool with its file. A command can spell out a
	// file's content, so the log gets only the names of its Programs.
	Text     string   `json:"text"`
	Programs []string `json:"programs,omitempty"`
}

// Background is the tool of a step made between calls, while a job of the agent's lived.
const Background = "background"

// Docket is the tool of a step that Docket made itself. Commits that it has rewritten may be anybody's.
const Docket = "docket"

// Part is what a step changed in one working tree.
type Part struct {
	Top string `json:"top"`
	// From and To are what was checked out before and after.
	From        Head `json:"from"`
	To          Head `json:"to"`
	HeadUnclear bool `json:"headUnclear,omitempty"`

	Files []Change `json:"files,omitempty"`
	// Operation holds the files, in the git folder, of a merge or rebase in progress.
	Operation []Change `json:"operation,omitempty"`
	// Index is by path, with a line "mode id stage" for each entry, and then any flag.
	Index []Move `json:"index,omitempty"`
	// Refs is by full name, with an object id or "ref: TARGET".
	Refs []Move `json:"refs,omitempty"`
	// Stash is by commit, newest first, with the entry's message.
	Stash []Move `json:"stash,omitempty"`
	// Config holds the settings of branches and remotes, with a line for each value.
	Config []Move `json:"config,omitempty"`

	// Staged holds the blobs that only the index had, as Before.
	Staged []Change `json:"staged,omitempty"`
	// Pack is the content id of a git pack of what no ref leads to any more.
	Pack string `json:"pack,omitempty"`
	// Folders were there before the step put new files in them.
	Folders []domain.Path `json:"folders,omitempty"`
	// Sources holds, as Before, the files that new lines may have been copied from.
	Sources []Change `json:"sources,omitempty"`
	// Stashed holds, as Before, what a stash entry that the step read has of the files that it wrote.
	Stashed []Change `json:"stashed,omitempty"`
	// Commits are those that were made, rather than fetched, during the step.
	Commits []string `json:"commits,omitempty"`
	// Rebase is the whole of the rebase that the step finished.
	Rebase *Part `json:"rebase,omitempty"`
	// RemovedFrom is the git folder of the repository whose linked worktree this was.
	RemovedFrom string `json:"removedFrom,omitempty"`
	// Claims names files whose unclear changes, as Sources has them, the agent has said are its own.
	Claims []domain.Path `json:"claims,omitempty"`
	// Given says that the user has handed those files over, with their own changes.
	Given bool `json:"given,omitempty"`
}

// LastSeen returns a file as the part left it, if it has looked at the file.
func (p Part) LastSeen(name domain.Path) (Version, bool) {
	is := func(c Change) bool { return c.Path == name }
	if i := slices.IndexFunc(p.Files, is); i >= 0 {
		return p.Files[i].After, true
	} else if i := slices.IndexFunc(p.Sources, is); i >= 0 {
		return p.Sources[i].Before, true
	}
	return Version{}, false
}

// Head is what is checked out: a branch by its full name, unless HEAD is
// detached, and a commit, unless the branch has none yet.
type Head struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

func (h Head) String() string { return cmp.Or(ShortRef(h.Branch), domain.ShortID(h.Commit)) }

// ShortRef returns a branch's name without refs/heads/, and any other ref's without refs/.
func ShortRef(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/")
}

// Version is a file, link or folder as it was on disk. The zero Version is absence.
type Version struct {
	// ID names the content in the store. A link's content is its target.
	ID   string      `json:"id,omitempty" log:"name"`
	Mode fs.FileMode `json:"mode,omitempty"`
	// Unsaved says that the store lacks the content. ID then only tells versions apart.
	Unsaved bool `json:"unsaved,omitempty"`
}

// Exists reports whether there was anything at all.
func (v Version) Exists() bool { return v != Version{} }

// IsFile reports whether it has content.
func (v Version) IsFile() bool { return v.ID != "" }

// Saved reports whether the store was given its content.
func (v Version) Saved() bool { return v.IsFile() && !v.Unsaved }

// Change is what became of one path.
type Change struct {
	Path   domain.Path `json:"path"`
	Before Version     `json:"before,omitzero"`
	After  Version     `json:"after,omitzero"`
	Cause  Cause       `json:"cause,omitempty"`
	// Ignored is set if git ignored the file.
	Ignored bool `json:"ignored,omitempty"`
}

// Cause says how a change came about. Its values are a stored format.
type Cause string

// The causes.
const (
	// Written is the agent's own writing: a file tool, or a command that names the path.
	Written Cause = "written"
	// Moved is the agent's doing, with lines that were somewhere before: git, cp or mv.
	Moved Cause = "moved"
	// Restored is the agent's doing too, but brings back lines that keep their
	// authors: a stash being applied, or an undo.
	Restored Cause = "restored"
	// Unclear merely happened during the call.
	Unclear Cause = "unclear"
)

// Move is what became of one of git's named things. "" is absence.
type Move struct {
	Name    domain.Path `json:"name"`
	Before  string      `json:"before,omitempty" log:"name"`
	After   string      `json:"after,omitempty" log:"name"`
	Unclear bool        `json:"unclear,omitempty"`
	// Drops is set if commits were left behind.
	Drops bool `json:"drops,omitempty"`
}

// Switches reports whether HEAD itself changed, rather than the branch that it names.
func (p Part) Switches() bool {
	return p.From.Branch != p.To.Branch || p.From.Branch == "" && p.From.Commit != p.To.Commit
}

// Empty reports whether nothing changed.
func (p Part) Empty() bool {
	return len(p.Files)+len(p.Operation)+len(p.Index)+len(p.Refs)+len(p.Stash)+len(p.Config) == 0 && !p.Switches() && p.RemovedFrom == ""
}

// Reversed returns the part that leads from after to before.
func (p Part) Reversed() Part {
	p.From, p.To = p.To, p.From
	for _, changes := range []*[]Change{&p.Files, &p.Operation} {
		*changes = slices.Clone(*changes)
		for i, c := range *changes {
			(*changes)[i].Before, (*changes)[i].After = c.After, c.Before
		}
	}
	for _, moves := range p.moves() {
		*moves = slices.Clone(*moves)
		for i, m := range *moves {
			(*moves)[i].Before, (*moves)[i].After = m.After, m.Before
		}
	}
	return p
}

func (p *Part) moves() []*[]Move { return []*[]Move{&p.Index, &p.Refs, &p.Stash, &p.Config} }

// Contents lists the ids of all that the part needs from the store.
func (p Part) Contents() []string {
	ids := []string{p.Pack}
	for _, c := range slices.Concat(p.Files, p.Operation, p.Staged, p.Sources, p.Stashed) {
		ids = append(ids, c.Before.ID, c.After.ID)
	}
	if p.Rebase != nil {
		ids = append(ids, p.Rebase.Contents()...)
	}
	return ids
}

// Split returns the changes that are certainly the agent's, and the unclear ones.
func (p Part) Split() (certain, unclear Part) {
	return p.only(false), p.only(true)
}

func (p Part) only(unclear bool) Part {
	other := func(c Change) bool { return (c.Cause == Unclear) != unclear }
	p.Files, p.Operation = slices.DeleteFunc(slices.Clone(p.Files), other), slices.DeleteFunc(slices.Clone(p.Operation), other)
	for _, moves := range p.moves() {
		*moves = slices.DeleteFunc(slices.Clone(*moves), func(m Move) bool { return m.Unclear != unclear })
	}
	if p.HeadUnclear != unclear {
		p.From = p.To
	}
	if unclear {
		p.RemovedFrom = ""
	}
	return p
}

// Without returns the part less the changes that other has too.
func (p Part) Without(other Part) Part {
	made := map[Change]bool{}
	bare := func(c Change) Change { return Change{Path: c.Path, Before: c.Before, After: c.After} }
	for _, c := range slices.Concat(other.Files, other.Operation) {
		made[bare(c)] = true
	}
	for _, changes := range []*[]Change{&p.Files, &p.Operation} {
		*changes = slices.DeleteFunc(slices.Clone(*changes), func(c Change) bool { return made[bare(c)] })
	}
	for i, moves := range p.moves() {
		theirs := Names{}
		for _, m := range *other.moves()[i] {
			theirs[m.Name] = m.Before + "\x00" + m.After
		}
		*moves = slices.DeleteFunc(slices.Clone(*moves), func(m Move) bool { return theirs[m.Name] == m.Before+"\x00"+m.After })
	}
	if other.From == p.From && other.To == p.To {
		p.From = p.To
	}
	return p
}

// WhollyUnclear reports whether none of the step's changes is certainly the agent's.
func (s Step) WhollyUnclear() bool {
	return !slices.ContainsFunc(s.Parts, func(p Part) bool { return !p.only(false).Empty() })
}

// IsClaim reports whether it changed nothing, and only says whose some files are.
func (s Step) IsClaim() bool { return len(s.Parts) > 0 && len(s.Parts[0].Claims) > 0 }
