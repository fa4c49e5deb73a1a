package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"docket/domain"
	"docket/forge/local/internal/raw"
)

const nul = "\x00"

// change is one path's line in git status.
type change struct {
	path domain.Path
	// staged and unstaged are git's two status letters.
	staged, unstaged byte
	// untracked can hold along with a staged removal, after git rm --cached.
	untracked bool
	// nested marks an untracked folder that is a repository of its own.
	nested bool
}

func (c change) isStaged() bool   { return c.staged != ' ' }
func (c change) isUnstaged() bool { return c.unstaged != ' ' }

func (c change) conflicted() bool {
	return c.staged == 'U' || c.unstaged == 'U' || c.staged == c.unstaged && (c.staged == 'A' || c.staged == 'D')
}

// status lists changes in the order of their paths.
type status []change

// status has tracked and untracked files looked for side by side, which git would do in turn.
func (r *Repo) status(ctx context.Context) (status, error) {
	var tracked, untracked string
	err := together(func() (err error) {
		tracked, err = r.Output(ctx, raw.Git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"))
		return err
	}, func() (err error) {
		untracked, err = r.Output(ctx, raw.Git("ls-files", "-z", "--others", "--exclude-standard"))
		return err
	})
	if err != nil {
		return nil, err
	}
	var all, merged status
	for _, record := range split(tracked, nul) {
		all = append(all, change{path: domain.Path(record[len("XY "):]), staged: record[0], unstaged: record[1]})
	}
	for _, record := range split(untracked, nul) {
		name, nested := strings.CutSuffix(record, "/")
		all = append(all, change{path: domain.Path(name), staged: ' ', unstaged: ' ', untracked: true, nested: nested})
	}
	slices.SortStableFunc(all, func(a, b change) int { return byPath(a, b.path) })
	for _, c := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].path == c.path {
			merged[last].untracked = true
		} else {
			merged = append(merged, c)
		}
	}
	return merged, nil
}

func byPath(c change, p domain.Path) int { return strings.Compare(string(c.path), string(p)) }

func (s status) find(p domain.Path) (change, bool) {
	if i, found := slices.BinarySearchFunc(s, p, byPath); found {
		return s[i], true
	}
	return change{}, false
}

// under returns the changes to p itself and, if it is a folder, inside it.
func (s status) under(p domain.Path) status {
	if p == "." {
		return s
	}
	from, _ := slices.BinarySearchFunc(s, p+"/", byPath)
	to, _ := slices.BinarySearchFunc(s, p+"0", byPath) // '0' follows '/'.
	if c, found := s.find(p); found {
		return append(status{c}, s[from:to]...)
	}
	return s[from:to]
}

// Changed returns every path with uncommitted changes, untracked files
// included, and for each a fingerprint that differs after an edit to the
// working file. Staging leaves a fingerprint as it is. Nested repositories,
// which cannot be committed, are not listed.
func (r *Repo) Changed(ctx context.Context) (map[domain.Path]string, error) {
	changes, err := r.status(ctx)
	prints := make(map[domain.Path]string, len(changes))
	for _, c := range changes {
		if !c.nested {
			prints[c.path] = r.fingerprint(c.path)
		}
	}
	return prints, err
}

func (r *Repo) abs(p domain.Path) string { return filepath.Join(r.Top, string(p)) }

// fingerprint identifies the content and kind of working files. A file that
// cannot be read has a fingerprint of its own.
func (r *Repo) fingerprint(paths ...domain.Path) string {
	sum := sha256.New()
	for _, p := range paths {
		if err := describeFile(sum, r.abs(p)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			sum.Write([]byte("unreadable"))
		}
		sum.Write([]byte(nul))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

func describeFile(w io.Writer, file string) error {
	// Beyond this size, a file is known by its length and time.
	const readable = 8 << 20
	info, err := os.Lstat(file)
	if err != nil {
		return err
	}
	var content []byte
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(file)
		content = []byte(target)
	case info.Mode().IsRegular() && info.Size() > readable:
		content = fmt.Append(nil, info.Size(), info.ModTime().UnixNano())
	case info.Mode().IsRegular():
		content, err = os.ReadFile(file)
	}
	_, _ = fmt.Fprintf(w, "%v %s", info.Mode()&(fs.ModeType|0o100), content) // A hash takes everything.
	return err
}
