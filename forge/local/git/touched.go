package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// Bounds on what a model is told of a branch's history.
const (
	mostTold   = 50
	mostTraced = 200
	mostHunks  = 20
)

// History is what a model needs to fold changes into a branch's commits, or to rewrite them.
type History struct {
	// Last is the branch's last commit, if it may be rewritten.
	Last *step.Recorded
	// Text is Markdown of bounded size.
	Text string
}

// rewritable returns the newest of the branch's commits that may be rewritten, oldest first.
func (r *Repo) rewritable(ctx context.Context, head Head) ([]step.Recorded, error) {
	if head.Branch == "" || head.Commit == "" {
		return nil, nil
	}
	c, err := r.config(ctx)
	if err != nil {
		return nil, err
	}
	targets, err := r.targetsOf(ctx, c, head.Branch)
	if err != nil {
		return nil, err
	}
	return r.ownCommits(ctx, head.Commit, targets, mostTold)
}

// history lists the commits, and which of them last touched each uncommitted hunk of the files.
func (r *Repo) history(ctx context.Context, own []step.Recorded, files []domain.Path) (History, error) {
	if len(own) == 0 {
		return History{}, nil
	}
	var b report
	var list, touched strings.Builder
	for _, commit := range own {
		fmt.Fprintf(&list, "%s %.200s\n", domain.ShortID(commit.ID), domain.OneLine(commit.Original("").Subject))
	}
	b.add("This branch's own commits, oldest first", list.String())
	files = files[:min(len(files), mostTraced)]
	traces, err := r.trace(ctx, own, files)
	for _, name := range files {
		if touched.Len() < listBudget {
			touched.WriteString(describeTraces(name, traces[name]))
		}
	}
	b.add("The commit that last touched each hunk, by its lines in the working file (the others build on none of them)", touched.String())
	return History{Last: &own[len(own)-1], Text: b.String()}, err
}

// trace follows an uncommitted hunk back through the commits.
type trace struct {
	// working are its lines in the working file, and at those that it changes in the commit that has been reached.
	working, at lineSpan
	// commit is the one that last touched them, once that is known.
	commit *step.Recorded
}

// trace reads the commits' diffs, newest first, until each hunk has met one that touches it.
func (r *Repo) trace(ctx context.Context, own []step.Recorded, files []domain.Path) (map[domain.Path][]trace, error) {
	traces, open := map[domain.Path][]trace{}, 0
	if len(files) == 0 {
		return nil, nil
	}
	err := r.eachFilesHunks(ctx, diffArgs("HEAD"), files, func(_ string, name domain.Path, hunks []hunk) bool {
		for _, h := range hunks[:min(len(hunks), mostHunks)] {
			traces[name], open = append(traces[name], trace{working: h.after.around(), at: h.before.around()}), open+1
		}
		return true
	})
	if err != nil || open == 0 {
		return nil, err
	}
	log := logArgs("--first-parent", "--diff-merges=first-parent", "--root", "--no-follow", "--format=%x01%H", rangeOf(own))
	return traces, r.eachFilesHunks(ctx, log, files, func(id string, name domain.Path, hunks []hunk) bool {
		at := slices.IndexFunc(own, func(c step.Recorded) bool { return c.ID == id })
		for i, t := range traces[name] {
			if t.commit == nil && at >= 0 && traces[name][i].meets(hunks) {
				traces[name][i].commit, open = &own[at], open-1
			}
		}
		return open > 0
	})
}

// meets reports whether a commit's hunks touch the lines, and otherwise moves to where those were before it.
func (t *trace) meets(hunks []hunk) bool {
	now := t.at
	for _, h := range hunks {
		if h.after.length() > 0 && h.after.from <= now.to && now.from <= h.after.to {
			return true
		}
		if h.after.to < now.from {
			t.at.from += h.before.length() - h.after.length()
		}
		if h.after.to < now.to {
			t.at.to += h.before.length() - h.after.length()
		}
	}
	return false
}

// describeTraces leaves out the lines that a merge has brought, which are not the branch's own.
func describeTraces(name domain.Path, traces []trace) (text string) {
	whole := !slices.ContainsFunc(traces, func(t trace) bool { return t.commit != traces[0].commit })
	for _, t := range traces {
		switch {
		case t.commit == nil || t.commit.IsMerge():
		case whole:
			return fmt.Sprintf("%s: %s\n", name, domain.ShortID(t.commit.ID))
		default:
			text += fmt.Sprintf("%s:%d-%d: %s\n", name, t.working.from, t.working.to, domain.ShortID(t.commit.ID))
		}
	}
	return text
}

func rangeOf(commits []step.Recorded) string {
	return strings.TrimPrefix(commits[0].Parent()+".."+commits[len(commits)-1].ID, "..")
}
