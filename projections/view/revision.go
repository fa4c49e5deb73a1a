package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"docket/domain"
	"docket/domain/step"
)

// differences lists how a proposal differs from the steps that it replaces.
// It is empty if those are none, or of another stage.
func differences(before, after []step.Step) (lines []string) {
	switch {
	case len(before) == 0 || len(after) == 0 || (before[0].Commit == nil) != (after[0].Commit == nil):
		return nil
	case before[0].Rewrite != nil || after[0].Rewrite != nil:
		return nil
	case after[0].Commit != nil:
		lines = commitDifferences(before, after)
	default:
		lines = requestDifferences(before, after)
	}
	if len(lines) == 0 {
		return []string{"Nothing"}
	}
	return lines
}

func commitDifferences(before, after []step.Step) (lines []string) {
	if len(before) != len(after) {
		lines = append(lines, fmt.Sprintf("%s instead of %d", domain.Count(len(after), "commit"), len(before)))
	}
	lines = append(lines, changed("Branch", before[0].Commit.Branch, after[0].Commit.Branch)...)
	for i, s := range after {
		if !slices.ContainsFunc(before, func(old step.Step) bool { return old.Commit.Message == s.Commit.Message }) {
			lines = append(lines, fmt.Sprintf("Commit %d has a new message: %s", i+1, domain.OneLine(s.Commit.Subject())))
		}
	}
	lines = append(lines, fileDifferences(sharesOf(before), sharesOf(after))...)
	sameTree := func(a, b step.Step) bool { return a.Commit.Tree == b.Commit.Tree }
	if len(lines) == 0 && !slices.EqualFunc(before, after, sameTree) {
		lines = append(lines, "The order of the commits, or the content that they build on")
	}
	return lines
}

// share is one file's part in a proposal.
type share struct {
	// commits are numbered from 1.
	commits  []int
	messages []string
	// content differs when what is committed of the file does.
	content string
}

func sharesOf(steps []step.Step) map[domain.Path]share {
	shares := map[domain.Path]share{}
	for i, s := range steps {
		for _, f := range s.Commit.Files {
			old := shares[f.Path]
			shares[f.Path] = share{
				append(old.commits, i+1), append(old.messages, s.Commit.Message),
				old.content + fmt.Sprintln(f.Status, f.Added, f.Removed, f.Size, f.Disk),
			}
		}
	}
	return shares
}

func fileDifferences(before, after map[domain.Path]share) (lines []string) {
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[path]; !kept {
			lines = append(lines, "Dropped  "+path.String())
		}
	}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		switch old, now := before[path], after[path]; {
		case old.commits == nil:
			lines = append(lines, fmt.Sprintf("Added    %s, in commit %d", path, now.commits[0]))
		case len(old.commits) != len(now.commits):
			lines = append(lines, fmt.Sprintf("Moved    %s, now in %s", path, domain.Count(len(now.commits), "commit")))
		case old.content != now.content:
			lines = append(lines, fmt.Sprintf("Edited   %s", path))
		case !slices.Equal(old.commits, now.commits) && !slices.Equal(old.messages, now.messages):
			lines = append(lines, fmt.Sprintf("Moved    %s, to commit %d", path, now.commits[0]))
		}
	}
	return lines
}

func requestDifferences(before, after []step.Step) (lines []string) {
	if old, now := step.RequestIn(before), step.RequestIn(after); old != nil && now != nil {
		lines = slices.Concat(
			changed("Repository", old.Repo.String(), now.Repo.String()),
			changed("Source", old.Source, now.Source),
			changed("Target", old.Target, now.Target),
			changed("Draft", fmt.Sprint(old.Draft), fmt.Sprint(now.Draft)),
		)
	}
	old, now := step.WishOf(before), step.WishOf(after)
	lines = append(lines, changed("Title", cmp.Or(old.Title, "the present one"), cmp.Or(now.Title, "the present one"))...)
	if old.Description != now.Description {
		lines = append(lines, "The description")
	}
	lines = slices.Concat(lines, changed("Labels", fmt.Sprint(old.Labels), fmt.Sprint(now.Labels)), changed("Reviewers", fmt.Sprint(old.Reviewers), fmt.Sprint(now.Reviewers)))
	if old, now := step.PushIn(before), step.PushIn(after); old != nil && now != nil {
		lines = slices.Concat(lines,
			changed("Commit", domain.ShortID(old.Commit), domain.ShortID(now.Commit)),
			changed("Push URL", fmt.Sprint(old.URLs), fmt.Sprint(now.URLs)))
	} else if now != nil {
		lines = append(lines, "It also pushes")
	}
	return lines
}

func changed(name, before, after string) []string {
	if before == after {
		return nil
	}
	return []string{domain.OneLine(fmt.Sprintf("%s: %s instead of %s", name, after, before))}
}
