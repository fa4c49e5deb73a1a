package forge_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func numbersOf(refs []change.Ref) (numbers []int) {
	for _, ref := range refs {
		numbers = append(numbers, ref.Number)
	}
	return numbers
}

func TestPollCostsPagesNotWatches(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		numbers, client := numbersOf(r.OpenMany(250)), poller(t, r, r.Env())
		equal(t, "found", len(must(client.Poll(t.Context(), numbers))(t)), 250)
		all := len(r.Calls())
		equal(t, "calls", all, map[change.Kind]int{change.GitHub: 3, change.GitLab: 3, change.Gerrit: 8}[r.Kind])
		must(client.Poll(t.Context(), numbers[:1]))(t)
		equal(t, "calls for the oldest alone", len(r.Calls())-all, 1)
	}, change.GitHub, change.GitLab, change.Gerrit)
}

func TestGlancesAtManyUnchangedRequestsCostNoQuota(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	numbers, client := numbersOf(r.OpenMany(300)), r.Client().(forge.Glancer)
	var spent [2]int
	for round := range spent {
		for _, n := range numbers {
			must(client.Glance(t.Context(), n))(t)
		}
		spent[round] = r.QuotaSpent()
	}
	equal(t, "quota of the second round", spent[1]-spent[0], 0)
}

func TestLongDiscussionsAreReadToTheEnd(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		client, n := r.Client(), r.Open("topic").Number
		for i := range 100 {
			r.CommentOnLine(outsider, n, "topic.txt", 1, fmt.Sprint("line ", i))
			r.SetCheck(r.Head("topic"), change.Check{Name: fmt.Sprint("job ", i), State: change.Passed})
		}
		// What follows leaves the first pages as they are in this read.
		must(client.Snapshot(t.Context(), n))(t)
		r.CommentOnLine(outsider, n, "topic.txt", 1, "last")
		r.ResolveThreads(n)
		r.RequestChanges(reviewer, n, "No.")
		r.SetCheck(r.Head("topic"), change.Check{Name: "last job", State: change.Failed})
		snapshot := must(client.Snapshot(t.Context(), n))(t)
		equal(t, "points", len(snapshot.Comments), 102)
		equal(t, "last thread resolved", commentSaying(t, snapshot, "last").Resolved, true)
		equal(t, "review's text resolved", commentSaying(t, snapshot, "No.").Resolved, false)
		equal(t, "verdicts", standing(snapshot), []string{"reviewer changes-requested " + r.Head("topic")})
		equal(t, "last check", snapshot.Checks[100].State, change.Failed)
	}, change.GitHub, change.GitLab)
}

func TestAVerdictInTheMidstOfAReadIsTheSameInTheNext(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	client, n := r.Client(), r.Open("topic").Number
	review := sync.OnceFunc(func() { r.RequestChanges(reviewer, n, "") })
	r.Watch(func(req *http.Request, _ []byte, serve func()) {
		if strings.HasSuffix(req.URL.Path, "/approvals") {
			review()
		}
		serve()
	})
	first := must(client.Snapshot(t.Context(), n))(t)
	equal(t, "verdicts", first.Reviews, must(client.Snapshot(t.Context(), n))(t).Reviews)
	equal(t, "their number", len(first.Reviews), 1)
}

func TestMergeQueue(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, client, n := t.Context(), r.Client(), r.Open("topic").Number
		r.EnableMergeQueue()
		fails(client.Merge(ctx, n, r.Head("main"), change.MethodSquash))(t, forge.ErrHeadMoved)
		equal(t, "merge", must(client.Merge(ctx, n, r.Head("topic"), change.MethodSquash))(t), forge.Merge{Queued: true})
		waiting := must(client.Snapshot(ctx, n))(t)
		equal(t, "while queued", []any{waiting.State, waiting.Queued}, []any{change.Open, true})
		r.Merge(n)
		equal(t, "merge commit", must(client.Poll(ctx, []int{n}))(t)[n].MergeCommit, r.Head("main"))
	}, change.GitHub, change.GitLab)
}

// BenchmarkPollRound polls 1,000 unchanged requests in 20 repositories. Its
// time and memory include the fake's.
func BenchmarkPollRound(b *testing.B) {
	for _, kind := range []change.Kind{change.GitHub, change.GitLab, change.Gerrit} {
		b.Run(string(kind), func(b *testing.B) {
			server := forgetest.New(b, kind).Server
			registry, watched := server.Registry(), map[forge.Poller][]int{}
			for range 20 {
				r := server.Sibling()
				watched[must(registry.Poller(b.Context(), r.Repo))(b)] = numbersOf(r.OpenMany(50))
			}
			round := func() {
				for client, numbers := range watched {
					must(client.Poll(b.Context(), numbers))(b)
				}
			}
			round()
			calls, spent := len(server.Calls()), server.QuotaSpent()
			for b.Loop() {
				round()
			}
			b.ReportMetric(float64(len(server.Calls())-calls)/float64(b.N), "calls/round")
			b.ReportMetric(float64(server.QuotaSpent()-spent)/float64(b.N), "quota/round")
		})
	}
}
