package forge_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestReviewersLabelsAndTargetsCanBeSet(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		client, ctx, n := r.Client(), t.Context(), r.Open("topic").Number
		awaits := func(name string) bool {
			return slices.ContainsFunc(r.Request(n).Awaited, func(asked change.ReviewRequest) bool { return asked.Asks(name) && asked.By.Login == author })
		}
		succeeds(t, client.AskReview(ctx, n, []string{reviewer}))
		succeeds(t, client.AskReview(ctx, n, []string{outsider}))
		equal(t, "asked", []bool{awaits(reviewer), awaits(outsider)}, []bool{true, true})
		fails(0, client.AskReview(ctx, n, []string{"nobody"}))(t, forge.ErrRefused)

		r.RequestChanges(reviewer, n, "No.")
		equal(t, "awaited after the review", awaits(reviewer), false)
		succeeds(t, client.AskReview(ctx, n, []string{reviewer}))
		equal(t, "asked again", awaits(reviewer), true)
		equal(t, "the verdict", change.Standing(r.Request(n).Reviews)[0].Verdict, change.ChangesRequested)

		r.Label(n, "bug")
		r.Label(n, "docs")
		succeeds(t, client.AddLabels(ctx, n, []string{"bug"}))
		equal(t, "labels", slices.Sorted(slices.Values(r.Request(n).Labels)), []string{"bug", "docs"})
		if r.Kind == change.Gitea {
			contains(t, fails(0, client.AddLabels(ctx, n, []string{"unknown"}))(t, forge.ErrRefused), `no label "unknown"`)
		}

		r.Open("lower")
		succeeds(t, client.Retarget(ctx, n, "lower"))
		above := must(client.Onto(ctx, "lower"))(t)
		equal(t, "what targets it", []any{len(above), above[0].Ref.Number, r.Request(n).TargetBranch}, []any{1, n, "lower"})
		fails(0, client.Retarget(ctx, n, "missing"))(t, forge.ErrRefused)
	})
}

func TestThreadsAreResolvedWhereThatIsDemanded(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		client, n := r.Client(), r.Open("topic").Number
		r.CommentOnLine(reviewer, n, "topic.txt", 1, "One.")
		r.CommentOnLine(reviewer, n, "topic.txt", 2, "Two.")
		equal(t, "demanded with no rule", r.Request(n).MustResolve, false)
		for _, ruleset := range []bool{false, true} {
			r.Protect("main", forgetest.Protection{ResolvedThreads: true, Ruleset: ruleset})
			equal(t, "demanded", r.Request(n).MustResolve, true)
		}
		succeeds(t, client.Resolve(t.Context(), n, r.Request(n).Comments[1]))
		comments := r.Request(n).Comments
		equal(t, "resolved", []any{comments[0].Resolved, comments[1].Resolved, comments[1].ResolvedBy.Login}, []any{false, true, author})
	}, change.GitHub, change.GitLab)
}

func TestAFailedJobCanBeReadAndRunAgain(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		client, ctx, n := r.Client(), t.Context(), r.Open("topic").Number
		head, found := r.Head("topic"), []change.Annotation{{Path: "a.go", Line: 3, Message: "unused"}}
		r.FailJob(head, forgetest.Job{Name: "test", Step: "unit", Annotations: found, Log: func(w io.Writer) { fmt.Fprint(w, "it broke\n") }})
		check := r.Request(n).Checks[0]
		failure := must(client.Failure(ctx, head, check))(t)
		contains(t, strings.Join(failure.Steps, ", "), "unit")
		if r.Kind == change.GitHub {
			equal(t, "failure", failure, change.Failure{Steps: []string{"unit"}, Annotations: found})
		}
		var text strings.Builder
		succeeds(t, client.Log(ctx, head, check, &text))
		equal(t, "log", text.String(), "it broke\n")

		succeeds(t, client.Rerun(ctx, head, check))
		again := r.Request(n).Checks[0]
		equal(t, "a new job", []any{again.State, again.Job == check.Job}, []any{change.Pending, false})
		fails(0, client.Rerun(ctx, head, check))(t, forge.ErrRefused)
		fails(0, client.Log(ctx, head, again, io.Discard))(t, forge.ErrNotFound)
	}, change.GitHub, change.GitLab)
}
