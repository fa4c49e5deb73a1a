package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// files describes what c changes, and marks those paths as taken.
func (p *planner) files(ctx context.Context, c step.Commit, hunked map[domain.Path]bool) ([]step.File, error) {
	deltas, err := p.repo.countedDeltas(ctx, c.Base, c.Tree)
	if err != nil {
		return nil, err
	}
	if err := p.repo.checkSubmodules(ctx, c.Tree, deltas); err != nil {
		return nil, err
	}
	sizes, err := p.repo.sizes(ctx, newIDs(deltas, entry.isFile))
	if err != nil {
		return nil, err
	}
	targets, err := p.repo.blobs(ctx, newIDs(deltas, func(e entry) bool { return e.mode == modeLink }))
	if err != nil {
		return nil, err
	}
	files := make([]step.File, len(deltas))
	for i, d := range deltas {
		d.Size, d.Hunks = sizes[d.after.id], hunked[d.Path]
		d.Notes = append(d.kindNotes(targets[d.after.id]), p.restNotes(d)...)
		if d.Size > longestDiff {
			d.File = p.repo.uncounted(d.File)
		}
		files[i] = p.take(d.File)
	}
	bounded, cancel := context.WithDeadline(ctx, p.searchUntil)
	defer cancel()
	return files, cmp.Or(p.search.mark(bounded, files, nil, c.Base, c.Tree), ctx.Err())
}

// countedDeltas has git take a very large file for binary, rather than unpack it.
func (r *Repo) countedDeltas(ctx context.Context, from, to string) ([]delta, error) {
	return r.deltasWith(ctx, raw.Git("-c", fmt.Sprint("core.bigFileThreshold=", longestDiff)), "diff-tree", "-M", "--numstat", from, to)
}

// uncounted finds out whether such a file really is binary.
func (r *Repo) uncounted(f step.File) step.File {
	if f = r.sized(f, f.Size); !f.Binary {
		f.Notes = append(f.Notes, "too large to count its lines")
	}
	return f
}

func (p *planner) take(f step.File) step.File {
	f.Disk, f.Index = p.repo.fingerprint(f.Paths()...), p.staged.fingerprint(f.Paths()...)
	for _, name := range f.Paths() {
		f.Again = f.Again || p.taken[name]
		p.taken[name] = true
	}
	return f
}

func newIDs(deltas []delta, wanted func(entry) bool) []string {
	var ids []string
	for _, d := range deltas {
		if wanted(d.after) {
			ids = append(ids, d.after.id)
		}
	}
	return ids
}

func (d delta) kindNotes(linkTarget string) []string {
	switch {
	case d.after.mode == modeLink:
		return []string{"link to " + domain.Path(linkTarget).String()}
	case d.after.mode == modeSubmodule:
		return []string{"submodule at " + domain.ShortID(d.after.id)}
	case d.after.mode == "100755" && d.before.mode == modeAbsent:
		return []string{"executable"}
	case d.after.mode != d.before.mode && d.after.mode != modeAbsent && d.before.mode != modeAbsent:
		return []string{"mode " + d.before.mode + " → " + d.after.mode}
	}
	return nil
}

// restNotes says how the working file differs from what is committed.
func (p *planner) restNotes(d delta) []string {
	switch {
	case p.unfinished[d.Path] && d.after == p.staged[d.Path]:
		return []string{"staged version only"}
	case p.unfinished[d.Path]:
		return []string{"part of the file's edits"}
	case d.Status == "D":
		if info, err := os.Lstat(p.repo.abs(d.Path)); err == nil && !info.IsDir() {
			return []string{"stays on disk"}
		}
	}
	return nil
}

// checkSubmodules refuses a new pointer to a repository that tree's
// .gitmodules does not list, because nobody could check it out.
func (r *Repo) checkSubmodules(ctx context.Context, tree string, deltas []delta) error {
	added := slices.DeleteFunc(slices.Clone(deltas), func(d delta) bool {
		return d.after.mode != modeSubmodule || d.before.mode == modeSubmodule
	})
	if len(added) == 0 {
		return nil
	}
	registered, err := r.git(ctx, "config", "-z", "--blob", tree+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	if ExitCode(err) < 0 {
		return err
	}
	for _, d := range added {
		if !strings.Contains(registered, "\n"+string(d.Path)+nul) {
			return domain.Refuse("nested-repository", "%s is a git repository that .gitmodules does not list in this commit. Leave it out, or commit it along with .gitmodules after git submodule add.", d.Path)
		}
	}
	return nil
}
