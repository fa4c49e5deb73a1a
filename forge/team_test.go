package forge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// awaited returns each awaited review as "who by whom", with "*" before one that nobody asked for by name.
func awaited(t *testing.T, s change.Snapshot) (requests []string) {
	t.Helper()
	for _, r := range s.Awaited {
		equal(t, "the request has a time", r.Time.IsZero(), false)
		requests = append(requests, map[bool]string{false: "*"}[r.ByName()]+r.Reviewer.Login+r.Team+" by "+r.By.Login)
	}
	return requests
}

func reader(t *testing.T, client forge.Forge, number int) func() change.Snapshot {
	return func() change.Snapshot { return must(client.Snapshot(t.Context(), number))(t) }
}

func TestLabelsAndAwaitedReviews(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		n := r.Open("topic").Number
		read := reader(t, r.Client(), n)
		r.Label(n, "do not merge")
		r.RequestReview(author, n, reviewer)
		equal(t, "labels", read().Labels, []string{"do not merge"})
		equal(t, "asked", awaited(t, read()), []string{"reviewer by author"})
		r.Unlabel(n)
		r.Approve(reviewer, n)
		answered := read()
		equal(t, "labels and awaited reviews", len(answered.Labels)+len(answered.Awaited), 0)
		r.RequestReview(author, n, reviewer)
		equal(t, "asked again", awaited(t, read()), []string{"reviewer by author"})
		r.CommentOnLine(reviewer, n, "topic.txt", 1, "Fine.")
		equal(t, "after a review with no verdict", awaited(t, read()), nil)
	})
}

func TestACodeOwnerIsNotAskedByName(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		r.CodeOwner(reviewer)
		left, picked := r.OpenAs(author, "left", "main", true).Number, r.OpenAs(author, "picked", "main", true).Number
		r.RequestReview(author, picked, reviewer)
		r.SetDraft(left, false)
		r.SetDraft(picked, false)
		r.RequestReview(author, left, outsider)
		equal(t, "left to CODEOWNERS", awaited(t, r.Request(left)), []string{"*reviewer by author", "outsider by author"})
		equal(t, "picked while a draft", awaited(t, r.Request(picked)), []string{"reviewer by author"})
		r.Approve(reviewer, left)
		r.RequestReview(author, left, reviewer)
		equal(t, "asked again", awaited(t, r.Request(left)), []string{"outsider by author", "reviewer by author"})
	}, change.GitHub, change.Gitea)
}

func TestWhatAProtectedBranchDemands(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		r.Push(author, "release/1", "r.txt", "r\n")
		n := r.OpenAs(author, "topic", "release/1", false).Number
		client, required := r.Client(), map[change.Kind]string{change.GitHub: "build", change.GitLab: "pipeline", change.Gitea: "b*"}[r.Kind]
		read := reader(t, client, n)
		equal(t, "needs approval, unprotected", read().NeedsApproval, false)
		r.Protect("release/1", forgetest.Protection{Approvals: 1, Checks: []string{strings.Replace(required, "pipeline", "build", 1)}})
		r.Approve(outsider, n)
		equal(t, "needs approval", read().NeedsApproval, true)
		r.Approve(reviewer, n)
		approved := read()
		equal(t, "once approved", []any{approved.NeedsApproval, approved.RequiredChecks}, []any{false, []string{required}})
		fails(client.Merge(t.Context(), n, approved.Head, change.MethodSquash))(t, forge.ErrRefused)
		r.SetCheck(approved.Head, change.Check{Name: "build", State: change.Passed})
		equal(t, "still missing", slices.DeleteFunc(append(read().RequiredChecks, "build"), func(name string) bool { return name == "build" }), []string{})
		must(client.Merge(t.Context(), n, approved.Head, change.MethodSquash))(t)
	})
}

func TestRequestsThatHoldTheSameCommits(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, client, lower := t.Context(), r.Client(), r.OpenAs(reviewer, "lower", "main", true).Number
		r.Open("unrelated")
		clone, shared := gittest.At(t, r.Clone()), r.Head("lower")
		clone.Git("push", "origin", shared+":refs/heads/upper")
		commits := []string{shared, r.Push(author, "upper", "upper.txt", "upper\n"), strings.Repeat("1", 40)}
		holding := func() (found []string) {
			for _, o := range must(client.Holding(ctx, commits))(t) {
				found = append(found, fmt.Sprint(o.SourceBranch, " by ", o.Author.Login, " ", o.Commits))
			}
			return found
		}
		want := []string{"lower by reviewer [" + shared + "]"}
		equal(t, "holding", holding(), want)
		r.Push(reviewer, "lower", "more.txt", "more\n")
		equal(t, "once its head has moved on", holding(), want)
		r.Close(lower)
		equal(t, "once closed", holding(), nil)
	})
}

func TestABotIsKnownAsOne(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		n := r.Open("topic").Number
		r.Approve(forgetest.Bot, n)
		r.Approve(reviewer, n)
		for i, review := range r.Request(n).Reviews {
			equal(t, review.Author.Login+" is a bot", must(r.Client().Access(t.Context(), review.Author))(t).Bot, i == 0)
		}
	}, change.GitHub, change.GitLab)
}

// The gate must see what an approval of an older head would otherwise clear.
func TestAnApprovalLeavesTheEarlierVerdictInTheList(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		n := r.Open("topic").Number
		r.RequestChanges(reviewer, n, "No.")
		r.RequestChanges(outsider, n, "No.")
		r.Dismiss(outsider, n)
		r.Approve(reviewer, n)
		r.Approve(outsider, n)
		var verdicts []change.Verdict
		for _, review := range r.Request(n).Reviews {
			verdicts = append(verdicts, review.Verdict)
		}
		equal(t, "verdicts", verdicts, []change.Verdict{change.ChangesRequested, change.Dismissed, change.Approved, change.Approved})
	})
}
