package prflow

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/worktree"
)

// Authors knows what agents have changed: this session's, if there is one, and those of the sessions given.
type Authors interface {
	WorkSince(ctx context.Context, top string, sessions ...string) (worktree.Work, error)
	Commits(top string, sessions ...string) (map[string]bool, error)
}

// Journal is the session's record of changes.
type Journal interface {
	Authors
	// Claim makes the unclear changes to the files, so far, the agent's, and Give the user's too.
	Claim(ctx context.Context, top string, paths []domain.Path) error
	Give(ctx context.Context, top string, paths []domain.Path) error
	StepsOf(callID string) []journal.Step
	// Returning runs the clean-up as one step that can be undone, and returns its name.
	Returning(ctx context.Context, top, current string, back step.Return, work func()) string
	// During runs work of Docket's own whose changes to files are not the user's.
	During(ctx context.Context, top, what string, work func() error) (steps []string, err error)
	Unexplained(top string, steps []string, hook herald.HookText) (map[domain.Path]bool, error)
}

// work is the uncommitted changes that the flow may publish, and those that it may not.
type work struct {
	git.Work
	// Others lists the files that hold changes which stay out. Users lists those with
	// the user's, and Entangled those in which the agent's cannot be told from them.
	Others, Users, Entangled []domain.Path
	// Created lists those of Entangled that are new files of the user's.
	Created []domain.Path
	// Unclear lists those with changes that the agent has neither claimed nor left.
	Unclear []domain.Path
	// beneath says that it is for a branch under the one that is checked out.
	beneath bool
}

func (w work) hasOthers(file domain.Path) bool {
	_, found := slices.BinarySearch(w.Others, file)
	return found
}

// keptOut lists what Docket holds back of the agent's own work.
func (w work) keptOut() []domain.Path { return slices.Sorted(maps.Keys(w.Flagged)) }

func (f *Flow) workIn(ctx context.Context, repo *git.Repo) (work, error) {
	return f.workFor(ctx, repo, f.state().Flow, f.sessions()...)
}

// workFor sorts the changes in a working tree for a flow, which is zero if there is none yet.
func (k *Keeper) workFor(ctx context.Context, repo *git.Repo, flow prflow.Flow, sessions ...string) (w work, err error) {
	all, err := k.authors.WorkSince(ctx, repo.Top, sessions...)
	if err != nil {
		return w, err
	}
	var portions []git.Portion
	for _, file := range all.Files {
		portions = append(portions, w.sort(repo.Top, file, flow)...)
	}
	w.Work, err = repo.Gather(ctx, portions)
	for _, folder := range all.Installed {
		if _, left := flow.Left[folder.String()]; !left && (slices.Contains(flow.Work.KeptOut, folder) || k.touchedInRun(repo.Top, folder)) {
			w.Flagged[folder] = "looks like an environment or build output"
		}
	}
	return w, err
}

// sort lists a file where it belongs, and returns the agent's portion of it, if there is one.
func (w *work) sort(top string, file worktree.File, flow prflow.Flow) []git.Portion {
	version, left := flow.Left[file.Path.String()]
	dropped := version != "" && version == agentsVersion(top, file)
	if inOthersFile(file) { // What it writes there after leaving the file must not stay out unnoticed.
		left = dropped
	}
	whole := !file.User && !file.Unclear
	note := func(list *[]domain.Path, applies bool) {
		if applies {
			*list = append(*list, file.Path)
		}
	}
	entangled := file.Tangled && (file.Agent || !file.Unclear) || file.User && flow.Grant != nil && flow.Grant.MayHaveMissed(file.Path)
	inseparable := !whole && (file.Own.Opaque || !file.Own.Exists)
	note(&w.Others, !whole || dropped)
	note(&w.Users, file.User)
	note(&w.Unclear, (file.Unclear || file.CutOff) && !left)
	if created := file.User && inOthersFile(file); !created || !left {
		note(&w.Entangled, entangled || file.Agent && file.User && inseparable)
		note(&w.Created, created)
	}
	switch {
	case !file.Agent, dropped, entangled, inseparable:
		return nil
	case whole:
		return []git.Portion{{Path: file.Path, Tracked: file.Tracked, KeepStaged: file.OthersStaged}}
	}
	return []git.Portion{{Path: file.Path, Tracked: file.Tracked, Text: &file.Own.Text, Executable: file.Own.Executable}}
}

// inOthersFile reports whether the agent has written in a new file that it is not known to have created.
func inOthersFile(file worktree.File) bool {
	return file.Agent && (file.User || file.Unclear) && !file.Tracked && !file.Own.Exists
}

// agentsVersion returns a digest of the file as the agent alone has changed it.
func agentsVersion(top string, file worktree.File) string {
	text := []byte(file.Own.Text + file.Written)
	if !file.User && !file.Unclear {
		text, _ = os.ReadFile(filepath.Join(top, string(file.Path))) // It may be a deletion.
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
