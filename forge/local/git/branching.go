package git

import (
	"bytes"
	"context"
	"slices"
	"strings"
)

// Added returns the commits that head has beyond the remotes' branch target,
// oldest first. A head that this repository lacks has none.
func (r *Repo) Added(ctx context.Context, head, target string) ([]string, error) {
	out, err := r.git(ctx, "rev-list", "--ignore-missing", "--reverse", "--topo-order", head, "--not", "--remotes=*/"+target, "--")
	return lines(out), err
}

// ForkPoint returns the newest commit that head shares with the remotes' branch target, or "".
func (r *Repo) ForkPoint(ctx context.Context, head, target string) (string, error) {
	out, err := r.git(ctx, "rev-list", "--ignore-missing", "--boundary", "--topo-order", head, "--not", "--remotes=*/"+target, "--")
	for _, line := range lines(out) {
		if id, boundary := strings.CutPrefix(line, "-"); boundary {
			return id, err
		}
	}
	return "", err
}

// Latest returns a file as a remote's branch has it now, or nil. The tracking branch
// follows only if it has another version, so that the user's own fetches meet no lock.
func (r *Repo) Latest(ctx context.Context, on Target, name string) (content []byte, _ error) {
	tip, err := r.fetchTip(ctx, on.Remote, on.Branch)
	if tip == "" || err != nil {
		return nil, err
	}
	versions, err := r.versionsAt(ctx, name, []string{tip})
	if err != nil {
		return nil, err
	} else if len(versions) > 0 {
		content = versions[0].Content
	}
	tracked, _ := r.versionsAt(ctx, name, []string{trackingPrefix + on.Remote + "/" + on.Branch}) // A URL has no tracking branches.
	if len(tracked) > 0 && !bytes.Equal(tracked[0].Content, content) {
		_, err = r.Refresh(ctx, on)
	}
	return content, err
}

// LocalOnly returns the commits of tip that neither a remote nor one of the others has.
// A revision that is empty or missing has none.
func (r *Repo) LocalOnly(ctx context.Context, tip string, others ...string) ([]string, error) {
	others = slices.DeleteFunc(others, func(other string) bool { return other == "" })
	out, err := r.git(ctx, slices.Concat([]string{"rev-list", "--ignore-missing", tip, "--not", "--remotes"}, others, []string{"--"})...)
	return lines(out), err
}
