package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/command/refspec"
	"docket/domain/step"
)

// Main returns the top folder of the clone's main working tree, which names the
// clone from any of its worktrees.
func (r *Repo) Main() string {
	if r.GitDir == r.CommonDir {
		return r.Top
	}
	return strings.TrimSuffix(r.CommonDir, string(filepath.Separator)+".git")
}

// TopAround returns the top folder of the working tree around dir, or "". Unlike
// Open it starts no process, and so knows nothing of git's variables.
func TopAround(dir string) string {
	dir, _ = filepath.EvalSymlinks(dir) // A folder that is not there gives "".
	for ; filepath.Dir(dir) != dir && dir != ""; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// Clone returns all that decides where a push goes, with the branch checked out.
func (r *Repo) Clone(ctx context.Context, branch string) (refspec.Clone, error) {
	c, err := r.config(ctx)
	if err != nil {
		return refspec.Clone{}, err
	}
	names, err := r.git(ctx, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags", "refs/remotes")
	clone := refspec.Clone{Branch: branch, Config: c, Refs: map[string]bool{step.BranchRef(branch): branch != ""}}
	for _, name := range lines(names) {
		clone.Refs[name] = true
	}
	return clone, err
}

// PushURLs returns where a push to a remote, given by name or URL, goes.
func (r *Repo) PushURLs(ctx context.Context, remote string) ([]string, error) {
	remotes, err := r.Remotes(ctx)
	if named, missing := findRemote(remotes, remote); err != nil || missing == nil {
		return named.PushURLs, err
	}
	// A remote made up for the occasion has git apply pushInsteadOf.
	remotes, err = r.remotesWith(ctx, "-c", "remote.docket-unnamed.url="+remote)
	unnamed, missing := findRemote(remotes, "docket-unnamed")
	return unnamed.PushURLs, cmp.Or(err, missing)
}

// DefaultBranch returns that of a remote, given by name or URL, or "" if it has
// none. It asks the remote only if the clone has no record.
func (r *Repo) DefaultBranch(ctx context.Context, remote string) (string, error) {
	prefix := "refs/remotes/" + remote + "/"
	if ref, err := r.git(ctx, "symbolic-ref", "--quiet", "--", prefix+"HEAD"); err == nil {
		return strings.TrimPrefix(ref, prefix), nil
	}
	out, err := r.git(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	ref, _, _ := strings.Cut(strings.TrimPrefix(out, "ref: "), "\t")
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch, err
	}
	return "", err
}

// Provenance returns the URL and the name of the remote's branch that a revision
// stands for, if the remote confirms that its branch holds that commit.
func (r *Repo) Provenance(ctx context.Context, revision string) (url, branch string, err error) {
	ref, _ := r.git(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
	remotes, err := r.Remotes(ctx)
	for _, remote := range remotes {
		branch, ok := strings.CutPrefix(ref, "refs/remotes/"+remote.Name+"/")
		if !ok {
			continue
		}
		tip, err := r.fetchTip(ctx, remote.Name, branch)
		if err != nil || tip == "" {
			return "", "", err
		}
		if held, err := r.IsAncestor(ctx, ref, tip); held {
			return remote.URL, branch, err
		}
	}
	return "", "", err
}
