package watch

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/watch"
	"docket/forge/forgetest"
)

func TestFromDraftToMerge(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		m, ref := newMachine(t, r), r.Open("topic")
		r.SetDraft(ref.Number, true)
		if w := m.open("a").watch(ref); !w.Draft || w.Status != watch.IsWatching {
			t.Fatalf("the first check gave %v", w)
		}
		m.expect("armed", "drafted")
		m.expectGaps(m.pass(13*interval), every(4*interval))

		r.SetDraft(ref.Number, false)
		m.pass(4 * interval)
		m.expect("readied")
		m.expectGaps(m.pass(4*interval), every(interval))
		m.expect()

		r.Merge(ref.Number)
		m.pass(interval)
		m.expect("merged")
		m.expectNotices("a", fmt.Sprintf("%s %s merged\n%s\n%s", r.Kind.Name(), r.Kind.Noun(), ref, ref.URL()))
		if polls := m.pass(4 * interval); len(polls) > 0 {
			t.Errorf("polled a merged change at %v", polls)
		}
	}, change.Gerrit)
}

func TestClosedAndCancelled(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		m, closed, cancelled := newMachine(t, r), r.Open("closed"), r.Open("cancelled")
		a := m.open("a")
		a.watch(closed)
		a.watch(cancelled)
		_, err := a.owner.do(t.Context(), "", watch.Cancel{Change: cancelled, Dir: a.dir})
		m.check(err)
		r.Close(closed.Number)
		r.Merge(cancelled.Number)
		m.pass(2 * interval)
		m.expect("armed", "armed", "cancelled", "abandoned")
		m.expectNotices("a", "closed without merging\n"+closed.String())
	}, change.Gerrit)
}

func TestFailedLoginPausesWithOneNotice(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		m, first, second := newMachine(t, r), r.Open("topic"), r.Sibling().Open("topic")
		a := m.open("a")
		a.watch(first)
		a.watch(second)
		repair := r.Inject(forgetest.Fault{Status: http.StatusUnauthorized})
		m.pass(interval)
		m.expect("armed", "armed", "paused", "paused")
		if polls := m.pass(10 * interval); len(polls) > 0 {
			t.Errorf("polled while paused, at %v", polls)
		}

		a.quit()
		a = m.open("a")
		if w := a.watch(first); w.Status != watch.IsPaused {
			t.Errorf("arming without a login gave %v", w)
		}
		m.pass(interval)
		m.expect("armed")
		m.expectNotices("a", "Log in, then run /watch-merge")

		repair()
		a.watch(first)
		m.pass(time.Second)
		m.expect("armed", "resumed", "resumed")

		repair = r.Inject(forgetest.Fault{Status: http.StatusUnauthorized})
		m.pass(interval)
		m.expect("paused", "paused")
		repair()
		a.quit()
		m.open("a")
		m.expect("resumed", "resumed")
		m.expectNotices("a", "paused", "paused")
	}, change.Gerrit)
}

func TestFailuresBackOff(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		ref := r.Open("topic")
		for name, fault := range map[string]forgetest.Fault{
			"404": {Status: http.StatusNotFound}, "500": {Status: http.StatusInternalServerError},
			"503": {Status: http.StatusServiceUnavailable}, "rubbish": {Body: "<html>"},
		} {
			t.Run(name, func(t *testing.T) {
				m, repair := newMachine(t, r), r.Inject(fault)
				defer repair()
				if w := m.open("a").watch(ref); w.Status != watch.IsRetrying || w.Missing != (name == "404") {
					t.Fatalf("the first check gave %+v", w)
				}
				m.expectGaps(append([]time.Duration{0}, m.pass(7*time.Minute)...), doubling)
				repair()
				m.pass(16 * interval)
				m.expect("armed", "stalled", "resumed")
				m.expectGaps(m.pass(4*interval), every(interval))
				m.expectNotices("a")
			})
		}
	}, change.Gerrit)
}

func TestMissingChangeBacksOffByItself(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		m, ref := newMachine(t, r), r.Open("topic")
		a := m.open("a")
		if w := a.watch(r.Ref(987654)); !w.Missing {
			t.Fatalf("the first check gave %v", w)
		}
		m.expectGaps(append([]time.Duration{0}, m.pass(4*time.Minute)...), doubling)

		a.watch(ref)
		before := len(r.Calls())
		m.expectGaps(m.pass(4*time.Minute), every(interval))
		if i := slices.IndexFunc(r.Calls()[before:], func(call string) bool { return strings.Contains(call, "987654") }); i >= 0 {
			t.Errorf("asked again too soon: %s", r.Calls()[before+i])
		}
		m.expect("armed", "stalled", "armed")
	}, change.Gerrit)
}

func TestRateLimitIsObeyed(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		m, ref := newMachine(t, r), r.Open("topic")
		r.Inject(forgetest.Fault{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"600"}}, Times: 1})
		a := m.open("a")
		a.watch(ref)
		a.watch(ref)
		r.Merge(ref.Number)
		if polls := m.pass(599 * time.Second); len(polls) > 0 || len(r.Calls()) != 1 {
			t.Errorf("called %q, at %v", r.Calls(), polls)
		}
		m.pass(interval + 2*time.Second)
		m.expect("armed", "stalled", "armed", "merged")
	}, change.Gerrit)
}

