package forge_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
	"docket/forge/hosts"
	"docket/forge/local/gittest"
)

const (
	author   = forgetest.Author
	reviewer = forgetest.Reviewer
	outsider = forgetest.Outsider
)

// must ends the test if a call failed.
func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		succeeds(tb, err)
		return value
	}
}

func succeeds(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// fails checks the kind of a call's error, and returns its text.
func fails[T any](_ T, err error) func(testing.TB, error) string {
	return func(tb testing.TB, kind error) string {
		tb.Helper()
		if !errors.Is(err, kind) {
			tb.Fatalf("got error %v, want one of the kind %q", err, kind)
		}
		return err.Error()
	}
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(tb testing.TB, text, part string) {
	tb.Helper()
	if !strings.Contains(text, part) {
		tb.Errorf("%q lacks %q", text, part)
	}
}

func proposal(branch string) change.Proposal {
	return change.Proposal{Branches: change.Branches{Source: branch, Target: "main"}, Title: "Add a file", Description: "Why: ünïcode & <b>."}
}

func poller(t *testing.T, r *forgetest.Repo, env []string) forge.Poller {
	t.Helper()
	return must(must(hosts.New(r.Hosts(), env))(t).Poller(t.Context(), r.Repo))(t)
}

func clientAs(t *testing.T, r *forgetest.Repo, who forgetest.Account) forge.Forge {
	t.Helper()
	return poller(t, r, r.EnvAs(who)).(forge.Forge)
}

// standing returns each standing verdict as "login verdict commit".
func standing(s change.Snapshot) (verdicts []string) {
	for _, r := range change.Standing(s.Reviews) {
		verdicts = append(verdicts, r.Author.Login+" "+string(r.Verdict)+" "+r.Commit)
	}
	return verdicts
}

func commentSaying(t *testing.T, s change.Snapshot, body string) change.Comment {
	t.Helper()
	i := slices.IndexFunc(s.Comments, func(p change.Comment) bool { return p.Body == body })
	if i < 0 {
		t.Fatalf("no comment says %q: %+v", body, s.Comments)
	}
	return s.Comments[i]
}

func TestFromPushToMerge(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, registry, clone := t.Context(), r.Registry(), gittest.At(t, r.Clone())
		clone.Git("commit", "--allow-empty", "--message=Begin")
		clone.Write("a.txt", "one\n")
		clone.Git("add", ".")
		clone.Git("commit", "--message=Add a file")
		clone.Git("push", "origin", "HEAD:refs/heads/topic/a")
		head, p := clone.Git("rev-parse", "HEAD"), proposal("topic/a")
		p.Draft = true

		equal(t, "discovered", must(registry.Discover(ctx, r.Remote))(t), r.Repo)
		client := must(registry.Forge(ctx, r.Repo))(t)
		equal(t, "repository", must(client.Describe(ctx))(t), forge.Repository{Project: r.Project, DefaultBranch: "main"})
		equal(t, "before", must(client.Find(ctx, p.Branches))(t), nil)
		preview := client.Preview(p)
		p.Title, p.Description = preview.Title, preview.Description
		equal(t, "second preview", client.Preview(p), preview)
		want := change.Request{
			Ref: r.Ref(1), URL: r.Ref(1).URL(), Title: "Add a file", State: change.Open, Draft: true,
			SourceBranch: "topic/a", TargetBranch: "main", Head: head, Author: change.User{ID: map[bool]int64{true: 2, false: 1}[r.Kind == change.Gitea], Login: author},
		}
		equal(t, "created", must(client.Create(ctx, p))(t), want)
		equal(t, "calls to open a request", len(r.Calls()), 3)
		equal(t, "its link", registry.Resolve(must(change.ParseLink(want.URL+"/files#top"))(t)), want.Ref)
		equal(t, "found", must(client.Find(ctx, p.Branches))(t), []change.Request{want})
		equal(t, "found for any target", must(client.Find(ctx, change.Branches{Source: "topic/a"}))(t), []change.Request{want})
		fails(client.Create(ctx, p))(t, forge.ErrDuplicate)
		fails(client.Merge(ctx, 1, head, change.MethodSquash))(t, forge.ErrRefused)

		succeeds(t, client.Update(ctx, 1, "Add one file", ""))
		want.Title = "Add one file"
		equal(t, "retitled", r.Request(1).Request, want)
		equal(t, "description", r.Request(1).Description, p.Description)
		succeeds(t, client.Update(ctx, 1, "", "Shorter."))
		succeeds(t, client.MarkReady(ctx, 1))
		succeeds(t, client.MarkReady(ctx, 1))
		want.Draft = false
		equal(t, "ready", must(client.Snapshot(ctx, 1))(t), change.Snapshot{Request: want, Description: "Shorter.", Mergeability: change.Mergeable})

		merge := must(client.Merge(ctx, 1, head, change.MethodSquash))(t)
		equal(t, "merge", merge, forge.Merge{Commit: r.Head("main")})
		want.State, want.MergeCommit, want.Ended = change.Merged, merge.Commit, r.Request(1).Ended
		equal(t, "merged", must(client.Find(ctx, p.Branches))(t), []change.Request{want})
		fails(client.Merge(ctx, 1, head, change.MethodSquash))(t, forge.ErrRefused)
		clone.Git("fetch", "origin")
		equal(t, "commits on main", clone.Git("rev-list", "--count", "origin/main"), "2")
	})
}

