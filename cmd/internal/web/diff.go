package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"docket/domain"
	"docket/forge/local/git"
	"docket/projections/view"
)

// maxPatch is how many bytes of diff one page shows.
const maxPatch = 1 << 20

// diff is one commit's changes, or why they cannot be shown. The log holds only
// the ids of trees, so their content comes from the repository.
type diff struct {
	Files   []fileDiff
	Problem string
}

type fileDiff struct {
	Path  domain.Path
	Lines []diffLine
}

// diffLine has the number 0 on a side that lacks it.
type diffLine struct {
	Class, Text string
	Old, New    int64
}

func diffsOf(ctx context.Context, folder string, sections view.Document) []diff {
	diffs, room := make([]diff, len(sections)), maxPatch
	repo, unopened := git.Open(ctx, folder)
	for i, s := range sections {
		if s.Commit == nil {
			continue
		} else if unopened != nil {
			diffs[i].Problem = fmt.Sprintf("The diff cannot be shown: it comes from the repository, which is no longer at %s.", folder)
			continue
		}
		patch, err := repo.TreeDiff(ctx, s.Commit.Base, s.Commit.Tree, int64(room)+1)
		switch {
		case errors.Is(err, git.ErrTreesGone):
			diffs[i].Problem = "The diff cannot be shown: the repository no longer has this proposal's trees. Git removes, in time, what no commit refers to."
		case err != nil:
			diffs[i].Problem = "The diff cannot be shown: " + err.Error()
		case len(patch) > room:
			diffs[i].Problem = fmt.Sprintf("A page shows at most 1 MiB of diff. To see this one, run: git diff %s %s", s.Commit.Base, s.Commit.Tree)
		default:
			diffs[i], room = parse(patch), room-len(patch)
		}
	}
	return diffs
}

func parse(patch []byte) (d diff) {
	files, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return diff{Problem: "The diff cannot be shown: " + err.Error()}
	}
	for _, file := range files {
		var lines []diffLine
		for _, fragment := range file.TextFragments {
			lines = append(lines, numbered(fragment)...)
		}
		if len(lines) > 0 {
			d.Files = append(d.Files, fileDiff{domain.Path(cmp.Or(file.NewName, file.OldName)), lines})
		}
	}
	return d
}

func numbered(fragment *gitdiff.TextFragment) []diffLine {
	lines := []diffLine{{Class: "hunk", Text: fragment.Header()}}
	before, after := fragment.OldPosition, fragment.NewPosition
	for _, line := range fragment.Lines {
		shown := diffLine{Text: strings.TrimSuffix(line.String(), "\n")}
		shown.Class = map[gitdiff.LineOp]string{gitdiff.OpAdd: "added", gitdiff.OpDelete: "removed"}[line.Op]
		if line.Old() {
			shown.Old, before = before, before+1
		}
		if line.New() {
			shown.New, after = after, after+1
		}
		lines = append(lines, shown)
	}
	return lines
}
