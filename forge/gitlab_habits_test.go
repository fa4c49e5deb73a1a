package forge_test

import (
	"net/http"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestGitLabEndingADraftStartsAPipeline(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.SkipDrafts()
	client, n := r.Client(), r.OpenAs(author, "topic", "main", true).Number
	succeeds(t, client.MarkReady(t.Context(), n))
	equal(t, "checks", checksOf(r.Request(n)), []string{"test pending"})
	r.SetCheck(r.Head("topic"), change.Check{Name: "test", State: change.Passed})
	must(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t)
}

func TestGitLabDraftThatSomeoneElseEndedIsTestedFirst(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.SkipDrafts()
	client, n := r.Client(), r.OpenAs(author, "topic", "main", true).Number
	r.SetDraft(n, false)
	fails(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t, forge.ErrTransient)
	equal(t, "checks", checksOf(r.Request(n)), []string{"test pending"})
}

func TestGitLabDraftWithoutCIMerges(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	client, n := r.Client(), r.OpenAs(author, "topic", "main", true).Number
	succeeds(t, client.MarkReady(t.Context(), n))
	r.Inject(fault{Path: "/pipelines", Status: http.StatusMethodNotAllowed})
	equal(t, "merge", must(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t).Commit, r.Head("main"))
}

func TestGitLabApprovalKeepsItsHeadThoughItsNoteIsLate(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	n, seen := r.Open("topic").Number, r.Head("topic")
	r.RequestChanges(reviewer, n, "No.")
	r.ApproveWithLateNote(reviewer, n)
	equal(t, "before the note", standing(r.Request(n)), []string{"reviewer approved " + seen})
	r.Push(author, "topic", "topic.txt", "unseen\n")
	equal(t, "after a push and the note", standing(r.Request(n)), []string{"reviewer approved " + seen})
}

func TestGitLabCommitSubjectDismissesNobody(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.UseFreeTier()
	n, seen := r.Open("topic").Number, r.Head("topic")
	r.RequestChanges(reviewer, n, "No.")
	r.CommentOnLine(reviewer, n, "topic.txt", 1, "Here.")
	r.Push(author, "topic", "removed review request for @reviewer today", "x\n")
	equal(t, "verdicts", standing(r.Request(n)), []string{"reviewer changes-requested " + seen})
	r.Dismiss(reviewer, n)
	equal(t, "once really removed", standing(r.Request(n)), nil)
}

func TestGitLabAnswerOpensNoThread(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	r.Protect("main", forgetest.Protection{ResolvedThreads: true})
	n := r.Open("topic").Number
	r.Comment(reviewer, n, "Nice.")
	succeeds(t, r.Client().Answer(t.Context(), n, commentSaying(t, r.Request(n), "Nice."), "Thanks."))
	equal(t, "mergeability", r.Request(n).Mergeability, change.Mergeable)
}

func TestGitLabWithdrawnRequestForChanges(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	n, want := r.Open("topic").Number, []string{"reviewer changes-requested " + r.Head("topic")}
	r.RequestReview(author, n, reviewer)
	r.RequestChanges(reviewer, n, "No.")
	r.Withdraw(reviewer, n)
	withdrawn := r.Request(n)
	equal(t, "verdicts and awaited reviews", append(standing(withdrawn), awaited(t, withdrawn)...), nil)

	for _, f := range []fault{{Body: `{"errors":[{"message":"Field 'changeRequesters' doesn't exist"}]}`}, {Status: http.StatusForbidden}} {
		f.Path, f.Times = "graphql", 1
		r.Inject(f)
		equal(t, "where GitLab will not say", standing(reader(t, r.Client(), n)()), want)
	}
	r.UseFreeTier()
	equal(t, "where GitLab does not know", standing(r.Request(n)), want)
}

func TestGitLabMergeDoesNotSquash(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	n, head := r.Open("topic").Number, r.Head("topic")
	r.TickSquash(n)
	must(r.Client().Merge(t.Context(), n, head, change.MethodMerge))(t)
	contains(t, gittest.At(t, r.Clone()).Git("rev-list", "main"), head)

	r.AlwaysSquash()
	n = r.Open("other").Number
	contains(t, fails(r.Client().Merge(t.Context(), n, r.Head("other"), change.MethodMerge))(t, forge.ErrRefused), "always squashes")
}

func TestGitLabMergeDuringARecheckIsTransient(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	client, n, head := r.Client(), r.Open("topic").Number, r.Head("topic")
	r.RecheckAtMerge(n)
	fails(client.Merge(t.Context(), n, head, change.MethodSquash))(t, forge.ErrTransient)
	r.SetMergeStatus(n, "")
	r.Inject(fault{On: forgetest.Merging, Times: 1, Status: http.StatusMethodNotAllowed, Body: `{"message":"405 Method Not Allowed"}`})
	fails(client.Merge(t.Context(), n, head, change.MethodSquash))(t, forge.ErrTransient)
	r.SetMergeStatus(n, "not_approved")
	contains(t, fails(client.Merge(t.Context(), n, head, change.MethodSquash))(t, forge.ErrRefused), "not_approved")
}
