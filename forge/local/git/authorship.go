package git

import (
	"context"
	"slices"
	"strings"
)

// MadeHere reports whether this repository has the commit, and its user is the
// committer of all that the commit adds to since and to the remotes' branch target.
func (r *Repo) MadeHere(ctx context.Context, commit, since, target string) (bool, error) {
	if id, err := r.Resolve(ctx, commit+"^{commit}"); id == "" {
		return false, err
	}
	user, err := r.git(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return false, err
	}
	committers, err := r.git(ctx, "rev-list", "--ignore-missing", "--no-commit-header", "--format=<%ce>", commit, "--not", since, "--remotes=*/"+target, "--")
	return !slices.ContainsFunc(lines(committers), func(address string) bool { return !strings.Contains(user, address) }), err
}

// Fetched reports whether any of what commit adds to since reached the remote's
// branch by a push from elsewhere, as the tracking branch's reflog shows.
func (r *Repo) Fetched(ctx context.Context, remote, branch, commit, since string) (bool, error) {
	tracking := "refs/remotes/" + remote + "/" + branch
	if id, err := r.Resolve(ctx, tracking); id == "" {
		return false, err
	}
	updates, err := r.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", tracking, "--")
	if err != nil {
		return false, err
	}
	added, err := r.git(ctx, "rev-list", "--ignore-missing", commit, "--not", since, "--")
	return slices.ContainsFunc(lines(updates), func(update string) bool {
		id, how, _ := strings.Cut(update, " ")
		return how != "update by push" && strings.Contains(added, id)
	}), err
}
