package git

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Bounds on what is kept of a file while hooks run.
const (
	largestSave = 1 << 20
	mostSaves   = 4
)

// saves watches the working files while a commit's hooks run. A hook may write over
// what the user saves meanwhile: lint-staged resets every file when a task fails.
type saves struct {
	index  index
	commit step.Commit
	files  map[domain.Path]*watched
}

type watched struct {
	// found is its fingerprint before the hooks, if it then had uncommitted changes.
	found string
	// written is its time at the last look, and read that of its last version.
	written, read time.Time
	// versions are what it has held since, oldest first.
	versions []string
}

// keepingSaves runs c's hooks, and then puts back the saves that they have wiped out.
// The files that are modified differ from the index.
func (x index) keepingSaves(ctx context.Context, c step.Commit, modified map[domain.Path]bool, hooks func() error) error {
	s := saves{x, c, map[domain.Path]*watched{}}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(modified)), maps.Keys(filesByPath(c.Files))) {
		s.files[name] = &watched{found: x.repo.fingerprint(name), read: s.written(name)}
	}
	ctx = context.WithoutCancel(ctx) // A hook that is stopped cleans up too.
	watching, stop := context.WithCancel(ctx)
	failure := together(func() error { s.watch(watching); return nil }, func() error { defer stop(); return hooks() })
	var err error
	for name := range s.files {
		if text, lost := s.lost(ctx, name, failure != nil); lost {
			err = cmp.Or(err, os.WriteFile(x.repo.abs(name), []byte(text), 0o600))
		}
	}
	return cmp.Or(err, failure)
}

// restAfter paces the looks, which take no more than a fifth of the time.
var restAfter = func(look time.Duration) time.Duration { return max(25*time.Millisecond, 4*look) }

func (s saves) watch(ctx context.Context) {
	for start := time.Now(); ; s.look(ctx) {
		select {
		case <-ctx.Done():
			return
		case start = <-time.After(restAfter(time.Since(start))):
		}
	}
}

// look reads a file once it has rested since the last look, and so is not half written.
func (s saves) look(ctx context.Context) {
	modified, _ := s.index.modified(ctx) // Those that are known can be looked at anyway.
	for name := range modified {
		s.files[name] = cmp.Or(s.files[name], &watched{})
	}
	for name, f := range s.files {
		if written := s.written(name); !written.Equal(f.written) {
			f.written = written
		} else if text, ok := s.unread(name, f); ok {
			f.read, f.versions = written, append(f.versions[max(0, len(f.versions)-mostSaves+1):], text)
		}
	}
}

func (s saves) unread(name domain.Path, f *watched) (string, bool) {
	if f.written.Equal(f.read) {
		return "", false
	}
	text, ok := s.text(name)
	return text, ok && s.written(name).Equal(f.written)
}

func (s saves) written(name domain.Path) (at time.Time) {
	if info, err := os.Lstat(s.index.repo.abs(name)); err == nil {
		at = info.ModTime()
	}
	return at
}

func (s saves) text(name domain.Path) (string, bool) {
	file := s.index.repo.abs(name)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largestSave {
		return "", false
	}
	content, err := os.ReadFile(file)
	return string(content), err == nil
}

// lost returns the last version of a file that had something new, if the hooks have
// since reset the file, or written over it with what they had read before.
func (s saves) lost(ctx context.Context, name domain.Path, failed bool) (string, bool) {
	f, alike := s.files[name], herald.HookText("").Explains
	if len(f.versions) == 0 {
		return "", false
	}
	now, ok := s.text(name)
	others := slices.DeleteFunc(f.versions, func(version string) bool { return alike(version, now) })
	if !ok || len(others) == 0 {
		return "", false
	}
	staged, committed := s.checkedOut(ctx, s.commit.Tree, name), s.checkedOut(ctx, s.commit.Base, name)
	asFound := s.index.repo.fingerprint(name) == f.found || f.found == "" && now == staged
	if asFound && !failed || !asFound && !alike(staged, now) { // The user wrote last.
		return "", false
	}
	for _, version := range slices.Backward(others) {
		if !alike(staged, version) && !alike(committed, version) && !hides(version, now, staged) {
			return version, true
		}
	}
	return "", false
}

// checkedOut returns a file of a tree as it would be on disk, or "".
func (s saves) checkedOut(ctx context.Context, tree string, name domain.Path) string {
	text, _ := s.index.repo.Output(ctx, raw.Git("cat-file", "--filters", tree+":"+string(name))) // The tree may lack it.
	return text
}

// hides reports whether a version has none of a file's unstaged lines, as when a hook has put those aside.
func hides(version, file, staged string) bool {
	unstaged := map[string]bool{}
	for line := range strings.Lines(file) {
		unstaged[line] = true
	}
	for line := range strings.Lines(staged) {
		delete(unstaged, line)
	}
	kept := slices.ContainsFunc(slices.Collect(strings.Lines(version)), func(line string) bool { return unstaged[line] })
	return !kept && !herald.HookText("").Explains(staged, file)
}
