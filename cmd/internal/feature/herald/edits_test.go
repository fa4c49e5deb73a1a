package herald_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func wish(fields args) testkit.Turn {
	all := args{"sourceBranch": "topic", "targetBranch": "main"}
	maps.Copy(all, fields)
	return testkit.Call("herald_propose_request", all)
}

func TestARequestGetsItsTextReviewersAndLabels(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := forgeStory(t, forge)
		s.Repo.Commit("Add a and b")
		s.say("/herald request", wish(args{"title": "Add letters", "description": "Two.", "draft": true, "reviewers": []string{" @" + forgetest.Reviewer, forgetest.Reviewer}}))
		shown := s.proposal()
		s.wantText(shown.text, "**Reviewers to ask**\n```\n"+forgetest.Reviewer+"\n")
		s.wantText(shown.expanded, "git push")
		if strings.Contains(shown.expanded, "force") {
			t.Errorf("an ordinary push reads as forced:\n%s", shown.expanded)
		}
		s.yes()
		s.wantEnd(1, "completed")

		forge.Label(1, "docs") // Gitea gives only a label that the repository has.
		forge.Unlabel(1)
		s.say("/herald request shorter, and label it", wish(args{"title": "Letters", "labels": []string{"docs"}, "reviewers": []string{forgetest.Reviewer}}))
		s.wantText(s.lastRequest().Last(), "has an open request", "Title: Add letters", "Two.")
		shown = s.proposal()
		s.wantText(shown.text, "Old title  Add letters", "New title  Letters", "docs", "to change the open request")
		if strings.Contains(shown.expanded, "ush") || strings.Contains(shown.text, "Reviewers") {
			t.Errorf("it proposes what would do nothing:\n%s", shown.expanded)
		}
		s.yes()
		s.wantEnd(2, "completed")
		got := forge.Request(1)
		if got.Title != "Letters" || got.Description != "Two." || !got.Draft || !slices.Equal(got.Labels, []string{"docs"}) || len(got.Awaited) != 1 {
			t.Errorf("the request is %+v", got)
		}
	})
}

func TestAPushThatWouldDoNothingTakesNoYes(t *testing.T) {
	gittest.Long(t)
	s, _ := onGitHub(t)
	s.proposeRequest()
	s.yes()
	s.say("/herald request", request("Two letters.\r\n"))
	s.pi.AwaitTool("herald_propose_request")
	s.wantRefusal("herald_propose_request", "up-to-date")
	s.wantEnd(2, "completed")
}

func TestTextThatWasEditedSinceTheProposalStays(t *testing.T) {
	gittest.Long(t)
	s, forge := onGitHub(t)
	s.proposeRequest()
	s.yes()
	s.say("/herald request", wish(args{"description": "Mine."}))
	if err := forge.Client().Update(t.Context(), 1, "", "Theirs."); err != nil {
		t.Fatal(err)
	}
	s.wantText(s.yes(), "✗ failed", "Somebody has edited")
	s.wantText(forge.Request(1).Description, "Theirs.")
	s.wantEnd(2, "failed")

	s.pi.Type("/herald resume")
	s.pi.AwaitMessage("what remains")
	s.yes()
	s.wantText(forge.Request(1).Description, "Mine.")
}

func TestAnEditWhoseReplyIsLostIsSettledAndTheRestGoesOn(t *testing.T) {
	s, forge := onGitHub(t)
	s.Repo.Commit("Add a and b")
	s.say("/herald request", wish(args{"title": "Letters", "labels": []string{"docs"}, "reviewers": []string{forgetest.Reviewer}}))
	forge.Inject(forgetest.Fault{Path: "/labels$", After: true, Times: 1, Status: http.StatusBadGateway})
	s.wantText(s.yes(), "✓ label the new pull request: docs", "✓ ask "+forgetest.Reviewer)
	s.wantEnd(1, "completed")
}
