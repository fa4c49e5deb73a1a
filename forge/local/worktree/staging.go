package worktree

import (
	"context"

	"docket/domain"
)

// noteStaged adds to a state what git says of some tracked paths, without a look at any other file.
func (t *tree) noteStaged(ctx context.Context, s *state, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	args := []string{"--literal-pathspecs", "status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=dirty", "--untracked-files=no", "--"}
	out, err := t.git(ctx, append(args, paths...)...)
	s.Index, s.Committed, s.Unstaged, s.Stages = names{}, names{}, map[domain.Path]bool{}, true
	for _, record := range records(out, nul) {
		if record[0] == '1' || record[0] == 'u' {
			s.note(record)
		}
	}
	return err
}
