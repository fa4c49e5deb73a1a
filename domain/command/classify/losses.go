package classify

import (
	"path"
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/footprint"
	"docket/domain/command/shell"
)

// Disk tells which deletions the journal could not undo.
type Disk interface {
	footprint.Disk
	// GitFolders returns the top of the working tree around a folder, and the paths
	// that hold its repository. Outside one it returns nothing.
	GitFolders(dir string) (top string, folders []string)
	// IsTemporary reports whether a path lies in a folder for temporary files.
	IsTemporary(path string) bool
}

// losses finds the acts that delete or move what cannot come back. It is a shell.Observer.
type losses struct {
	*reader
	// deleted holds all that the text has deleted so far, which is saved together.
	deleted footprint.Patterns
	// tooLarge is set once that is known to be too much.
	tooLarge bool
}

func (*losses) Redirect(_, _ string) {}

func (l *losses) Run(call shell.Call) (output string, known bool) {
	files := footprint.Reader{Disk: l.Disk, RemovalsOnly: true}
	output, known = files.Run(call)
	if known {
		return output, true
	}
	effect := l.destroys(files.Footprint)
	if effect == "" && len(files.Deletes) > 0 && l.TooLarge != nil && !l.tooLarge && l.mayLookUp() {
		l.deleted = append(l.deleted, files.Deletes...)
		if unsaved := l.TooLarge(l.deleted); unsaved != "" {
			effect, l.tooLarge = "deletes more than Docket can save: "+unsaved, true
		}
	}
	if effect != "" {
		l.add(call, call.Args, &Act{Kind: Discard, Risk: Outside, Effect: effect})
	}
	return "", false
}

// destroys says what the removals do to the working tree or to a git folder, or is "".
func (l *losses) destroys(f footprint.Footprint) string {
	if len(f.Removes)+len(f.Prunes) == 0 {
		return ""
	}
	for _, removed := range f.Removes {
		verb := "moves"
		if slices.Contains(f.Deletes, removed) {
			verb = "deletes"
		}
		if what := l.vital(removed, f.Git != nil); what != "" {
			return verb + " " + what
		}
	}
	if slices.ContainsFunc(f.Prunes, func(folder string) bool { return strings.Contains(l.vital(folder, false), "git folder") }) {
		return "deletes part of the git folder"
	}
	return ""
}

// vital says what a path is that cannot be done without. Other repositories count
// too, unless they are temporary. Git itself removes only a worktree that is not in use.
func (l *losses) vital(removed string, byGit bool) string {
	top, folders := l.Disk.GitFolders(l.Dir)
	if what := vitalTo(removed, top, folders); what != "" || byGit {
		return what
	}
	other, folders := l.Disk.GitFolders(removed)
	inside := top != "" && strings.HasPrefix(other, top+"/")
	if other == "" || inside && removed == other || !inside && l.Disk.IsTemporary(other) {
		return "" // A repository inside the working tree is saved with it.
	}
	return vitalTo(removed, other, folders)
}

func vitalTo(removed, top string, gitFolders []string) string {
	gone := footprint.Patterns{removed}
	switch {
	case top == "":
	case gone.Match(top):
		return "the whole working tree, with all that is in it"
	case gone.Cover(top):
		return "a folder that holds the whole working tree"
	case slices.ContainsFunc(gitFolders, gone.Cover):
		return "the git folder, with the repository's whole history"
	case slices.ContainsFunc(gitFolders, gone.Enter):
		return "part of the git folder"
	}
	return ""
}

// remove goes by the name alone where it is not known what a path is.
func (r *reader) remove(call shell.Call) {
	for _, name := range argv.Spec("").Parse(call.Args[1:]).Words() {
		unplaced := r.Disk == nil || !argv.Known(argv.Join(call.Dir, name))
		if unplaced && (path.Base(name) == ".git" || strings.Contains("/"+name, "/.git/")) {
			r.add(call, call.Args, &Act{Kind: Discard, Effect: "deletes a git folder, or part of one", Risk: Outside})
		}
	}
}

// observer returns nil without a Disk.
func (r *reader) observer() shell.Observer {
	if r.Disk == nil {
		return nil
	}
	return &losses{reader: r}
}
