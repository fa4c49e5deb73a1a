package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	names, err := r.Git(ctx, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags", "refs/remotes")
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
	out, err := r.Git(ctx, "-c", "remote.docket-unnamed.url="+remote, "remote", "--verbose")
	for _, line := range lines(out) {
		if rest, ok := strings.CutPrefix(line, "docket-unnamed\t"); ok && strings.HasSuffix(rest, " (push)") {
			return []string{publicURL(strings.TrimSuffix(rest, " (push)"))}, err
		}
	}
	return []string{publicURL(remote)}, err
}

// DefaultBranch returns that of a remote, given by name or URL, or "" if it has
// none. It asks the remote only if the clone has no record.
func (r *Repo) DefaultBranch(ctx context.Context, remote string) (string, error) {
	prefix := "refs/remotes/" + remote + "/"
	if ref, err := r.Git(ctx, "symbolic-ref", "--quiet", "--", prefix+"HEAD"); err == nil {
		return strings.TrimPrefix(ref, prefix), nil
	}
	out, err := r.Git(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	ref, _, _ := strings.Cut(strings.TrimPrefix(out, "ref: "), "\t")
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch, err
	}
	return "", err
}

// Provenance returns the URL and the name of the remote's branch that a revision
// stands for, if the remote confirms that its branch holds that commit.
func (r *Repo) Provenance(ctx context.Context, revision string) (url, branch string, err error) {
	ref, _ := r.Git(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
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

// Version is a file as one revision has it.
type Version struct {
	// Revision is HEAD, or a short name such as origin/main.
	Revision string
	Content  []byte
}

// maxVersion is how much of a Version is read.
const maxVersion = 1 << 20

// Versions returns a small file at the top of the tree as HEAD and the remotes'
// default branches have it. Where the clone has no record of a remote's, the
// usual names count.
func (r *Repo) Versions(ctx context.Context, name string, usual []string) (versions []Version, err error) {
	revisions, err := r.defaultRefs(ctx, usual)
	if err != nil {
		return nil, err
	}
	revisions = append([]string{"HEAD"}, revisions...)
	questions := strings.NewReader(strings.Join(revisions, ":"+name+"\n") + ":" + name + "\n")
	err = r.Stream(ctx, Command{Args: []string{"cat-file", "--batch=%(objectsize)", "--follow-symlinks"}, Stdin: questions}, func(out io.Reader) error {
		answers := bufio.NewReader(out)
		for _, revision := range revisions {
			content, err := readAnswer(answers)
			if err != nil {
				return err
			} else if content != nil {
				versions = append(versions, Version{Revision: strings.TrimPrefix(revision, "refs/remotes/"), Content: content})
			}
		}
		_, err := io.Copy(io.Discard, answers)
		return err
	})
	return versions, err
}

// readAnswer returns the next object of git cat-file, or nil if it is missing.
func readAnswer(answers *bufio.Reader) ([]byte, error) {
	header, err := answers.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscan(header[strings.LastIndexByte(header, ' ')+1:], &size); err != nil {
		return nil, fmt.Errorf("git cat-file printed %q", header)
	}
	content := make([]byte, min(size, maxVersion))
	if _, err := io.ReadFull(answers, content); err != nil {
		return nil, err
	}
	_, err = answers.Discard(size - len(content) + len("\n"))
	return content, err
}

// DefaultBranches returns those of all the remotes, as far as the clone knows them.
func (r *Repo) DefaultBranches(ctx context.Context, usual []string) (names []string, err error) {
	refs, err := r.defaultRefs(ctx, usual)
	for _, ref := range refs {
		_, name, _ := strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		names = append(names, name)
	}
	return names, err
}

func (r *Repo) defaultRefs(ctx context.Context, usual []string) (refs []string, err error) {
	args := []string{"for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD"}
	for _, name := range usual {
		args = append(args, "refs/remotes/*/"+name)
	}
	out, err := r.Git(ctx, args...)
	var recorded []string // HEAD sorts before the names in lower case.
	for _, line := range lines(out) {
		ref, target, _ := strings.Cut(line, " ")
		if remote := filepath.Dir(ref); target != "" {
			refs, recorded = append(refs, target), append(recorded, remote)
		} else if !slices.Contains(recorded, remote) {
			refs = append(refs, ref)
		}
	}
	return refs, err
}
