// Package snapshot saves what a command could destroy (working files, the
// index, refs and stash entries) and brings it back.
//
// A snapshot is a commit in the reflog of a ref that lies outside refs/. The
// reflog protects it from git gc, while git log --all, a clone and even a
// mirror push see only what is under refs/.
package snapshot

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/forge/local/git"
)

const (
	keeper       = "DOCKET_UNDO_HEAD"
	manifestName = "manifest.json"
)

// Snapshot describes one snapshot. Its JSON is a stored format.
type Snapshot struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Before is the command that was about to run.
	Before string `json:"before"`
	// Worktree is the linked working tree that it is of, or "" for the main one.
	Worktree string `json:"worktree,omitempty"`
	// Unneeded is set if the command had destroyed nothing when it ended.
	Unneeded bool `json:"unneeded,omitempty"`

	commit string
}

type manifest struct {
	State state `json:"state"`
	// Loss is what the command did, or nil if that is not known.
	Loss *loss `json:"loss,omitempty"`
	// Tags holds the lost tag objects, which no commit can keep alive.
	Tags map[string][]byte `json:"tags,omitempty"`
}

// Taken is a snapshot whose command has yet to finish.
type Taken struct {
	Snapshot
	repo  *git.Repo
	state state
}

// Take saves the working tree and the refs under the description given.
func Take(ctx context.Context, repo *git.Repo, description Snapshot) (*Taken, error) {
	return take(ctx, repo, description, nil)
}

func take(ctx context.Context, repo *git.Repo, description Snapshot, extra []domain.Path) (*Taken, error) {
	if repo.GitDir != repo.CommonDir {
		description.Worktree = repo.Top
	}
	s, err := capture(ctx, repo, extra)
	taken := &Taken{Snapshot: description, repo: repo, state: s}
	if err == nil {
		err = taken.write(ctx, manifest{State: s})
	}
	if err != nil {
		return nil, fmt.Errorf("take a snapshot: %w", err)
	}
	return taken, nil
}

// Update returns a further snapshot if the files that match the pathspecs, which
// are relative to dir, hold work that t lacks, and otherwise nil. The new one is t
// with that work laid over it, so it too undoes the whole command.
func (t *Taken) Update(ctx context.Context, description Snapshot, dir string, pathspecs []string) (*Taken, error) {
	now, err := changedFiles(ctx, t.repo, dir, pathspecs)
	if err == nil {
		now.measure(t.repo.Top)
		err = now.store(ctx, t.repo)
	}
	maps.DeleteFunc(now, func(path domain.Path, f file) bool {
		held := t.state.Files[path]
		return f.Blob == "" && f.Link == "" || f.Blob == held.Blob && f.Link == held.Link
	})
	if err != nil || len(now) == 0 {
		return nil, err
	}
	description.Worktree = t.Worktree
	next := &Taken{Snapshot: description, repo: t.repo, state: t.state}
	next.state.Files = maps.Clone(t.state.Files)
	maps.Copy(next.state.Files, now)
	return next, next.write(ctx, manifest{State: next.state})
}

// Seal notes what the command changed, so that a restore puts back only that
// and leaves later work alone. An unsealed snapshot is restored whole.
func (t *Taken) Seal(ctx context.Context) error {
	if !exists(t.repo.GitDir) {
		return nil
	}
	after, err := capture(ctx, t.repo, t.state.Files.matching(func(f file) bool { return f.IndexAsBase }))
	if err != nil {
		return err
	}
	lost, err := t.state.lossTo(ctx, t.repo, after)
	if err != nil {
		return err
	}
	t.Unneeded = lost.empty()
	m := manifest{State: t.state, Loss: &lost, Tags: map[string][]byte{}}
	for _, name := range lost.Refs {
		if r := t.state.Refs[name]; r.ID != r.Commit {
			if content, err := t.repo.Output(ctx, git.Command{Args: []string{"cat-file", "tag", r.ID}}); err == nil {
				m.Tags[r.ID] = []byte(content)
			}
		}
	}
	return t.write(ctx, m)
}

// write stores a commit whose tree holds the saved blobs and whose parents are
// the saved commits. It is built by hand, so it needs no identity or signature.
func (t *Taken) write(ctx context.Context, m manifest) error {
	tree, err := m.writeTree(ctx, t.repo)
	if err != nil {
		return err
	}
	message, err := json.Marshal(t.Snapshot)
	if err != nil {
		return err
	}
	var commit strings.Builder
	commit.WriteString("tree " + tree + "\n")
	for _, parent := range m.State.commits() {
		commit.WriteString("parent " + parent + "\n")
	}
	fmt.Fprintf(&commit, "author Docket <> %[1]d +0000\ncommitter Docket <> %[1]d +0000\n\n%s\n", t.Time.Unix(), message)
	if t.commit, err = feed(ctx, t.repo, commit.String(), "hash-object", "-w", "-t", "commit", "--stdin"); err != nil {
		return err
	}
	_, err = t.repo.Git(ctx, shared(t.repo, "-c", "core.filesRefLockTimeout=5000", "update-ref", "--create-reflog", keeper, t.commit)...)
	return err
}

// shared has git use the main working tree's refs, which outlive linked ones.
func shared(repo *git.Repo, args ...string) []string {
	return append([]string{"--git-dir=" + repo.CommonDir, "-c", "core.hooksPath=/dev/null"}, args...)
}

func (m manifest) writeTree(ctx context.Context, repo *git.Repo) (string, error) {
	content, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	id, err := feed(ctx, repo, string(content), "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	entries := map[string]string{manifestName: id}
	for _, f := range m.State.Files {
		entries[f.Blob] = f.Blob
		for _, entry := range f.Index {
			if fields := strings.Fields(entry); fields[0] != submoduleMode {
				entries[fields[1]] = fields[1]
			}
		}
	}
	delete(entries, "")
	var listing strings.Builder
	for name, id := range entries {
		listing.WriteString("100644 blob " + id + "\t" + name + "\n")
	}
	return feed(ctx, repo, listing.String(), "mktree", "--missing")
}

func (s state) commits() []string {
	ids := map[string]bool{s.Base: true}
	for _, r := range s.Refs {
		ids[r.Commit] = true
	}
	for _, entry := range s.Stash {
		ids[entry.ID] = true
	}
	delete(ids, "")
	return slices.Sorted(maps.Keys(ids))
}

// List returns the repository's snapshots, newest first.
func List(ctx context.Context, repo *git.Repo) ([]Snapshot, error) {
	out, err := repo.Git(ctx, shared(repo, "rev-list", "--walk-reflogs", "--ignore-missing", "--no-commit-header", "--format=%H %s", keeper, "--")...)
	var all []Snapshot
	seen := map[string]bool{}
	for _, line := range records(out, "\n") {
		commit, message, _ := strings.Cut(line, " ")
		// A sealed snapshot follows its unsealed self.
		if s := (Snapshot{commit: commit}); json.Unmarshal([]byte(message), &s) == nil && !seen[s.ID] {
			all, seen[s.ID] = append(all, s), true
		}
	}
	slices.SortStableFunc(all, func(a, b Snapshot) int { return b.Time.Compare(a.Time) })
	return all, err
}

func (s Snapshot) read(ctx context.Context, repo *git.Repo) (m manifest, err error) {
	content, err := repo.Git(ctx, "cat-file", "blob", s.commit+":"+manifestName)
	if err == nil {
		err = json.Unmarshal([]byte(content), &m)
	}
	return m, err
}
