package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// ErrTreesGone says that the repository no longer has the trees to compare.
var ErrTreesGone = errors.New("the repository no longer has those trees")

// offline keeps git from fetching into a partial clone.
var offline = []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}

// TreeDiff returns the patch between two trees, cut after limit bytes. It
// changes nothing, and fetches nothing into a partial clone.
func (r *Repo) TreeDiff(ctx context.Context, from, to string, limit int64) (patch []byte, err error) {
	for _, tree := range []string{from, to} {
		if _, err := r.Output(ctx, raw.Command{Args: []string{"cat-file", "-e", "--", tree}, Env: offline}); ExitCode(err) > 0 {
			return nil, ErrTreesGone
		}
	}
	err = r.Stream(ctx, raw.Command{Args: diffArgs("-M", "--end-of-options", from, to, "--"), Env: offline}, func(output io.Reader) (err error) {
		patch, err = io.ReadAll(io.LimitReader(output, limit))
		return err
	})
	return patch, err
}

// Patches returns a function that gives each commit's diff, or else why it cannot
// be had, within one budget of bytes. It leaves out the files that may hold secrets.
func (r *Repo) Patches(ctx context.Context, budget int) func(step.Commit) (diff, problem string) {
	return func(c step.Commit) (diff, problem string) {
		files, whole := filesByPath(c.Files), true
		var text strings.Builder
		command := raw.Command{Args: append([]string{"-c", bigFiles}, diffArgs("-M", "--end-of-options", c.Base, c.Tree, "--")...), Env: offline}
		err := r.eachSectionOf(ctx, command, fileMarker, max(budget/2, smallestShare), func(file section) bool {
			if f := files[file.path()]; file.cut || step.LooksSecret(f.Path) || step.LooksSecret(f.From) || f.MayLeak() {
				whole = false
			} else {
				text.WriteString(file.text)
				budget -= len(file.text)
			}
			whole = whole && budget > 0
			return budget > 0
		})
		if ExitCode(err) > 0 {
			return "", "The diff cannot be shown: " + ErrTreesGone.Error() + "."
		} else if err != nil || !whole {
			problem = fmt.Sprintf("Long diffs and likely secrets are left out. For all: git diff %s %s", domain.ShortID(c.Base), domain.ShortID(c.Tree))
		}
		return text.String(), problem
	}
}
