package herald_test

import (
	"testing"

	"docket/domain/change"
	"docket/forge/forgetest"
)

func TestANameThatTheForgeLacksIsRefusedBeforeTheProposal(t *testing.T) {
	t.Parallel()
	forge, names := forgetest.New(t, forgetest.RealIfShipping()), "reviewers"
	if forge.Kind == change.Gitea {
		names = "labels"
	}
	s := forgeStory(t, forge)
	s.Repo.Commit("Add a and b")
	s.say("/herald request", wish(args{"title": "Add letters", "description": "Two.", names: []string{"unheard-of"}}))
	result := s.pi.AwaitTool("herald_propose_request")
	s.wantText(result.Text, `"unheard-of"`)
	if code := result.Details["refusal"]; code != "unknown-name" {
		t.Errorf("the refusal is %v", code)
	}
}
