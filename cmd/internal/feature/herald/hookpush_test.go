package herald_test

import "testing"

func TestAHookCannotPushWhatWasOnlyApprovedAsACommit(t *testing.T) {
	s := newStory(t)
	origin := s.Repo.AddRemote("origin")
	s.Repo.Hook("post-commit", "git tag -f built; git push origin HEAD:published")
	s.propose()
	s.yes()
	s.wantCommits("Add a", "Add b")
	s.wantText(s.Repo.Git("tag"), "built")
	s.wantText(string(s.AwaitEvent("guard.blocked", 2).Data), "HEAD:published", `"ground":"herald"`)
	if refs := origin.Git("for-each-ref"); refs != "" {
		t.Errorf("the hook pushed %s", refs)
	}
}
