package git

import (
	"context"
	"strings"

	"docket/domain"
	"docket/forge/local/internal/raw"
)

// editedSubmodules lists those with edits or untracked files, which no commit made here can take.
func (r *Repo) editedSubmodules(ctx context.Context) (edited []domain.Path, err error) {
	if !r.isFile(".gitmodules") {
		return nil, nil
	}
	registered, _ := r.git(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`) // It may list none.
	var paths []string
	for _, record := range split(registered, nul) {
		_, path, _ := strings.Cut(record, "\n")
		if name, err := r.Relative(domain.Path(path)); err == nil {
			paths = append(paths, ":(literal)"+string(name))
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	status := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none", "--"}
	out, err := r.Output(ctx, raw.Command{Args: append(status, paths...)})
	for _, record := range split(out, nul) {
		// The third field is S, and then a letter each for a new commit, edits and untracked files.
		if f := strings.SplitN(record, " ", 9); len(f) == 9 && f[0] == "1" && f[2][0] == 'S' && f[2][2:] != ".." {
			edited = append(edited, domain.Path(f[8]))
		}
	}
	return edited, err
}
