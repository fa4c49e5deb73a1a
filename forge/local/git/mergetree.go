package git

import (
	"context"
	"strings"

	"docket/domain"
	"docket/forge/local/internal/raw"
)

// MergeTree merges two commits as git merge would, and touches no file, index or
// ref. It returns the tree, which is of no use if there are conflicts.
func (r *Repo) MergeTree(ctx context.Context, ours, theirs string) (tree string, conflicts []domain.Path, err error) {
	return r.mergeTree(ctx, "--end-of-options", ours, theirs)
}

func (r *Repo) mergeTree(ctx context.Context, args ...string) (tree string, conflicts []domain.Path, err error) {
	in, c := r, raw.Command{Args: append([]string{"merge-tree", "--write-tree", "--no-messages", "--name-only", "-z"}, args...)}
	if r.hookless {
		if in, c, err = r.withoutDrivers(ctx, c); err != nil {
			return "", nil, err
		}
	}
	out, err := in.Output(ctx, c)
	records := split(out, nul)
	if len(records) == 0 || err != nil && ExitCode(err) != 1 {
		return "", nil, err
	}
	for _, name := range records[1:] {
		conflicts = append(conflicts, domain.Path(name))
	}
	if err != nil && len(conflicts) == 0 { // A conflict between renamed folders names no file.
		conflicts = []domain.Path{"."}
	}
	return records[0], conflicts, nil
}

// withoutDrivers has a merge treat files as text, as a forge does, where git would run a merge driver or
// a filter. It then runs in the git folder, since git writes a driver's input to the folder that it is in.
func (r *Repo) withoutDrivers(ctx context.Context, c raw.Command) (*Repo, raw.Command, error) {
	settings, err := r.config(ctx)
	in := *r
	c.Args = append([]string{"-c", "merge.renormalize=false"}, c.Args...)
	for key := range settings {
		if strings.HasPrefix(key, "merge.") && strings.HasSuffix(key, ".driver") {
			in.Top, c.Args = r.GitDir, append([]string{"--config-env=" + key + "=DOCKET_MERGE_DRIVER"}, c.Args...)
			c.Env = []string{"DOCKET_MERGE_DRIVER=git merge-file --quiet %A %O %B", "GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + r.GitDir}
		}
	}
	return &in, c, err
}
