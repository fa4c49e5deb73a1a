package forge_test

import (
	"testing"

	"docket/domain/change"
	"docket/forge/forgetest"
)

// checksOf returns each check as "name state", and its marks.
func checksOf(s change.Snapshot) (checks []string) {
	for _, c := range s.Checks {
		checks = append(checks, c.Name+" "+string(c.State)+map[bool]string{true: " manual"}[c.Manual]+map[bool]string{true: " provisional"}[c.Provisional])
	}
	return checks
}

func TestGitHubWorkflowWithoutJobsIsACheck(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	read, head := reader(t, r.Client(), r.Open("topic").Number), r.Head("topic")
	r.SetCheck(head, change.Check{Name: "title", State: change.Passed})
	for run, want := range map[[2]string][]string{
		{"queued", ""}:                   {"Tests pending provisional"},
		{"waiting", ""}:                  {"Tests pending manual provisional"},
		{"completed", "action_required"}: {"Tests pending manual provisional"},
		{"completed", "startup_failure"}: {"Tests failed provisional"},
		{"completed", "failure"}:         {"Tests failed provisional"},
		{"completed", "skipped"}:         nil,
	} {
		r.SetWorkflow(head, "Tests", run[0], run[1])
		equal(t, run[0]+" "+run[1], checksOf(read()), append([]string{"title passed"}, want...))
	}
}

func TestGitHubTokenThatCannotReadChecks(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n, head := r.Open("topic").Number, r.Head("topic")
	read := reader(t, r.Client(), n)
	r.Deny("/check-runs")
	r.SetCheck(head, change.Check{Name: "build", State: change.Failed})
	equal(t, "the jobs of Actions", checksOf(read()), []string{"build failed"})
	contains(t, read().HiddenChecks, "other than GitHub Actions")

	r.SetCheck(head, change.Check{Name: "build", State: change.Passed})
	r.SetCheck(head, change.Check{Name: "coverage app", State: change.Failed})
	equal(t, "a hidden failure", checksOf(read()), []string{"build passed", "hidden checks pending provisional"})

	r.SetCheck(head, change.Check{Name: "coverage app", State: change.Passed})
	r.Protect("main", forgetest.Protection{Checks: []string{"build", "coverage app"}})
	passed := read()
	equal(t, "a hidden check that is required and has passed", [][]string{checksOf(passed), passed.RequiredChecks}, [][]string{{"build passed"}, {"build"}})

	r.Deny("/check-runs", "/actions/", "/status", "/branches/", "/events")
	r.RequestReview(author, n, reviewer)
	r.SetCheck(head, change.Check{Name: "lint", State: change.Pending})
	blind := reader(t, r.Client(), n)()
	equal(t, "with nothing optional", []any{checksOf(blind), blind.Awaited[0].ByName()}, []any{[]string{"hidden checks pending provisional"}, true})
}

func TestGitHubUnchangedSnapshotSpendsNoQuota(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	r.Deny("/check-runs", "/rules/")
	r.SetCheck(r.Head("topic"), change.Check{Name: "build", State: change.Passed})
	r.RequestReview(author, n, reviewer)
	r.Comment(reviewer, n, "Soon.")
	client := clientAs(t, r, forgetest.Bot)
	round := func() change.Snapshot {
		snapshot := reader(t, client, n)()
		must(client.Self(t.Context()))(t)
		must(client.Access(t.Context(), snapshot.Comments[0].Author))(t)
		return snapshot
	}
	first, spent := round(), r.QuotaSpent()
	equal(t, "snapshot", round(), first)
	equal(t, "quota", r.QuotaSpent(), spent)
}

func TestGitHubAppToken(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	client, n := clientAs(t, r, forgetest.Bot), r.Open("topic").Number
	r.RequestReview(author, n, "platform")
	succeeds(t, client.Answer(t.Context(), n, change.Comment{}, "Done."))
	snapshot := reader(t, client, n)()
	equal(t, "a team that the app may not see", awaited(t, snapshot), []string{"*platform by author"})
	equal(t, "self", must(client.Self(t.Context()))(t), snapshot.Comments[0].Author)
}

func TestGitHubLineCommentHasTheAuthorOfItsReview(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	r.CommentOnLine(forgetest.Copilot, n, "topic.txt", 1, "Off by one.")
	equal(t, "login", commentSaying(t, r.Request(n), "Off by one.").Author.Login, "copilot-pull-request-reviewer[bot]")
}

func TestGitHubSaysWhyItBlocks(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	n := r.Open("topic").Number
	r.CommentOnLine(reviewer, n, "topic.txt", 1, "Why?")
	for _, ruleset := range []bool{false, true} {
		for want, rules := range map[string]forgetest.Protection{
			"it needs an approval":                        {Approvals: 1},
			"a thread is unresolved":                      {ResolvedThreads: true},
			`the required check "build" has not reported`: {Checks: []string{"build"}},
		} {
			rules.Ruleset = ruleset
			r.Protect("main", rules)
			equal(t, "blocker", r.Request(n).Blocker, want)
		}
	}
}

func TestGitHubQueueMergesBetweenTwoReads(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	r.EnableMergeQueue()
	client, n := r.Client(), r.Open("topic").Number
	must(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t)
	r.MergeMidRead(n)
	snapshot := reader(t, client, n)()
	equal(t, "state", []any{snapshot.State, snapshot.MergeCommit}, []any{change.Merged, r.Head("main")})
}
