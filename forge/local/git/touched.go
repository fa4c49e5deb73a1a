package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/domain"
	"docket/domain/step"
)

// Bounds on what a model is told of a branch's history.
const (
	mostTold   = 50
	mostBlamed = 20
	mostTraced = 200
)

// History is what a model needs to fold changes into a branch's commits, or to rewrite them.
type History struct {
	// Last is the branch's last commit, if it may be rewritten.
	Last *step.Recorded
	// Text is Markdown of bounded size.
	Text string
}

// History lists the commits that may be rewritten, and which of them last touched
// each uncommitted hunk of the files.
func (r *Repo) History(ctx context.Context, head Head, files []domain.Path) (History, error) {
	if head.Branch == "" || head.Commit == "" {
		return History{}, nil
	}
	c, err := r.config(ctx)
	if err != nil {
		return History{}, err
	}
	targets, err := r.targetsOf(ctx, c, head.Branch)
	if err != nil {
		return History{}, err
	}
	own, err := r.ownCommits(ctx, head.Commit, targets, mostTold)
	if len(own) == 0 {
		return History{}, err
	}
	var b report
	var list strings.Builder
	for _, commit := range own {
		fmt.Fprintf(&list, "%s %.200s\n", domain.ShortID(commit.ID), domain.OneLine(commit.Original("").Subject))
	}
	b.add("This branch's own commits, oldest first", list.String())
	touched, err := r.lastTouched(ctx, own, files[:min(len(files), mostTraced)])
	b.add("The commit that last touched each hunk, by its lines in the working file (the others build on none of them)", touched)
	return History{Last: &own[len(own)-1], Text: b.String()}, err
}

// touch is the newest of a branch's commits that changed a file.
type touch struct {
	path   domain.Path
	commit string
	// created says that the commit added the file, so that all lines are its own.
	created bool
}

func (r *Repo) lastTouched(ctx context.Context, own []step.Recorded, files []domain.Path) (string, error) {
	touches, err := r.touches(ctx, own, files)
	told := make([]string, len(touches))
	var blaming errgroup.Group
	blaming.SetLimit(4)
	blamed := 0
	for i, t := range touches {
		told[i] = fmt.Sprintf("%s: %s\n", t.path, domain.ShortID(t.commit))
		if !t.created && blamed < mostBlamed {
			blamed++
			blaming.Go(func() error {
				if hunks, err := r.blameHunks(ctx, own, t.path); err == nil { // Otherwise the file's own last commit will do.
					told[i] = hunks
				}
				return ctx.Err()
			})
		} else if !t.created {
			told[i] = fmt.Sprintf("%s: %s, for the file as a whole\n", t.path, domain.ShortID(t.commit))
		}
	}
	if err == nil {
		err = blaming.Wait()
	}
	return strings.Join(told, ""), err
}

// touches returns one for each of the files that the commits change.
func (r *Repo) touches(ctx context.Context, own []step.Recorded, files []domain.Path) (found []touch, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	args := []string{"--literal-pathspecs", "log", "--first-parent", "--diff-merges=off", "--root", "--no-follow", "--no-renames", "--no-show-signature", "--name-status", "-z", "--format=%H", rangeOf(own), "--"}
	for _, name := range files {
		args = append(args, string(name))
	}
	out, err := r.git(ctx, args...)
	var commit string
	for records := split(out, nul); len(records) > 0; records = records[1:] {
		letter := strings.TrimSpace(records[0])
		if len(letter) > 1 || len(records) == 1 {
			commit = letter
			continue
		}
		records = records[1:]
		if name := domain.Path(records[0]); !slices.ContainsFunc(found, func(t touch) bool { return t.path == name }) {
			found = append(found, touch{name, commit, letter == "A"})
		}
	}
	return found, err
}

func rangeOf(commits []step.Recorded) string {
	return strings.TrimPrefix(commits[0].Parent()+".."+commits[len(commits)-1].ID, "..")
}

// blameHunks has a line for each hunk of a file that builds on one of the commits.
func (r *Repo) blameHunks(ctx context.Context, own []step.Recorded, name domain.Path) (string, error) {
	const mostHunks = 20
	runs, err := r.blameRuns(ctx, own, name)
	if err != nil {
		return "", err
	}
	var told []string
	args := slices.Concat([]string{"-c", bigFiles, "--literal-pathspecs"}, diffArgs("--no-renames", "--unified=0", "--inter-hunk-context=0", "HEAD", "--", string(name)))
	err = r.eachSection(ctx, args, "@@ ", maxLine, func(hunk section) bool {
		if f := strings.Fields(hunk.text); f[0] == "@@" && len(f) > 2 {
			from, to := lineRange(f[1])
			if newest := runs.newest(from, to); newest >= 0 {
				from, to = lineRange(f[2])
				told = append(told, fmt.Sprintf("%s:%d-%d: %s\n", name, from, to, domain.ShortID(own[newest].ID)))
			}
		}
		return len(told) < mostHunks
	})
	return strings.Join(told, ""), err
}

// lineRange reads one side of a hunk's header. A side without lines stands for the two around it.
func lineRange(side string) (from, to int) {
	start, count, counted := strings.Cut(side[1:], ",")
	from, _ = strconv.Atoi(start) // Git prints numbers.
	n, _ := strconv.Atoi(count)
	switch {
	case !counted:
		return from, from
	case n == 0:
		return from, from + 1
	}
	return from, from + n - 1
}

// blameRun is lines of a file that one commit wrote, given by its place among the branch's.
type blameRun struct{ commit, from, to int }

type blameRuns []blameRun

func (runs blameRuns) newest(from, to int) int {
	newest := -1
	for _, run := range runs {
		if run.from <= to && from <= run.to {
			newest = max(newest, run.commit)
		}
	}
	return newest
}

func (r *Repo) blameRuns(ctx context.Context, own []step.Recorded, name domain.Path) (runs blameRuns, err error) {
	args := []string{"blame", "--incremental", "--no-textconv", "--ignore-revs-file=", rangeOf(own), "--", string(name)}
	err = r.eachSection(ctx, args, eachLine, maxLine, func(line section) bool {
		var id string
		var was, from, n int
		if read, _ := fmt.Sscan(line.text, &id, &was, &from, &n); read == 4 {
			runs = append(runs, blameRun{slices.IndexFunc(own, func(c step.Recorded) bool { return c.ID == id }), from, from + n - 1})
		}
		return true
	})
	return runs, err
}

// mergeMessage returns the one that git has prepared for the merge in progress.
func (r *Repo) mergeMessage() string {
	text, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_MSG")) // The model can do without.
	return string(text[:min(len(text), 4<<10)])
}
