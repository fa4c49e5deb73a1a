package git

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Taken is a file that a commit would take.
type Taken struct {
	Path domain.Path
	// Status is git's letter: A, M, D or T.
	Status string
	// Staged says that the commit takes it as the index has it, not the working file.
	Staged bool
}

// WouldCommit lists what a commit would take after the staging, which is not
// carried out: that would copy the files into the repository.
func (r *Repo) WouldCommit(ctx context.Context, staging []classify.Staging) ([]Taken, error) {
	taken := map[domain.Path]Taken{}
	out, err := r.Output(ctx, raw.Command{Args: []string{"diff", "--cached", "--name-status", "-z", "--no-renames", "--ignore-submodules=dirty"}})
	for pair := range slices.Chunk(split(out, nul), 2) {
		path := domain.Path(pair[len(pair)-1])
		taken[path] = Taken{Path: path, Status: pair[0], Staged: true}
	}
	for _, s := range staging {
		if err == nil {
			err = r.imagine(ctx, s, taken)
		}
	}
	return slices.SortedFunc(maps.Values(taken), func(a, b Taken) int { return strings.Compare(string(a.Path), string(b.Path)) }), err
}

func (r *Repo) imagine(ctx context.Context, s classify.Staging, taken map[domain.Path]Taken) error {
	args := []string{"-C", s.Dir, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "--untracked-files=no"}
	if s.Untracked || s.Unstages {
		args = append(args, "--untracked-files=all")
	}
	if s.Ignored {
		args = append(args, "--ignored")
	}
	out, err := r.Output(ctx, raw.Command{Args: slices.Concat(args, []string{"--"}, s.Paths)})
	for _, record := range split(out, nul) {
		letters, path := record[:2], domain.Path(strings.TrimSuffix(record[len("XY "):], "/"))
		switch {
		case s.Unstages, letters == "AD":
			delete(taken, path)
		case strings.ContainsAny(letters, "?!A"):
			taken[path] = Taken{Path: path, Status: "A"}
		case strings.Contains(letters, "D"):
			taken[path] = Taken{Path: path, Status: "D"}
		default:
			taken[path] = Taken{Path: path, Status: "M"}
		}
	}
	return err
}

// Unpushed lists the commits of the revisions that no tracking branch of the
// remote has. A remote given as a URL has none, so any remote's will do.
func (r *Repo) Unpushed(ctx context.Context, remote string, revisions ...string) (step.Span, error) {
	known := "--remotes=" + remote
	if strings.ContainsAny(remote, ":/") {
		known = "--remotes"
	}
	return r.span(ctx, slices.Concat([]string{"--not", known, "--not", "--end-of-options"}, revisions)...)
}

// Beyond lists the commits that tip has and the others lack. One of the others
// that does not exist has none.
func (r *Repo) Beyond(ctx context.Context, tip string, others ...string) (step.Span, error) {
	args := []string{"--ignore-missing", "--end-of-options", tip}
	for _, other := range others {
		args = append(args, "^"+other)
	}
	return r.span(ctx, args...)
}

// WouldDrop lists the commits that a rebase or a reset would take off its branch.
func (r *Repo) WouldDrop(ctx context.Context, replay classify.Replay) (step.Span, error) {
	leaving, err := r.git(ctx, "rev-list", "--no-merges", "--end-of-options", replay.Tip, "^"+replay.Onto, "--")
	if err != nil || leaving == "" {
		return step.Span{}, err
	}
	replayed, err := r.git(ctx, "rev-list", "--cherry-pick", "--right-only", "--end-of-options", replay.Upstream+"..."+replay.Tip, "--")
	kept := map[string]bool{}
	for _, id := range lines(replayed) {
		kept[id] = true
	}
	dropped := slices.DeleteFunc(lines(leaving), func(id string) bool { return kept[id] })
	if err != nil || len(dropped) == 0 {
		return step.Span{}, err
	}
	newest, err := r.span(ctx, append([]string{"--no-walk"}, dropped[:min(len(dropped), maxListed)]...)...)
	return step.Span{Newest: newest.Newest, Count: len(dropped)}, err
}

// maxListed is how many commits of a span are listed.
const maxListed = 50

// span lists and counts the commits that git rev-list finds for the arguments.
func (r *Repo) span(ctx context.Context, args ...string) (c step.Span, err error) {
	format := []string{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H %<(200,trunc)%s", "--max-count=" + strconv.Itoa(maxListed)}
	listed, err := r.git(ctx, slices.Concat(format, args, []string{"--"})...)
	for _, line := range lines(listed) {
		id, subject, _ := strings.Cut(line, " ")
		c.Newest = append(c.Newest, step.Summary{ID: id, Subject: strings.TrimSpace(subject)})
	}
	c.Count = len(c.Newest)
	if err != nil || c.Count < maxListed {
		return c, err
	}
	count, err := r.git(ctx, slices.Concat([]string{"rev-list", "--count"}, args, []string{"--"})...)
	if err == nil {
		c.Count, err = strconv.Atoi(count)
	}
	return c, err
}
