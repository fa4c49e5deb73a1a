package forge_test

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestGitHubUnchangedRoundsSpendNoQuota(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	numbers, client := numbersOf(r.OpenMany(150)), r.Client()
	round := func() (spent int, found map[int]change.Request) {
		before := r.QuotaSpent()
		found = must(client.Poll(t.Context(), numbers))(t)
		return r.QuotaSpent() - before, found
	}
	_, first := round()
	spent, second := round()
	equal(t, "quota", spent, 0)
	equal(t, "requests", second, first)
	r.Merge(7)
	r.Rename("renamed")
	_, found := round()
	equal(t, "state", found[7].State, change.Merged)
	round()
	spent, _ = round()
	equal(t, "quota after a rename", spent, 0)
}

func TestGitHubChecksAreFreshThoughTheRequestIsUnchanged(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	client, n := r.Client(), r.Open("topic").Number
	must(client.Snapshot(t.Context(), n))(t)
	r.SetCheck(r.Head("topic"), change.Check{Name: "build", State: change.Passed})
	before := r.QuotaSpent()
	equal(t, "checks", len(must(client.Snapshot(t.Context(), n))(t).Checks), 1)
	equal(t, "quota for GraphQL, the check runs and their workflow", r.QuotaSpent()-before, 3)
}

func TestGitHubWithoutDraftsOpensAnOrdinaryRequest(t *testing.T) {
	t.Parallel()
	r, p := forgetest.New(t, change.GitHub), proposal("topic")
	r.DisableDrafts()
	r.Push(author, "topic", "a.txt", "a\n")
	p.Draft = true
	equal(t, "draft", must(r.Client().Create(t.Context(), p))(t).Draft, false)
	equal(t, "requests", len(r.Requests()), 1)
}

func TestGitHubNamesTheHeadsOwnerAndRepository(t *testing.T) {
	t.Parallel()
	r, p := forgetest.New(t, change.GitHub), proposal("topic")
	r.Open("other")
	equal(t, "found", must(r.Client().Find(t.Context(), p.Branches))(t), nil)
	contains(t, strings.Join(r.Calls(), "\n"), "head=owner%3Atopic")
	sameOwner := r.Sibling()
	sameOwner.Push(author, "topic", "a.txt", "a\n")
	p.SourceProject = sameOwner.Project
	contains(t, r.Client().Preview(p).Call, "head=owner:topic base=main head_repo="+sameOwner.Project)
	equal(t, "head", must(r.Client().Create(t.Context(), p))(t).Head, sameOwner.Head("topic"))
	equal(t, "found for the repository's own branch", must(r.Client().Find(t.Context(), proposal("topic").Branches))(t), nil)
}

func TestMergeStatuses(t *testing.T) {
	t.Parallel()
	statuses := map[change.Kind]map[change.Mergeability]string{
		change.GitHub: {
			change.Mergeable: "clean has_hooks unstable", change.Undecided: "unknown", change.Conflicting: "dirty",
			change.Behind: "behind", change.Blocked: "blocked draft something_new",
		},
		change.GitLab: {
			change.Mergeable: "mergeable", change.Undecided: "unchecked checking preparing approvals_syncing ci_still_running merge_time",
			change.Conflicting: "conflict", change.Behind: "need_rebase",
			change.Blocked: "ci_must_pass draft_status discussions_not_resolved not_approved requested_changes something_new",
		},
	}
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		client, n := r.Client(), r.Open("topic").Number
		for want, words := range statuses[r.Kind] {
			for word := range strings.FieldsSeq(words) {
				r.SetMergeStatus(n, word)
				snapshot := must(client.Snapshot(t.Context(), n))(t)
				equal(t, word, snapshot.Mergeability, want)
				equal(t, word+" is named", snapshot.Blocker == word, want != change.Mergeable)
			}
		}
	}, change.GitHub, change.GitLab)
}

func TestGitHubReviewsAndRunsOfEveryKind(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	r.Inject(fault{Path: "/reviews", Body: `[
		{"id":1,"user":{"id":2,"login":"reviewer"},"state":"APPROVED","commit_id":null},
		{"id":2,"user":{"id":2,"login":"reviewer"},"state":"PENDING","body":"unsent"},
		{"id":3,"user":null,"state":"COMMENTED","body":"from a deleted account"}]`})
	var runs []string
	for conclusion := range strings.FieldsSeq("success neutral skipped failure cancelled timed_out action_required") {
		runs = append(runs, `{"status":"completed","conclusion":"`+conclusion+`"}`)
	}
	r.Inject(fault{Path: "/check-runs", Body: `{"total_count":8,"check_runs":[` + strings.Join(runs, ",") + `,{"status":"queued"}]}`})
	snapshot := must(r.Client().Snapshot(t.Context(), n))(t)
	equal(t, "verdicts", standing(snapshot), []string{"reviewer approved "})
	equal(t, "points", len(snapshot.Comments), 1)
	equal(t, "checks", checkStates(snapshot), "passed passed passed failed failed failed failed pending")
}

func checkStates(s change.Snapshot) string {
	var states []string
	for _, check := range s.Checks {
		states = append(states, string(check.State))
	}
	return strings.Join(states, " ")
}

func TestGitHubGraphQLFailsWithStatus200(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	const partial = `"data":{"repository":{"pullRequest":{"id":"PR_1"}}}`
	for body, want := range map[string]error{
		`{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded"}]}`:              forge.ErrRateLimited,
		`{` + partial + `,"errors":[{"type":"FORBIDDEN","message":"Resource not accessible"}]}`: forge.ErrAuth,
		`{` + partial + `,"errors":[{"message":"Something went wrong"}]}`:                       forge.ErrTransient,
		`{"errors":[{"type":"NOT_FOUND","message":"Could not resolve"}]}`:                       forge.ErrNotFound,
	} {
		r.Inject(fault{Path: "graphql", Times: 1, Body: body})
		fails(r.Client().Snapshot(t.Context(), n))(t, want)
	}
	r.Inject(fault{Path: "graphql", Times: 1, Status: 502})
	fails(r.Client().Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t, forge.ErrTransient)
}

func TestGitHubModifiedBaseIsTransient(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	r.Inject(fault{On: forgetest.Merging, Status: 405, Body: `{"message":"Base branch was modified. Review and try the merge again."}`})
	fails(r.Client().Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t, forge.ErrTransient)
}

func TestLibrariesKeepNoRateLimitOfTheirOwn(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		client, reset := r.Client(), strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
		r.Inject(fault{Times: 1, Body: `{"id":1}`, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}, "Ratelimit-Limit": {"1"}}})
		for range 4 {
			must(client.Self(ctx))(t)
		}
	}, change.GitHub, change.GitLab)
}
