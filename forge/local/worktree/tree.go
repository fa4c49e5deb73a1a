package worktree

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/journal"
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
	head     remembered[journal.Head]
	index    remembered[index]
	refs     remembered[refs]
	config   remembered[config]
	commits  commitCache
	// passedOver holds when each ignored folder was found to be too full, or not worth saving.
	passedOver map[domain.Path]time.Time
	// outlines are those of the files that the agent has read.
	outlines map[domain.Path]outline
	// bulk is the long list of files that notes refer to.
	bulk bulk
}

func newTree(repo git.Repo, store *journalstore.Store) *tree {
	t := plainFolder(repo.Top, store)
	t.Repo, t.trackedOnly = repo, repo.Top == locate.Real(os.Getenv("HOME"))
	t.passedOver, t.outlines = map[domain.Path]time.Time{}, map[domain.Path]outline{}
	return t
}

// plainFolder returns one whose files are read and written as a working tree's are, without git.
func plainFolder(dir string, store *journalstore.Store) *tree {
	return &tree{Repo: git.Repo{Top: dir}, store: store, files: map[domain.Path]file{}}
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
