package git

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"docket/forge/local/internal/raw"
)

// disguises holds the replacement refs of trials. Git heeds them only when it is told to.
const disguises = "refs/docket-trial/"

// disguise returns a variable under which git takes the commit head to hold tree.
// So a hook finds staged only its own commit's changes, although the commits
// before it have not been made.
func (r *Repo) disguise(ctx context.Context, head, tree string) (variable string, remove func(), err error) {
	original, err := r.Output(ctx, raw.Git("cat-file", "commit", head))
	if err != nil {
		return "", nil, err
	}
	_, rest, _ := strings.Cut(original, "\n")
	id, err := r.Line(ctx, raw.Command{Args: []string{"hash-object", "-w", "--literally", "-t", "commit", "--stdin"}, Stdin: strings.NewReader("tree " + tree + "\n" + rest)})
	if err != nil {
		return "", nil, err
	}
	r.removeOldDisguises(ctx)
	base := fmt.Sprintf("%s%d-%s/", disguises, time.Now().Unix(), rand.Text()[:8])
	remove = func() { _ = r.updateQuietly(context.WithoutCancel(ctx), "-d", base+head) } // A later trial tries again.
	return "GIT_REPLACE_REF_BASE=" + base, remove, r.updateQuietly(ctx, base+head, id)
}

// removeOldDisguises removes those that a killed process has left. No hook runs for that long.
func (r *Repo) removeOldDisguises(ctx context.Context) {
	refs, _ := r.git(ctx, "for-each-ref", "--format=%(refname)", disguises)
	for _, ref := range lines(refs) {
		if ref < fmt.Sprint(disguises, time.Now().Add(-time.Hour).Unix()) {
			_ = r.updateQuietly(ctx, "-d", ref)
		}
	}
}

// updateQuietly keeps a ref that is none of the user's from their reference-transaction hook.
func (r *Repo) updateQuietly(ctx context.Context, args ...string) error {
	_, err := r.git(ctx, append([]string{"-c", "core.hooksPath=" + os.DevNull, "update-ref"}, args...)...)
	return err
}
