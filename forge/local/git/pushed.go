package git

import (
	"context"
	"strings"
)

const trackingPrefix = "refs/remotes/"

// Tracking returns the commit of each remote-tracking branch, by a name such as "origin/main".
func (r *Repo) Tracking(ctx context.Context) map[string]string {
	out, _ := r.git(ctx, "for-each-ref", "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname)%(end)", trackingPrefix) // None, if git cannot say.
	tips := map[string]string{}
	for _, line := range lines(out) {
		if id, name, found := strings.Cut(line, " "+trackingPrefix); found {
			tips[name] = id
		}
	}
	return tips
}

// LastFetched reports whether what last moved a tracking branch is known not to have been a push.
func (r *Repo) LastFetched(ctx context.Context, tracking string) bool {
	last := r.movesOf(ctx, trackingPrefix+tracking, 1)
	return len(last) == 1 && last[0].Action != "update by push"
}

// PushTip asks where a push to a remote, given by name or URL, would find a branch
// or a tag, and fetches that commit. It is "" if there is no such ref.
func (r *Repo) PushTip(ctx context.Context, remote, ref string) (string, error) {
	if named, err := r.remote(ctx, remote); err == nil {
		remote = named.pushAddresses()[0]
	}
	if branch, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
		return r.fetchTip(ctx, remote, branch)
	}
	out, err := r.git(ctx, "ls-remote", "--", remote, ref)
	id, _, _ := strings.Cut(out, "\t")
	return id, err
}
