package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// ErrTreesGone says that the repository no longer has the trees to compare.
var ErrTreesGone = errors.New("the repository no longer has those trees")

// offline keeps git from fetching into a partial clone.
var offline = []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}

// CommitAt returns the whole id of the commit whose id starts so, or "". It fetches nothing.
func (r *Repo) CommitAt(ctx context.Context, prefix string) string {
	id, _ := r.Line(ctx, raw.Command{Args: []string{"rev-parse", "--quiet", "--verify", "--end-of-options", prefix + "^{commit}"}, Env: offline})
	return id
}

// TreeDiff visits the patch of each file whose lines differ between two trees, cut after
// limit bytes. It changes nothing, and fetches nothing into a partial clone.
func (r *Repo) TreeDiff(ctx context.Context, from, to string, limit int, visit func(file domain.Path, patch string)) error {
	for _, tree := range []string{from, to} {
		if _, err := r.Output(ctx, raw.Command{Args: []string{"cat-file", "-e", "--", tree}, Env: offline}); ExitCode(err) > 0 {
			return ErrTreesGone
		}
	}
	command := raw.Command{Args: diffArgs("-M", "--end-of-options", from, to, "--"), Env: offline}
	return r.eachSectionOf(ctx, command, fileMarker, limit, func(file section) bool {
		if file.header() != file.text {
			visit(file.path(), file.text)
		}
		return true
	})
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
