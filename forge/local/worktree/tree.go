package worktree

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"docket/domain"
	"docket/forge/local/git"
	"docket/forge/local/internal/raw"
	"docket/forge/local/journalstore"
	"docket/forge/local/locate"
)

// tree is a working tree, with what need not be read again while it stays unchanged.
type tree struct {
	git.Repo
	store *journalstore.Store
	// trackedOnly is set for a home folder, whose untracked files are all that the user has.
	trackedOnly bool
	files       map[domain.Path]file
	status      status
	// listings holds the folders that are swept, and is nil before the first scan.
	listings map[domain.Path]*listing
	index    remembered[index]
	refs     remembered[refs]
	// config holds the settings of branches and remotes.
	config remembered[names]
	// bulk is the long list of files that notes refer to.
	bulk bulk
}

func newTree(repo git.Repo, store *journalstore.Store) *tree {
	return &tree{Repo: repo, store: store, trackedOnly: repo.Top == locate.Real(os.Getenv("HOME")), files: map[domain.Path]file{}}
}

func (t *tree) abs(p domain.Path) string { return t.Top + "/" + string(p) }

// relative returns a path that lies inside the working tree, outside its git folder.
func (t *tree) relative(path string) (domain.Path, bool) {
	rest, inside := strings.CutPrefix(path, t.Top+"/")
	return domain.Path(rest), inside && rest != ".git" && !strings.HasPrefix(rest, ".git/")
}

// command runs no hook: the journal's own use of git is nobody's business.
func command(stdin io.Reader, env []string, args ...string) raw.Command {
	return raw.Command{Args: append([]string{"-c", "core.hooksPath=/dev/null"}, args...), Stdin: stdin, Env: env}
}

func (t *tree) git(ctx context.Context, args ...string) (string, error) {
	return t.Output(ctx, command(nil, nil, args...))
}

func (t *tree) feed(ctx context.Context, stdin string, args ...string) (string, error) {
	return t.Output(ctx, command(strings.NewReader(stdin), nil, args...))
}

const nul = "\x00"

func records(out, terminator string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, terminator), terminator)
}

// stamp is what the file system says of a file. The zero stamp is absence.
type stamp struct {
	Mode                    fs.FileMode
	Size, Modified, Changed int64
	Inode                   uint64
}

// stampAt reads one relative to an open folder, or to none.
func stampAt(folder int, name string) stamp {
	var s unix.Stat_t
	if unix.Fstatat(folder, name, &s, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	mode := fs.FileMode(s.Mode) & fs.ModePerm
	switch s.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode = fs.ModeSymlink
	default:
		mode = fs.ModeIrregular
	}
	return stamp{Mode: mode, Size: s.Size, Modified: s.Mtim.Nano(), Changed: s.Ctim.Nano(), Inode: s.Ino}
}

func stampOf(path string) stamp { return stampAt(unix.AT_FDCWD, path) }

// settled reports whether a change after the given time must give another stamp.
// File systems keep a coarse clock, and some count whole seconds.
func (s stamp) settled(at time.Time) bool {
	tick := 20 * time.Millisecond
	if s.Changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return at.UnixNano()-s.Changed > int64(tick)
}

// remembered is a value that depends only on some files.
type remembered[T any] struct {
	value  T
	stamps string
}

// get reads the value again unless all of the files are as they were.
func (r *remembered[T]) get(files []string, read func() (T, error)) (_ T, err error) {
	var stamps strings.Builder
	now, settled := time.Now(), true
	for _, name := range files {
		s := stampOf(name)
		settled = settled && s.settled(now)
		fmt.Fprintln(&stamps, name, s)
	}
	if stamps.String() != r.stamps {
		r.stamps = ""
		if r.value, err = read(); err == nil && settled {
			r.stamps = stamps.String()
		}
	}
	return r.value, err
}

// foldersIn lists a folder and those below it. Git replaces a ref by a rename, which
// changes its folder's stamp.
func foldersIn(root string) (folders []string) {
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, name)
		}
		return nil
	})
	return folders
}
