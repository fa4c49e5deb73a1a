package watch

import (
	"os"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/forge/forgetest"
)

// mergeMany gives a session a past of merged watches, numbered from 1000.
func (m *machine) mergeMany(session string, count int) {
	var events []domain.Event
	for i := range count {
		ref := m.forge.Ref(1000 + i)
		events = append(events, watch.Armed{Change: ref, At: m.now()}, watch.Merged{Request: change.Request{Ref: ref}})
	}
	_, err := m.store().Append(m.tb.Context(), eventstore.Batch{Stream: watch.Machine.Stream(session), Time: m.now(), Events: events})
	m.check(err)
	m.seen += int64(len(events))
}

func TestEndedWatchesLeaveTheStateAndStillCount(t *testing.T) {
	r := forgetest.New(t, change.GitHub)
	m, cancelled, closed := newMachine(t, r), r.Open("cancelled"), r.Open("closed")
	m.mergeMany("a", 100)
	a := m.open("a")
	a.watch(cancelled)
	_, err := a.owner.do(t.Context(), "", watch.Cancel{Change: cancelled, Dir: a.dir})
	m.check(err)
	r.Close(closed.Number)
	a.watch(closed)
	m.expect("armed", "cancelled", "armed", "abandoned")
	if left := a.owner.State().Watches; len(left) > 0 {
		t.Errorf("the state keeps %d watches", len(left))
	}

	if w := a.watch(r.Ref(1050)); w.Status != watch.IsMerged {
		t.Errorf("arming a merged change gave %v", w)
	}
	m.check(Follow(t.Context(), m.engine(), eventstore.Scope{Session: "a"}, cancelled))
	m.expect()
	for _, ref := range []change.Ref{closed, r.Sibling().Ref(cancelled.Number)} {
		m.check(Follow(t.Context(), m.engine(), eventstore.Scope{Session: "a"}, ref))
		m.expect("armed")
	}

	all, err := NewTerminal(m.reader, "").List(t.Context())
	status, failed := (&Watcher{desk: a.desk}).status(t.Context(), &cancelled)
	if len(all) != 103 || !strings.HasPrefix(status, "cancelled: ") || err != nil || failed != nil {
		t.Errorf("listed %d (%v), and the status is %q (%v)", len(all), err, status, failed)
	}
}

func TestServeFollowsTheLogThatIsThere(t *testing.T) {
	r := forgetest.New(t, change.GitHub)
	m, kept, lost, fresh := newMachine(t, r), r.Open("kept"), r.Open("lost"), r.Open("fresh")
	m.armAll("a", []change.Ref{kept, lost})
	m.serve()
	m.check(os.Remove(m.paths.Database()))
	r.Merge(kept.Number)
	m.pass(interval)
	m.expect("armed", "armed", "merged")

	m.check(os.Remove(m.paths.Database()))
	m.reader, m.seen = m.engine(), 0
	m.armAll("b", []change.Ref{fresh})
	r.Merge(lost.Number)
	r.Merge(fresh.Number)
	m.pass(2 * interval)
	m.expect("armed", "merged")
}

// BenchmarkAStepAfterManyWatches compares a poller's step in a session that
// has seen 10,000 changes merge with one in a session that has seen ten.
func BenchmarkAStepAfterManyWatches(b *testing.B) {
	for name, past := range map[string]int{"10": 10, "10000": 10_000} {
		r := forgetest.New(b, change.GitHub)
		m := newMachine(b, r)
		m.mergeMany("a", past)
		a := m.open("a")
		a.watch(r.Open("topic"))
		b.Run("step/"+name, func(b *testing.B) {
			for b.Loop() {
				a.tick()
			}
		})
		b.Run("arm a merged one/"+name, func(b *testing.B) {
			for b.Loop() {
				a.watch(r.Ref(1000))
			}
		})
	}
}
