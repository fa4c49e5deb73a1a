package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/forge/local/git"
)

// Report says what a restore put back.
type Report struct {
	// Top is the working tree that was restored.
	Top   string        `json:"top"`
	Files []domain.Path `json:"files"`
	Refs  []string      `json:"refs"`
	Stash int           `json:"stash"`
	// Unsaved lists the files that the snapshot lacks.
	Unsaved []domain.Path `json:"unsaved,omitempty"`
}

// Restore puts back what was lost since the snapshot. It first saves what it
// will overwrite as a snapshot described by backup.
func Restore(ctx context.Context, repo *git.Repo, s, backup Snapshot) (Report, error) {
	m, err := s.read(ctx, repo)
	if err != nil {
		return Report{}, err
	}
	if repo, err = s.workingTree(ctx, repo, &m); err != nil {
		return Report{}, err
	}
	lost, err := m.plan(ctx, repo)
	if err != nil {
		return Report{}, err
	}
	saved, err := take(ctx, repo, backup, lost.Paths)
	if err != nil {
		return Report{}, err
	}
	report := Report{Top: repo.Top, Refs: append([]string{}, lost.Refs...), Files: []domain.Path{}}
	for _, path := range lost.Paths {
		if m.State.Files[path].Skipped {
			report.Unsaved = append(report.Unsaved, path)
		} else if saved.state.Files[path].Skipped {
			return Report{}, domain.Refuse("cannot-save", "%s would be overwritten and is unreadable or too large to save first. Move it away, then try again.", path)
		} else {
			report.Files = append(report.Files, path)
		}
	}
	lost.Stash = slices.DeleteFunc(lost.Stash, func(e stashEntry) bool { return slices.Contains(saved.state.Stash, e) })
	report.Stash = len(lost.Stash)
	err = m.State.restoreFiles(ctx, repo, report.Files, lost.Folders)
	if err == nil {
		err = m.restoreRefs(ctx, repo, lost)
	}
	if err != nil {
		err = fmt.Errorf("%w; the restore is incomplete, and snapshot %s has the state before it", err, backup.ID)
	}
	return report, errors.Join(err, saved.Seal(ctx))
}

// workingTree opens the one that the snapshot is of, and recreates a removed one.
func (s Snapshot) workingTree(ctx context.Context, repo *git.Repo, m *manifest) (*git.Repo, error) {
	switch {
	case s.Worktree == "" && repo.GitDir == repo.CommonDir:
		return repo, nil
	case s.Worktree == "":
		return git.Open(ctx, filepath.Dir(repo.CommonDir))
	case !exists(filepath.Join(s.Worktree, ".git")):
		args := []string{"worktree", "add", "--quiet", "--force", "--detach", s.Worktree, m.State.Base}
		if tip, _ := repo.Resolve(ctx, "refs/heads/"+m.State.Branch); tip == m.State.Base { // An error means no branch.
			args = []string{"worktree", "add", "--quiet", "--force", s.Worktree, m.State.Branch}
		}
		if _, err := repo.Git(ctx, args...); err != nil {
			return nil, err
		}
		m.Loss = &loss{Paths: m.State.Files.matching(func(file) bool { return true }), Folders: m.State.Folders}
	}
	linked, err := git.Open(ctx, s.Worktree)
	if err == nil && linked.CommonDir != repo.CommonDir {
		return nil, domain.Refuse("other-repository", "Snapshot %s is of %s, which now belongs to another repository. Move that folder away, then try again.", s.ID, s.Worktree)
	}
	return linked, err
}

// plan returns what to put back, unless something stands in the way.
func (m manifest) plan(ctx context.Context, repo *git.Repo) (loss, error) {
	if now := operation(repo); now != "" && now != m.State.Operation {
		return loss{}, domain.Refuse("operation-in-progress", "A merge, rebase or cherry-pick is in progress. Abort it, as git status explains, then try again.")
	}
	if lock := filepath.Join(repo.GitDir, "index.lock"); exists(lock) {
		return loss{}, domain.Refuse("index-locked", "Another git process holds %s. Let it finish, or delete that file if none is running, then try again.", lock)
	}
	lost := m.Loss
	if lost == nil || lost.empty() { // A command in the background may have struck after the seal.
		now, err := capture(ctx, repo, m.State.Files.matching(func(f file) bool { return f.IndexAsBase }))
		if err != nil {
			return loss{}, err
		}
		whole, err := m.State.lossTo(ctx, repo, now)
		lost = &whole
		if err != nil {
			return loss{}, err
		}
	}
	if lost.empty() {
		return loss{}, domain.Refuse("nothing-to-restore", "Nothing in that snapshot has been lost since. Run docket undo to see the others.")
	}
	// The files of a branch that moves back must not land on another.
	if !lost.Head && slices.Contains(lost.Refs, "refs/heads/"+m.State.Branch) {
		if head, err := repo.Head(ctx); err != nil || head.Branch != m.State.Branch {
			return loss{}, cmp.Or(err, domain.Refuse("other-branch", "That snapshot is of the branch %s. Switch to it, then try again.", m.State.Branch))
		}
	}
	return *lost, refuseObstacles(repo.Top, lost.Paths)
}

func (m manifest) restoreRefs(ctx context.Context, repo *git.Repo, lost loss) error {
	const reason = "docket undo"
	var updates strings.Builder
	var commands [][]string
	for _, name := range lost.Refs {
		r := m.State.Refs[name]
		if r.Target != "" {
			commands = append(commands, []string{"symbolic-ref", name, r.Target})
			continue
		}
		if tag, ok := m.Tags[r.ID]; ok {
			if _, err := feed(ctx, repo, string(tag), "hash-object", "-w", "--literally", "-t", "tag", "--stdin"); err != nil {
				return err
			}
		}
		updates.WriteString("update " + name + " " + r.ID + "\n")
	}
	if _, err := feed(ctx, repo, updates.String(), "update-ref", "-m", reason, "--stdin"); err != nil {
		return err
	}
	for _, entry := range slices.Backward(lost.Stash) {
		commands = append(commands, []string{"stash", "store", "--message=" + entry.Message, entry.ID})
	}
	if lost.Head && m.State.Branch != "" {
		commands = append(commands, []string{"symbolic-ref", "-m", reason, "HEAD", "refs/heads/" + m.State.Branch})
	} else if lost.Head {
		commands = append(commands, []string{"update-ref", "-m", reason, "--no-deref", "HEAD", m.State.Base})
	}
	for _, args := range commands {
		if _, err := repo.Git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
