package forge_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestGitLabTextRunsNoQuickAction(t *testing.T) {
	t.Parallel()
	r, p := forgetest.New(t, change.GitLab), proposal("topic")
	ctx, client := t.Context(), r.Client()
	r.Push(author, "topic", "a.txt", "a\n")
	const text, inert = "/close\r\n\r/MER\rGE\n> /close\n  /merge\n// a/b\n", "\\/close\n\\/MERGE\n> \\/close\n  \\/merge\n// a/b\n"
	p.Description = text
	equal(t, "preview", client.Preview(p).Description, inert)
	must(client.Create(ctx, p))(t)
	equal(t, "description", r.Request(1).Description, inert)
	succeeds(t, client.Update(ctx, 1, "", text))
	succeeds(t, client.Answer(ctx, 1, change.Comment{}, text))
	succeeds(t, client.Answer(ctx, 1, r.Answers(1)[0], text))
	equal(t, "answer", r.Answers(1)[1].Body, inert)
	equal(t, "state", r.Request(1).State, change.Open)
	p.Description = inert
	equal(t, "second preview", client.Preview(p).Description, inert)
}

func TestGitLabRemovesTheSourceBranchOnMerge(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.Push(author, "topic", "a.txt", "a\n")
	contains(t, r.Client().Preview(proposal("topic")).Call, "remove_source_branch=true")
	must(r.Client().Create(t.Context(), proposal("topic")))(t)
	contains(t, r.Calls()[0], "/gitlab/api/v4/projects/group%2Fsub%2Fproject%2E1")
	r.Merge(1)
	equal(t, "branch", r.Head("topic"), "")
}

func TestGitLabLockedIsStillOpen(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	client, n := r.Client(), r.Open("topic").Number
	r.Lock(n)
	equal(t, "state", must(client.Poll(t.Context(), []int{n}))(t)[n].State, change.Open)
	equal(t, "found", len(must(client.Find(t.Context(), proposal("topic").Branches))(t)), 1)
	equal(t, "mergeability", r.Request(n).Mergeability, change.Undecided)
}

func TestGitLabMergeRefusals(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	ctx, n, head := t.Context(), r.Open("topic").Number, r.Head("topic")
	contains(t, fails(clientAs(t, r, outsider).Merge(ctx, n, head, change.MethodSquash))(t, forge.ErrRefused), "may not merge")
	contains(t, fails(r.Client().Merge(ctx, n, head, change.MethodRebase))(t, forge.ErrRefused), "cannot rebase")
	r.SetMergeStatus(n, "not_approved")
	r.SetConflict(n, true)
	equal(t, "a conflict behind another blocker", r.Request(n).Mergeability, change.Conflicting)
	r.Inject(fault{On: forgetest.Merging, Status: 401})
	r.Inject(fault{Path: "/user", Status: 401})
	fails(r.Client().Merge(ctx, n, head, change.MethodSquash))(t, forge.ErrAuth)
}

func TestGitLabVerdictsWithoutTheirUsualTraces(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	n := r.Open("topic").Number
	verdictsWith := func(path, body string) []string {
		defer r.Inject(fault{Path: path, Body: body})()
		return standing(must(r.Client().Snapshot(t.Context(), n))(t))
	}
	r.Approve(reviewer, n)
	equal(t, "an approval that was reset", verdictsWith("/approvals", `{"approved":true,"approved_by":[]}`), nil)
	equal(t, "an approval with no note", verdictsWith("/discussions", `[]`), []string{"reviewer approved " + r.Head("topic")})
	equal(t, "an approval with no time", verdictsWith("/approvals", `{"approved_by":[{"user":{"id":2}}]}`), []string{"reviewer approved " + r.Head("topic")})
	r.RequestChanges(reviewer, n, "No.")
	equal(t, "changes requested with no note", verdictsWith("/discussions", `[]`), []string{"reviewer changes-requested "})
	r.Comment(reviewer, n, "approved this merge request")
	equal(t, "changes requested by a non-reviewer", verdictsWith("/reviewers", `[]`), []string{"reviewer changes-requested " + r.Head("topic")})
}

func TestGitLabPipelineForMergedResults(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.Open("topic")
	checks := func(parent string) string {
		r.Inject(fault{Times: 1, Body: `{"iid":1,"project_id":100,"state":"opened","sha":"head",
			"head_pipeline":{"id":5,"project_id":100,"sha":"result","ref":"refs/merge-requests/1/merge","status":"failed"}}`})
		defer r.Inject(fault{Path: "/statuses", Body: `[{"status":"success"},{"status":"failed","allow_failure":true},
			{"status":"manual","allow_failure":true},{"status":"manual"},{"status":"running","pipeline_id":4}]`})()
		r.Inject(fault{Times: 1, Path: "/commits/result", Body: fmt.Sprintf(`{"parent_ids":["base",%q]}`, parent)})
		return checkStates(must(r.Client().Snapshot(t.Context(), 1))(t))
	}
	equal(t, "for the head", checks("head"), "passed passed passed pending failed")
	equal(t, "for an earlier head", checks("earlier"), "")
}

func TestEveryDraftPrefixIsReplacedByOne(t *testing.T) {
	t.Parallel()
	prefixes := map[change.Kind]string{change.GitLab: "Draft: [draft] (DRAFT)", change.Gitea: "WIP: [wip]"}
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		p := change.Proposal{Title: prefixes[r.Kind] + " Drafting", Draft: true}
		equal(t, "title", r.Client().Preview(p).Title, strings.Fields(p.Title)[0]+" Drafting")
	}, change.GitLab, change.Gitea)
}
