package git

import (
	"context"
	"fmt"
	"strings"
	"time"

	"docket/domain"
)

// Blamed is where a line of a working file comes from.
type Blamed struct {
	// Commit and Committed are zero for a line that is not committed.
	Commit    string
	Committed time.Time
	// Path is the file's name in that commit.
	Path domain.Path
}

// BlameLine runs git blame on one line of a file, named from the top.
func (r *Repo) BlameLine(ctx context.Context, path domain.Path, line int) (Blamed, error) {
	out, err := r.git(ctx, "-c", "core.quotePath=false", "blame", "--porcelain", "--no-textconv", fmt.Sprintf("-L%d,%d", line, line), "--", string(path))
	if err != nil {
		if tracked, _ := r.git(ctx, "ls-files", "--", ":(literal)"+string(path)); tracked == "" || r.Root(ctx) == "" {
			return Blamed{Path: path}, nil
		}
		return Blamed{}, err
	}
	field := func(name string) string {
		_, rest, _ := strings.Cut(out, "\n"+name+" ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	blamed := Blamed{Path: domain.ParsePath(field("filename"))}
	if id, _, _ := strings.Cut(out, " "); strings.Trim(id, "0") != "" {
		blamed.Commit, blamed.Committed = id, timeOf(field("committer-time"))
	}
	return blamed, nil
}
