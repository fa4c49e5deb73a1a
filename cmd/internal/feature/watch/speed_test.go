package watch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/testkit"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/forge/forgetest"
)

// BenchmarkNoticeDelay merges at random moments of the fake clock. The merge
// is played back from the moments of real polls, so thousands can be tried.
func BenchmarkNoticeDelay(b *testing.B) { testkit.AtBothSizes(b, measureNoticeDelay) }

func measureNoticeDelay(b *testing.B, scale int) {
	r := forgetest.New(b, change.GitHub)
	m := newMachine(b, r)
	s := m.open("a")
	for n := range scale {
		s.watch(r.Open(fmt.Sprint("topic-", n)))
	}
	for b.Loop() {
		polls := m.pass(3 * time.Hour)
		var ours, theirs time.Duration
		const merges = 100_000
		for range merges {
			at := rand.N(polls[len(polls)-1])
			next, _ := slices.BinarySearch(polls, at)
			ours += polls[next] - at
			theirs += 5*time.Minute - at%(5*time.Minute)
		}
		b.ReportMetric(ours.Seconds()/merges, "s-mean-delay")
		b.ReportMetric(float64(theirs)/float64(ours), "x-sooner")
	}
}

// user returns a world without Pi whose log is the machine's, on the real clock.
func user(b *testing.B) (*testkit.World, *machine) {
	w, r := testkit.NewWithoutPi(b), forgetest.New(b, change.GitHub)
	testkit.Binary(b)
	m := newMachine(b, r)
	m.elapsed.Store(int64(time.Since(m.now())))
	w.Env = append(append(w.Env, r.Env()...), "DOCKET_HOME="+m.paths.Data)
	return w, m
}

// BenchmarkFootprint runs a real sidecar at the default interval for a minute.
func BenchmarkFootprint(b *testing.B) { testkit.AtBothSizes(b, measureFootprint) }

func measureFootprint(b *testing.B, scale int) {
	w, m := user(b)
	repos := 20 * scale
	m.armMany("a", repos)
	command := w.Command("docket", "sidecar")
	link, err := client.NewSession("a", w.Repo.Dir).Connect(b.Context(), command)
	m.check(err)
	w.Eventually("the first round", func() bool { return len(m.forge.Calls()) >= repos })
	for b.Loop() {
		_, before := usage(b, command.Process.Pid)
		calls, quota := len(m.forge.Calls()), m.forge.QuotaSpent()
		time.Sleep(time.Minute)
		peak, after := usage(b, command.Process.Pid)
		b.ReportMetric(peak, "MiB-peak")
		b.ReportMetric(100*(after-before).Minutes(), "%-of-a-core")
		b.ReportMetric(float64(len(m.forge.Calls())-calls), "calls/min")
		b.ReportMetric(float64(m.forge.QuotaSpent()-quota), "quota/min")
	}
	m.check(link.Close(b.Context()))
}

// armMany gives a session fifty watches in each of some new repositories.
func (m *machine) armMany(session string, repos int) {
	var events []domain.Event
	for range repos {
		for _, ref := range m.forge.Sibling().OpenMany(50) {
			events = append(events, watch.Armed{Change: ref, At: m.now()})
		}
	}
	_, err := m.store().Append(m.tb.Context(), eventstore.Batch{Stream: watch.Machine.Stream(session), Scope: eventstore.Scope{Session: session}, Time: m.now(), Events: events})
	m.check(err)
}

// usage returns a process's peak resident MiB and its processor time.
func usage(b *testing.B, pid int) (peak float64, cpu time.Duration) {
	return testkit.PeakMiB(pid), testkit.ProcessorTime(b, pid)
}

// BenchmarkResumeWithAMerge times a sidecar from its start to the notice of a
// merge that it missed, on a new log and on one of a million events.
func BenchmarkResumeWithAMerge(b *testing.B) { testkit.AtBothSizes(b, measureResumeWithAMerge) }

func measureResumeWithAMerge(b *testing.B, scale int) {
	onSmall, onLarge := resumer(b, 0), resumer(b, 1000*scale)
	for b.Loop() {
		var small, large [21]time.Duration
		for i := range small {
			small[i], large[i] = onSmall(), onLarge()
		}
		slices.Sort(small[:])
		slices.Sort(large[:])
		b.ReportMetric(large[10].Seconds()*1000, "ms")
		b.ReportMetric(float64(large[10])/float64(small[10]), "x-new-log")
	}
}

// resumer fills a log with thousands of other events, and returns what times one resume.
func resumer(b *testing.B, thousands int) func() time.Duration {
	w, m := user(b)
	filler := slices.Repeat([]domain.Event{step.Attempted{What: "push"}}, 1000)
	for i := range thousands {
		_, err := m.store().Append(b.Context(), eventstore.Batch{Stream: fmt.Sprint("filler/", i), Time: m.now(), Events: filler})
		m.check(err)
	}
	resume := func() time.Duration {
		id, ref := engine.NewID("session"), m.forge.OpenMany(1)[0]
		m.armAll(id, []change.Ref{ref})
		m.forge.Merge(ref.Number)
		session, begun := client.NewSession(id, w.Repo.Dir), time.Now()
		_, grown := session.Messages()
		link, err := session.Connect(b.Context(), w.Command("docket", "sidecar"))
		m.check(err)
		<-grown
		defer link.Close(b.Context())
		return time.Since(begun)
	}
	// In use, sidecars read events as they are written. This one reads the filler.
	b.Logf("the first start on %d,000 events took %v", thousands, resume())
	return resume
}
