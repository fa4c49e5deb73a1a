package web_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/eventstore"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

// runs returns count recorded Herald runs, one each day at 23:50 in the zone from 1 May on, in the
// places by turns. They name no request, so there is nothing for docket serve to poll.
func runs(count int, places ...eventstore.Scope) (all []eventstore.Record) {
	for n := range count {
		for _, r := range logtest.Recording("herald-own-words") {
			r.Stream, r.Key, r.Scope = fmt.Sprint(r.Stream, n), "", places[n%len(places)]
			r.Session, r.Time = fmt.Sprintf("0190a2b4-%04d-7000-8000-5e55105e5510", n), time.Date(2026, 5, 1+n, 23, 50, 0, 0, local).UTC()
			all = append(all, r)
		}
	}
	return all
}

// listed returns the numbers of the events on the page.
func (b *browser) listed() (seqs []int) {
	b.t.Helper()
	for seq := range strings.FieldsSeq(b.evaluate(`[...document.querySelectorAll('a.when')].map(a => a.title.slice(6)).join(' ')`)) {
		seqs = append(seqs, must(strconv.Atoi(seq)))
	}
	return seqs
}

// walk follows the links of that relation to the end, and returns the events of each page.
func (b *browser) walk(relation string) [][]int {
	b.t.Helper()
	pages := [][]int{b.listed()}
	for links := b.texts("a[rel=" + relation + "]"); len(links) > 0; links = b.texts("a[rel=" + relation + "]") {
		b.click(links[0])
		pages = append(pages, b.listed())
	}
	return pages
}

func TestFindingThingsInSeveralRepositories(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	b := browse(t, w)
	contains(t, b.open(""), "Nothing has been recorded yet", "docket install", "docket demo --keep", "Times are in Asia/Tehran (now UTC+03:30)")
	b.look("empty")
	contains(t, b.click("Log"), "Nothing has been recorded yet")

	shop := eventstore.Identity{Remotes: "example.com/acme/shop"}
	records := runs(24, eventstore.Scope{Repo: "/gone/shop", Identity: shop}, eventstore.Scope{Repo: "/gone/shop-fix", Identity: shop},
		eventstore.Scope{Repo: "/gone/my notes"}, eventstore.Scope{Repo: "/gone/shop"})
	store := must(eventstore.Open(t.Context(), w.Paths.Database()))
	logtest.Add(store, records...)
	must(0, store.Close())
	each := len(records) / 24
	expect := func(what string, runs int) {
		t.Helper()
		if got := len(slices.Concat(b.walk("next")...)); got != runs*each {
			t.Errorf("%s found %d events, want %d", what, got, runs*each)
		}
	}

	b.open("search")
	if got := b.texts("[name=repo] option"); !slices.Equal(got, []string{"all", "/gone/my notes", "example.com/acme/shop"}) {
		t.Errorf("the repositories are %q", got)
	}
	newest := slices.Concat(b.walk("next")...)
	b.click("oldest first")
	oldest := slices.Concat(b.walk("next")...)
	back := slices.Concat(b.walk("prev")...)
	slices.Reverse(newest)
	slices.Sort(back)
	if len(oldest) != len(records) || !slices.IsSorted(oldest) || !slices.Equal(newest, oldest) || !slices.Equal(back, oldest) {
		t.Errorf("from the oldest: %v\nfrom the newest: %v\nand back: %v", oldest, newest, back)
	}

	b.submit("repo", "example.com/acme/shop")
	expect("a repository", 18)
	contains(t, b.submit("since", "2026-05-02", "until", "2026-05-04"), "Sat 2 May 2026", "Mon 4 May 2026", "23:50:00")
	expect("three days of it", 2)
	b.look("log")
	contains(t, b.submit("q", "add", "until", "soonish"), `"soonish" is not a time`)
	if got := b.evaluate(`new URLSearchParams(new FormData(document.querySelector('.filters')))`); got != "q=add&repo=example.com%2Facme%2Fshop&type=&since=2026-05-02&until=soonish&order=oldest" {
		t.Errorf("after a bad filter the form holds %s", got)
	}
	b.look("refused")
	contains(t, b.submit("until", "2026-04-01"), "ends before it begins")
	contains(t, b.open("search?repo=nowhere&type=nonsense"), "nothing of a repository", "Search")

	first := records[0]
	_, run, _ := strings.Cut(first.Stream, "/")
	for text, runs := range map[string]int{first.Session: 1, "session " + first.Session: 1, "(" + strings.ToUpper(run) + ")": 1, first.Stream: 1, "/gone/my notes": 6} {
		b.open("search?q=" + url.QueryEscape(text))
		expect(text, runs)
	}

	b.open("show?id=3")
	if b.open("search?q=" + b.texts(".meta code")[0]); !slices.Equal(b.listed(), []int{3}) {
		t.Errorf("an event's hash found %v", b.listed())
	}
	b.open("search?q=" + first.Session)
	for _, summary := range b.texts(".timeline li > div > span:first-child") {
		if b.open("search?until=2026-05-01&q=" + url.QueryEscape(summary)); len(b.listed()) == 0 {
			t.Errorf("the page prints %q, and does not find it", summary)
		}
	}
}