// Gerrit cannot rename a project.
func TestRenamedRepository(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, r *forgetest.Repo) {
		m, ref := newMachine(t, r), r.Open("topic")
		a := m.open("a")
		a.watch(ref)
		r.Rename("renamed")
		present, err := r.Client().Describe(t.Context())
		m.check(err)
		renamed := ref
		renamed.Project = present.Project
		a.watch(renamed)
		m.pass(interval)
		m.expect("armed", "armed")
		r.Merge(ref.Number)
		m.pass(interval)
		m.expect("merged", "merged")
		m.expectNotices("a", "merged")
	})
}

func TestLockedOnGitLabStaysWatched(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitLab)
	m, ref := newMachine(t, r), r.Open("topic")
	m.open("a").watch(ref)
	r.Lock(ref.Number)
	m.expectGaps(m.pass(4*interval), every(interval))
	m.expect("armed")
	r.Merge(ref.Number)
	m.pass(interval)
	m.expect("merged")
}

func TestWakingFromSleepCausesNoBurst(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	m := newMachine(t, r)
	a := m.open("a")
	for range 12 {
		a.watch(r.Sibling().OpenMany(1)[0])
	}
	for _, jump := range []time.Duration{8 * time.Hour, -time.Hour} {
		before := len(r.Calls())
		m.elapsed.Add(int64(jump))
		polls := m.pass(interval + time.Second)
		if calls := len(r.Calls()) - before; len(polls) < 4 || calls < 12 || calls > 24 {
			t.Errorf("after a jump of %v, made %d calls at %v", jump, calls, polls)
		}
	}
}

func TestProcessesPollOnceBetweenThem(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	m, shared, other := newMachine(t, r), r.Open("shared"), r.Open("other")
	a, b, c := m.open("a"), m.open("b"), m.open("c")
	m.serve()
	a.watch(shared)
	b.watch(shared)
	c.watch(other)
	m.pass(2 * interval)
	for _, leaving := range []*process{a, c, b} {
		before := len(r.Calls())
		polls := m.pass(5 * interval)
		m.expectGaps(polls, every(interval))
		if len(r.Calls())-before != len(polls) {
			t.Errorf("%d rounds made the calls %q", len(polls), r.Calls()[before:])
		}
		leaving.quit()
		m.pass(2 * interval)
	}

	r.Merge(shared.Number)
	m.pass(interval)
	m.expectNotices("a", "merged")
	m.expectNotices("b", "merged")
	m.expectNotices("c")
}

func TestServeWithoutALoginLeavesAnOpenSessionAlone(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	m, ref := newMachine(t, r), r.Open("topic")
	a := m.open("a")
	m.env = append(m.env, forgetest.TokenEnv+"=expired")
	m.serve()
	slices.Reverse(m.running)
	a.watch(ref)
	m.pass(5 * interval)
	m.expect("armed")
	a.quit()
	m.pass(2 * interval)
	m.expect("paused")
}

func TestCostGrowsWithPagesNotWatches(t *testing.T) {
	t.Parallel()
	forgetest.On(t, func(t *testing.T, r *forgetest.Repo) {
		m := newMachine(t, r)
		m.armAll("a", r.OpenMany(150))
		m.open("a")
		m.pass(interval)
		calls, quota := len(r.Calls()), r.QuotaSpent()
		rounds := len(m.pass(3 * interval))
		calls = len(r.Calls()) - calls
		if calls > 5*rounds || rounds < 3 {
			t.Errorf("%d rounds over 150 watches made %d calls", rounds, calls)
		}
		if r.Kind == change.GitHub && r.QuotaSpent() != quota {
			t.Errorf("rounds in which nothing changed spent %d of the quota", r.QuotaSpent()-quota)
		}
		if news := m.news(); len(news) != 150 {
			t.Errorf("wrote %d events", len(news))
		}
	}, change.GitHub, change.GitLab, change.Gerrit)
}

func (m *machine) armAll(session string, refs []change.Ref) {
	o := ownerOf(m.reader, session)
	for _, ref := range refs {
		_, _, err := o.Do(m.tb.Context(), watch.Arm{Armed: watch.Armed{Change: ref, At: m.now()}})
		m.check(err)
	}
}

func TestAHangingRepositoryHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.GitHub)
	m, other := newMachine(t, r), r.Sibling()
	a, slow, quick := m.open("a"), r.Open("topic"), other.Open("topic")
	hold := r.Hold(forgetest.Fault{Path: r.Project + "/"})
	defer hold.Release()
	m.armAll("a", []change.Ref{slow})
	_, err := a.Step(t.Context())
	m.check(err)
	<-hold.Reached

	if w, err := a.arm(t.Context(), a.Poller, slow, 500*time.Millisecond); err != nil || w.Status != watch.IsWatching {
		t.Errorf("arming while it hangs gave %v, %v", w, err)
	}
	other.Merge(quick.Number)
	if w := a.watch(quick); w.Status != watch.IsMerged {
		t.Errorf("the other watch is %v", w)
	}
}
