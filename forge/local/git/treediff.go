package git

import (
	"context"
	"errors"
	"io"

	"docket/forge/local/internal/raw"
)

// ErrTreesGone says that the repository no longer has the trees to compare.
var ErrTreesGone = errors.New("the repository no longer has those trees")

// TreeDiff returns the patch between two trees, cut after limit bytes. It
// changes nothing, and fetches nothing into a partial clone.
func (r *Repo) TreeDiff(ctx context.Context, from, to string, limit int64) (patch []byte, err error) {
	offline := []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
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
