package worktree

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"docket/domain"
	"docket/domain/journal"
)

// status is git's word on the working tree. Asking about all of it costs a process
// and a search for untracked files, so git is asked only about what a sweep finds changed.
type status struct {
	records []string
	// generation changes whenever a file may have.
	generation uint64

	// asked is when git was last asked about everything, with head checked out.
	asked time.Time
	head  journal.Head
	// controls are git's own files on which the answer depends.
	controls remembered[struct{}]
	// pending lists the paths that have changed since git was asked about them.
	pending []domain.Path
	// inner lists the working trees inside this one, which no sweep looks into.
	inner []domain.Path
}

var generations atomic.Uint64

const (
	// mostPathspecs is where asking about everything becomes cheaper.
	mostPathspecs = 100
	// trustFor bounds how late the effect shows of a setting outside the repository.
	trustFor = time.Minute
)

// refresh brings the status up to date, except that it may still list a file whose
// edits have been taken back. To save such a file before a call does no harm.
func (t *tree) refresh(ctx context.Context, head journal.Head, now time.Time) error {
	s := &t.status
	whole := !s.controls.current() || t.listings == nil || head != s.head || now.Sub(s.asked) > trustFor
	changed := append(t.sweep(now), s.inner...)
	if !whole && len(changed) == 0 {
		return nil
	}
	s.generation, s.pending = generations.Add(1), slices.Compact(slices.Sorted(slices.Values(append(s.pending, changed...))))
	switch {
	case whole || len(s.pending) > mostPathspecs || slices.ContainsFunc(changed, affectsOthers):
		s.asked, s.head, s.pending = now, head, nil
		return s.controls.renew([]string{t.GitDir + "/index", t.CommonDir + "/config", t.CommonDir + "/info/exclude"},
			func() (struct{}, error) { return struct{}{}, t.ask(ctx, nil) })
	case t.allListed(s.pending):
		return nil
	}
	return t.confirm(ctx)
}

// allListed reports whether the paths are files that were already untracked, ignored or edited.
func (t *tree) allListed(sorted []domain.Path) bool {
	listed := 0
	for _, record := range t.status.records {
		if record[0] == 'u' || record[0] == '1' && record[3] != 'M' || strings.HasSuffix(record, "/") {
			continue
		}
		if i, found := slices.BinarySearch(sorted, pathOf(record)); found && stampOf(t.abs(sorted[i])).isFile() {
			listed++
		}
	}
	return listed == len(sorted)
}

// confirm makes the status exact.
func (t *tree) confirm(ctx context.Context) error {
	s := &t.status
	if len(s.pending) == 0 {
		return nil
	}
	err := t.ask(ctx, outermost(s.pending))
	if err == nil {
		s.pending = nil
	} else {
		s.asked = time.Time{}
	}
	return err
}

func affectsOthers(p domain.Path) bool {
	name := base(p)
	return name == "" || name == ".git" || name == ".gitignore" || name == ".gitattributes"
}

func outermost(paths []domain.Path) []domain.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(p domain.Path) bool { return within(p, paths) })
}

// ask replaces the records of the paths or, with none, all of them.
func (t *tree) ask(ctx context.Context, paths []domain.Path) error {
	args := []string{"--literal-pathspecs", "status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=dirty"}
	if t.trackedOnly {
		args = append(args, "--untracked-files=no", "--")
	} else {
		args = append(args, "--untracked-files=all", "--ignored=matching", "--")
	}
	asked := map[domain.Path]bool{}
	for _, p := range paths {
		args, asked[p] = append(args, string(p)), true
	}
	out, err := t.git(ctx, args...)
	if err != nil {
		return err
	} else if len(paths) == 0 {
		t.status.records = records(out, nul)
		return nil
	}
	var folder domain.Path
	folderAsked := false
	covered := func(record string) bool {
		p := pathOf(record)
		if parent(p) != folder {
			folder, folderAsked = parent(p), within(p, paths)
		}
		return folderAsked || asked[p]
	}
	fresh := slices.DeleteFunc(records(out, nul), func(record string) bool { return !covered(record) })
	t.status.records = append(slices.DeleteFunc(t.status.records, covered), fresh...)
	return nil
}

// pathOf returns a record's path, without the slash of a folder.
func pathOf(record string) domain.Path {
	switch record[0] {
	case '1':
		return domain.Path(strings.SplitN(record, " ", 9)[8])
	case 'u':
		return domain.Path(strings.SplitN(record, " ", 11)[10])
	}
	return domain.Path(strings.TrimSuffix(record[2:], "/"))
}
