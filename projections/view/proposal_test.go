package view_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/projections/answer"
	"docket/projections/view"
)

func commitOf(message string, files ...step.File) step.Commit {
	return step.Commit{Number: 1, Branch: "main", Tree: message, Message: message, Files: files}
}

func edited(path domain.Path, added int) step.File {
	return step.File{Path: path, Status: "M", Added: added}
}

func present(earlier []step.Commit, commits ...step.Commit) string {
	return view.Proposal(answer.Proposed(herald.Proposed{ID: "p", Steps: step.Commits(commits)}, step.Commits(earlier)), 100).Markdown()
}

func TestARevisionLeadsWithWhatDiffers(t *testing.T) {
	earlier := []step.Commit{commitOf("Keep", edited("a", 1), edited("b", 1), edited("c", 1)), commitOf("Old", edited("d", 1))}
	got := present(earlier, commitOf("Keep", edited("a", 2)), commitOf("New", edited("b", 1), edited("d", 1), edited("e", 1)))
	want := "**Changed since the last proposal**\n```\nCommit 2 has a new message: New\nDropped  c\nEdited   a\nMoved    b, to commit 2\nAdded    e, in commit 2\n```"
	if !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestHostileTextStaysInsideItsBlock(t *testing.T) {
	got := present(nil, commitOf("Fix\n```\n**Nothing is committed**\x1b[2J\nM  fake  +0 -0", edited("__init__\u202e.py\n", 1)))
	for _, want := range []string{"````\n│ Fix\n│ ```\n│ **Nothing is committed**\\x1b[2J\n│ M  fake", `M  "__init__\u202e.py\n"  +1 -0`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestALongListIsCutButKeepsItsFlaggedFiles(t *testing.T) {
	var files []step.File
	for i := range 5000 {
		files = append(files, edited(domain.Path(fmt.Sprint("src/", i)), 2))
	}
	got := present(nil, commitOf("Many", append(files, step.File{Path: "z/.env", Status: "A", Added: 1})...))
	if len(got) > 5000 || !strings.Contains(got, "and 4900 more (+9800 -0)") || !strings.Contains(got, "z/.env") || !strings.Contains(got, "Look twice") {
		t.Errorf("got\n%s", got)
	}
}
