package forge_test

import (
	"path"
	"strings"
	"testing"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestAQueueCanBeLeft(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		r.EnableMergeQueue()
		client, n := r.Client(), r.Open("topic").Number
		must(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t)
		equal(t, "queued", r.Request(n).Queued, true)
		succeeds(t, client.(forge.Queue).Dequeue(t.Context(), n))
		equal(t, "queued", r.Request(n).Queued, false)
	}, change.GitHub, change.GitLab)
}

func TestGitLabSaysNothingWhenATrainCannotBeLeft(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.EnableMergeQueue()
	client, n := r.Client(), r.Open("topic").Number
	must(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t)
	r.Inject(fault{Path: "/cancel_", Status: 201, Body: `{"status":"error"}`})
	fails(n, client.(forge.Queue).Dequeue(t.Context(), n))(t, forge.ErrUnknownOutcome)
}

func TestGitHubLeavesToAMergeQueueWhatItCanTake(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	r.EnableMergeQueue()
	n := r.Open("topic").Number
	for status, want := range map[string]change.Mergeability{"blocked": change.Mergeable, "behind": change.Mergeable, "dirty": change.Conflicting} {
		r.SetMergeStatus(n, status)
		equal(t, status, r.Request(n).Mergeability, want)
	}
}

func TestGitHubForgetsAFailureOnlyIfItsWorkflowRanAgain(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	after := func(conclusion, workflow string) string {
		defer r.Inject(fault{Path: "/check-runs", Body: `{"total_count":2,"check_runs":[
			{"name":"build","status":"completed","conclusion":"cancelled","check_suite":{"id":1}},
			{"name":"build","status":"completed","conclusion":"` + conclusion + `","check_suite":{"id":2}}]}`})()
		defer r.Inject(fault{Path: "/actions/runs", Body: `{"workflow_runs":[
			{"check_suite_id":1,"workflow_id":7,"event":"pull_request","status":"completed","conclusion":"cancelled"},
			{"check_suite_id":2,"status":"completed","conclusion":"` + conclusion + `",` + workflow + `}]}`})()
		return checkStates(must(r.Client().Snapshot(t.Context(), n))(t))
	}
	const same = `"workflow_id":7,"event":"pull_request"`
	equal(t, "the same workflow", after("success", same), "passed")
	equal(t, "skipped", after("skipped", same), "failed passed")
	equal(t, "another workflow", after("success", `"workflow_id":8,"event":"pull_request"`), "failed passed")
	equal(t, "another event", after("success", `"workflow_id":7,"event":"push"`), "failed passed")
	equal(t, "not listed", after("success", `"check_suite_id":3`), "failed passed")
}

func TestGitHubTellsAContributorWhichReviewersCanWrite(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	client, n := clientAs(t, r, outsider), r.Open("topic").Number
	r.RequestChanges(reviewer, n, "No.")
	r.RequestChanges(outsider, n, "No.")
	must(client.Snapshot(t.Context(), n))(t)
	for who, want := range map[string]change.Confirmation{reviewer: change.Yes, outsider: change.No, "owner": change.Yes, "stranger": change.Unconfirmed} {
		equal(t, who, must(client.Access(t.Context(), change.User{Login: who}))(t).Write, want)
	}
}

func TestAnAnswerLeavesThePersonsUnsentReviewAlone(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		n := r.Open("topic").Number
		r.CommentOnLine(reviewer, n, "topic.txt", 1, "Why?")
		if r.Kind == change.Gitea {
			done(giteaAs(t, r, author).CreatePullReview("owner", path.Base(r.Project), int64(n), api.CreatePullReviewOptions{
				State: api.ReviewStatePending, Body: "unsent", Comments: []api.CreatePullReviewComment{{Path: "topic.txt", NewLineNum: 1, Body: "unsent"}},
			}))(t)
		} else {
			r.Inject(fault{Path: "/replies", Status: 422, Body: `{"message":"Validation Failed","errors":[{"message":"user_id can only have one pending review per pull request"}]}`})
		}
		comment := commentSaying(t, r.Request(n), "Why?")
		succeeds(t, r.Client().Answer(t.Context(), n, comment, "Because."))
		answers := r.Answers(n)
		equal(t, "answers", len(answers), 1)
		equal(t, "the answer", answers[0].Body, comment.URL+"\n\nBecause.")
	}, change.GitHub, change.Gitea)
}

// giteaAs returns the SDK, for what only these tests do on Gitea.
func giteaAs(t *testing.T, r *forgetest.Repo, who forgetest.Account) *api.Client {
	_, token, _ := strings.Cut(r.EnvAs(who)[0], "=")
	return must(api.NewClient(r.Root(), api.SetToken(token)))(t)
}

func done[T any](value T, _ *api.Response, err error) func(testing.TB) T { return must(value, err) }
