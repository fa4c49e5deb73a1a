package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"docket/forge/local/internal/raw"
)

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
func (r *Repo) Versions(ctx context.Context, name string, usual []string) ([]Version, error) {
	revisions, err := r.defaultRefs(ctx, usual)
	if err != nil {
		return nil, err
	}
	return r.versionsAt(ctx, name, append([]string{"HEAD"}, revisions...))
}

func (r *Repo) versionsAt(ctx context.Context, name string, revisions []string) (versions []Version, err error) {
	questions := strings.NewReader(strings.Join(revisions, ":"+name+"\n") + ":" + name + "\n")
	err = r.Stream(ctx, raw.Command{Args: []string{"cat-file", "--batch=%(objectsize)", "--follow-symlinks"}, Stdin: questions}, func(out io.Reader) error {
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
	out, err := r.git(ctx, args...)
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
