//go:build ship

package forge_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"testing"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestGiteaWriteAccessInAnOrganization(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	admin, org := giteaAs(t, r, "owner"), "org-"+path.Base(r.Project)
	done(admin.CreateOrg(api.CreateOrgOption{Name: org}))(t)
	done(admin.CreateOrgRepo(org, api.CreateRepoOption{Name: "project", Private: true}))(t)
	for mode, members := range map[api.AccessMode][]string{api.AccessModeWrite: {author, reviewer}, api.AccessModeRead: {outsider}} {
		team := done(admin.CreateTeam(org, api.CreateTeamOption{
			Name: string(mode), Permission: mode, IncludesAllRepositories: true, Units: []api.RepoUnitType{api.RepoUnitCode, api.RepoUnitPulls},
		}))(t)
		for _, who := range members {
			must(admin.AddTeamMember(team.ID, who))(t)
		}
	}
	r.Project = org + "/project"
	for _, asker := range []string{author, "owner"} {
		for who, want := range map[string]bool{"owner": true, author: true, reviewer: true, outsider: false} {
			user := must(clientAs(t, r, who).Self(t.Context()))(t)
			equal(t, asker+" asks about "+who, must(clientAs(t, r, asker).Access(t.Context(), user))(t).Write, change.Confirm(want))
		}
	}
}

func TestGiteaCreateOutwaitsANewBranch(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	r.Push(author, "topic", "a.txt", "a\n")
	r.Inject(fault{On: forgetest.Creating, Status: http.StatusNotFound, Times: 2})
	equal(t, "number", must(r.Client().Create(t.Context(), proposal("topic")))(t).Ref.Number, 1)
}

func TestGiteaPendingReviewsAndEarlyMerges(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	n := r.Open("topic").Number
	done(giteaAs(t, r, author).CreatePullReview("owner", path.Base(r.Project), int64(n), api.CreatePullReviewOptions{State: "APPROVE", Body: "unsent"}))(t)
	snapshot := r.Request(n)
	equal(t, "reviews and points", len(snapshot.Reviews)+len(snapshot.Comments), 0)
	r.Inject(fault{On: forgetest.Merging, Times: 1, Status: 405, Body: `{"message":"Please try again later"}`})
	fails(r.Client().Merge(t.Context(), n, snapshot.Head, change.MethodRebase))(t, forge.ErrTransient)
	// Only the caller's rules stand between a request for changes and the merge.
	r.RequestChanges(reviewer, n, "No.")
	equal(t, "merge", must(r.Client().Merge(t.Context(), n, snapshot.Head, change.MethodRebase))(t).Commit, r.Head("main"))
}

func TestGiteaSlowMergeTestIsNoConflict(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	n := r.Open("topic").Number
	pr := done(giteaAs(t, r, author).GetPullRequest("owner", path.Base(r.Project), int64(n)))(t)
	pr.Mergeable = false
	r.Inject(fault{Path: fmt.Sprintf("/pulls/%d$", n), Body: string(must(json.Marshal(pr))(t))})
	equal(t, "mergeability", must(r.Client().Snapshot(t.Context(), n))(t).Mergeability, change.Undecided)
}

func TestGiteaListsLongerThanAPage(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	ctx, client, name := t.Context(), r.Client(), path.Base(r.Project)
	n := r.Open("topic/a").Number
	head := r.Head("topic/a")
	for i := range 51 {
		r.Comment(outsider, n, fmt.Sprint("comment ", i))
		r.SetCheck(head, change.Check{Name: fmt.Sprint("job ", i), State: change.Passed})
		done(giteaAs(t, r, reviewer).CreatePullReview("owner", name, int64(n), api.CreatePullReviewOptions{State: api.ReviewStateComment, Body: "review"}))(t)
	}
	r.RequestChanges(reviewer, n, "No.")
	snapshot := must(client.Snapshot(ctx, n))(t)
	equal(t, "points, checks and verdicts", []int{len(snapshot.Comments), len(snapshot.Checks), len(snapshot.Reviews)}, []int{103, 51, 1})
}

func TestGiteaFindsRequestsBehindAFullPage(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	ctx, client, sdk, name, fork := t.Context(), r.Client(), giteaAs(t, r, author), path.Base(r.Project), r.Fork()
	r.Merge(r.Open("topic/a").Number)
	done(sdk.DeleteRepoBranch("owner", name, "topic/a"))(t)
	r.Push(author, "release/1", "r.txt", "r\n")
	fork.Push(author, "topic/b", "b.txt", "b\n")
	forked := change.Proposal{Title: "Backport", Branches: change.Branches{SourceProject: fork.Project, Source: "topic/b", Target: "release/1"}}
	must(client.Create(ctx, forked))(t)

	page := must(json.Marshal(done(sdk.ListRepoPullRequests("owner", name, api.ListPullRequestsOptions{State: api.StateAll}))(t)))(t)
	r.Inject(fault{Path: "page=1", Body: "[]", Header: http.Header{"Link": {`<` + r.Root() + `/?page=2>; rel="next"`}}})
	r.Inject(fault{Path: "page=2", Body: string(page)})
	equal(t, "merged, its branch gone", len(must(client.Find(ctx, proposal("topic/a").Branches))(t)), 1)
	equal(t, "from a fork", len(must(client.Find(ctx, forked.Branches))(t)), 1)
	equal(t, "for a new branch", must(client.Find(ctx, proposal("new").Branches))(t), nil)
	calls := r.Calls()
	contains(t, calls[len(calls)-1], "/pulls/main/new")
}
