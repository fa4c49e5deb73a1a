package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/projections"
	"docket/projections/view"
)

// A page shows this many bytes of one file's diff, and of all together.
const maxFile, maxPage = 1 << 20, 2 << 20

// diff is the changes of one commit or step, or why they cannot be shown.
type diff struct {
	Files   []fileDiff
	Problem string
	// Command prints all of it.
	Command string
}

type fileDiff struct {
	Path  domain.Path
	Lines []diffLine
	// Problem says why it has no lines.
	Problem string
}

// diffLine has the number 0 on a side that lacks it.
type diffLine struct {
	Class, Text string
	Old, New    int64
}

// diffsOf has an entry for each section. The log holds only the ids of trees, so
// their content comes from whichever clone has them.
func (s *site) diffsOf(ctx context.Context, first projections.Entry, sections view.Document) []diff {
	diffs, room, clones := make([]diff, len(sections)), newRoom(), s.clonesOf(ctx, first)
	for i, section := range sections {
		if section.Commit == nil {
			continue
		}
		diffs[i].Problem = fmt.Sprintf("The diff cannot be shown: it comes from the repository, which is no longer at %s.", first.Repo)
		for at, c := range clones {
			found, err := room.commitDiff(ctx, &git.Repo{Top: strings.TrimSuffix(c.gitDir, "/.git")}, section.Commit)
			if err == nil {
				diffs[i], clones = found, clones[at:]
				break
			} else if !c.guessed {
				diffs[i].Problem = "The diff cannot be shown: " + explained(err)
			}
		}
	}
	return diffs
}

func explained(err error) string {
	if errors.Is(err, git.ErrTreesGone) {
		return "the repository no longer has this proposal's trees. Git removes, in time, what no commit refers to."
	}
	return err.Error()
}

// room is how many more bytes of diff fit on a page.
type room int

func newRoom() *room { return new(room(maxPage)) }

func (r *room) commitDiff(ctx context.Context, repo *git.Repo, commit *step.Commit) (diff, error) {
	d := diff{Command: fmt.Sprintf("git diff %s %s", commit.Base, commit.Tree)}
	err := repo.TreeDiff(ctx, commit.Base, commit.Tree, maxFile+1, func(file domain.Path, patch string) {
		d.Files = append(d.Files, r.fit(file, patch))
	})
	return d, err
}

// fit takes one file's patch, if there is room for it.
func (r *room) fit(path domain.Path, patch string) fileDiff {
	file := fileDiff{Path: path}
	if len(patch) > min(maxFile, int(*r)) {
		file.Problem = "Its diff does not fit on the page."
		return file
	}
	*r -= room(len(patch))
	parsed, remark, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		file.Problem = "Its lines cannot be shown."
	} else if len(parsed) == 0 {
		file.Problem = strings.TrimSpace(strings.TrimPrefix(cmp.Or(remark, patch, "No lines changed."), path.String()+":"))
	} else {
		for _, fragment := range parsed[0].TextFragments {
			file.Lines = append(file.Lines, numbered(fragment)...)
		}
	}
	return file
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