func TestPollSeesEveryState(t *testing.T) {
	t.Parallel()
	forgetest.EachWatched(t, func(t *testing.T, r *forgetest.Repo) {
		client := poller(t, r, r.Env())
		first, second := r.Open("first").Number, r.Open("second").Number
		states := func(numbers ...int) (seen []string) {
			found := must(client.Poll(t.Context(), numbers))(t)
			for _, n := range numbers {
				seen = append(seen, fmt.Sprintf("%s draft=%t commit=%t", found[n].State, found[n].Draft, found[n].MergeCommit != ""))
			}
			return seen
		}
		const open, absent = "open draft=false commit=false", " draft=false commit=false"
		equal(t, "at first", states(first, second, 99), []string{open, open, absent})
		equal(t, "a missing one alone", states(99), []string{absent})
		r.SetDraft(second, true)
		equal(t, "a draft", states(second), []string{"open draft=true commit=false"})
		r.SetDraft(second, false)
		r.Merge(first)
		r.Close(second)
		equal(t, "at the end", states(first, second), []string{"merged draft=false commit=true", "closed draft=false commit=false"})
		for number, request := range must(client.Poll(t.Context(), []int{first, second}))(t) {
			// Gerrit does not say when a change was abandoned.
			equal(t, "dated", request.Ended.Year() > 2000, number == first || request.Ref.Kind != change.Gerrit)
		}
	})
}

func TestVerdictsStandUntilApprovalOrDismissal(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		client, n := r.Client(), r.Open("topic").Number
		verdicts := func() []string { return standing(must(client.Snapshot(t.Context(), n))(t)) }
		first := r.Head("topic")
		r.RequestChanges(reviewer, n, "Rename it.")
		r.CommentOnLine(reviewer, n, "topic.txt", 1, "Also this.")
		second := r.Push(author, "topic", "topic.txt", "fixed\n")
		equal(t, "after a comment and a push", verdicts(), []string{"reviewer changes-requested " + first})
		r.Dismiss(reviewer, n)
		equal(t, "after dismissal", verdicts(), nil)
		r.RequestChanges(reviewer, n, "Still wrong.")
		r.Approve(reviewer, n)
		r.Push(author, "topic", "topic.txt", "more\n")
		equal(t, "after approval and a push", verdicts(), []string{"reviewer approved " + second})
	})
}

func TestCommentsAndAnswers(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, client, n := t.Context(), r.Client(), r.Open("topic").Number
		r.RequestChanges(reviewer, n, "review")
		r.CommentOnLine(reviewer, n, "topic.txt", 1, "line")
		r.Comment(outsider, n, "whole")
		before := must(client.Snapshot(ctx, n))(t)
		equal(t, "points", len(before.Comments), 3)
		const marker = "\n\n<!-- marker -->"
		for _, comment := range before.Comments {
			succeeds(t, client.Answer(ctx, n, comment, "re "+comment.Body+marker))
			equal(t, comment.Body+" by a writer", must(client.Access(ctx, comment.Author))(t), change.Access{Write: change.Confirm(comment.Body != "whole")})
		}
		after, ids := must(client.Snapshot(ctx, n))(t), map[string]bool{}
		for _, comment := range before.Comments {
			answer := commentSaying(t, after, "re "+comment.Body+marker)
			equal(t, "thread of "+comment.Body, answer.Thread, comment.Thread)
			equal(t, "who answered", answer.Author, must(client.Self(ctx))(t))
			equal(t, "the comment itself", commentSaying(t, after, comment.Body), comment)
			ids[comment.ID], ids[answer.ID] = true, true
		}
		equal(t, "distinct ids", len(ids), 6)
		equal(t, "verdicts", standing(after), standing(before))
		line := commentSaying(t, after, "line")
		equal(t, "place", []any{line.Path, line.Line, line.Thread != ""}, []any{"topic.txt", 1, true})
		succeeds(t, client.Answer(ctx, n, commentSaying(t, after, "re line"+marker), "a reply to a reply"))
		equal(t, "thread of a reply's reply", commentSaying(t, r.Request(n), "a reply to a reply").Thread, line.Thread)
		equal(t, "an unknown bot can write", must(client.Access(ctx, change.User{ID: 4040, Login: "lint[bot]"}))(t).Write, change.No)
	})
}

func TestChecksBelongToTheHead(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		client, n := r.Client(), r.Open("topic").Number
		checks := func() []change.Check {
			all := must(client.Snapshot(t.Context(), n))(t).Checks
			for i := range all {
				all[i].Job, all[i].Run = "", ""
			}
			return all
		}
		equal(t, "with no CI", checks(), nil)
		want := []change.Check{
			{Name: "build", State: change.Pending, URL: "https://ci.example.com/1"},
			{Name: "ci/lint", State: change.Passed, URL: "https://ci.example.com/2", Summary: "clean"},
		}
		r.SetCheck(r.Head("topic"), want[0])
		want[0].State, want[0].Summary = change.Failed, "2 tests failed"
		r.SetCheck(r.Head("topic"), want[0])
		r.SetCheck(r.Head("topic"), want[1])
		equal(t, "reported", checks(), want)
		r.Push(author, "topic", "topic.txt", "fixed\n")
		equal(t, "after a push", checks(), nil)
	})
}

func TestMergeNeedsTheHeadAndNoConflict(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, client, n := t.Context(), r.Client(), r.Open("topic").Number
		old := r.Head("topic")
		head := r.Push(reviewer, "topic", "README.md", "theirs\n")
		awaitMergeability(t, client, n, head, change.Mergeable)
		fails(client.Merge(ctx, n, old, change.MethodMerge))(t, forge.ErrHeadMoved)
		fails(client.Merge(ctx, n, "", change.MethodMerge))(t, forge.ErrRefused)
		r.Push(reviewer, "main", "README.md", "ours\n")
		awaitMergeability(t, client, n, head, change.Conflicting)
		fails(client.Merge(ctx, n, head, change.MethodMerge))(t, forge.ErrRefused)
	})
}

// awaitMergeability waits until the forge has retested the merge, of which it gives no signal.
func awaitMergeability(t *testing.T, client forge.Forge, number int, head string, want change.Mergeability) {
	t.Helper()
	for tick, deadline := time.Tick(250*time.Millisecond), time.Now().Add(2*time.Minute); time.Now().Before(deadline); <-tick {
		if s := must(client.Snapshot(t.Context(), number))(t); s.Head == head && s.Mergeability == want {
			return
		}
	}
	t.Fatalf("the request never became %v", want)
}

func TestRequestFromAFork(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, upstream *forgetest.Repo) {
		ctx, fork, client := t.Context(), upstream.Fork(), upstream.Client()
		equal(t, "fork", must(fork.Client().Describe(ctx))(t), forge.Repository{
			Project: fork.Project, DefaultBranch: "main", Parent: &forge.Repository{Project: upstream.Project, DefaultBranch: "main"},
		})
		own := upstream.Open("topic")
		head, p := fork.Push(author, "topic", "fork.txt", "fork\n"), proposal("topic")
		p.SourceProject = fork.Project
		equal(t, "upstream's branch of the same name", must(client.Find(ctx, p.Branches))(t), nil)
		created := must(client.Create(ctx, p))(t)
		equal(t, "head and fork", []any{created.Head, created.Fork}, []any{head, true})
		equal(t, "the fork's", must(client.Find(ctx, p.Branches))(t), []change.Request{created})
		equal(t, "upstream's", must(client.Find(ctx, proposal("topic").Branches))(t), []change.Request{upstream.Request(own.Number).Request})
		upstream.Close(created.Ref.Number)
		equal(t, "once closed", must(client.Find(ctx, p.Branches))(t), nil)
	})
}

func TestRenamedRepositoryKeepsWorking(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, ref, watching := t.Context(), r.Open("topic"), r.Client()
		must(watching.Poll(ctx, []int{ref.Number}))(t)
		r.Rename("renamed")
		request := must(watching.Poll(ctx, []int{ref.Number}))(t)[ref.Number]
		equal(t, "ref", request.Ref, ref)
		contains(t, request.URL, "/renamed")
		equal(t, "found", must(r.Client().Find(ctx, proposal("topic").Branches))(t), []change.Request{request})
		succeeds(t, r.Client().Answer(ctx, ref.Number, change.Comment{}, "Still here."))
		equal(t, "merge", must(r.Client().Merge(ctx, ref.Number, request.Head, change.MethodMerge))(t).Commit, r.Head("main"))
	})
}
