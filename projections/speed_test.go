package projections_test

import (
	"encoding/json"
	"flag"
	"io"
	"runtime/metrics"
	"slices"
	"syscall"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/logtest"
)

var events = flag.Int("events", 1_000_000, "the size of the benchmark's large log")

// sample is a generated log, and things to ask it about.
type sample struct {
	store         *eventstore.Store
	log           *projections.Log
	session, repo string
	request       change.Request
}

func generate(b *testing.B, count int) *sample {
	s := &sample{store: logtest.Open(b)}
	for _, r := range logtest.Generate(s.store, count, noon) {
		if merged, ok := (projections.Entry{Record: r}).Event().(watch.Merged); ok {
			s.session, s.repo, s.request = r.Session, r.Repo, merged.Request
		}
	}
	s.log = projections.Local(s.store)
	return s
}

// BenchmarkLargeLog generates its logs once, so run it with -benchtime 1x.
func BenchmarkLargeLog(b *testing.B) {
	small, large := generate(b, 10_000), generate(b, *events)
	b.Run("passes", func(b *testing.B) { benchmarkPasses(b, large) })
	for _, question := range questions(b) {
		b.Run(question.name, func(b *testing.B) {
			var times [2][]time.Duration
			for range 101 {
				for i, s := range []*sample{small, large} {
					start := time.Now()
					if question.ask(s) == 0 {
						b.Fatal("the answer is empty")
					}
					times[i] = append(times[i], time.Since(start))
				}
			}
			// The best time is the one that other programs disturbed least.
			b.ReportMetric(slices.Min(times[1]).Seconds()*1000, "ms-large")
			b.ReportMetric(slices.Min(times[1]).Seconds()/slices.Min(times[0]).Seconds(), "x-small")
		})
	}
}

type question struct {
	name string
	ask  func(*sample) int
}

// questions limits those whose answers would grow with the log.
func questions(b *testing.B) []question {
	type filter = projections.Filter
	ctx := b.Context()
	find := func(s *sample, f filter) int { return len(must(eventstore.Collect(s.log.Find(ctx, f)))) }
	return []question{
		{"repo", func(s *sample) int { return find(s, filter{Repos: []string{s.repo}, Limit: 100}) }},
		{"session", func(s *sample) int { return find(s, filter{Session: s.session}) }},
		{"type", func(s *sample) int { return find(s, filter{Types: []string{"guard"}, Limit: 100}) }},
		{"since", func(s *sample) int { return find(s, filter{Since: noon.Add(-2 * time.Hour)}) }},
		{"request", func(s *sample) int { return find(s, filter{Request: &s.request.Ref}) }},
		{"common-text", func(s *sample) int { return find(s, filter{Text: "reset --hard", Limit: 100}) }},
		{"rare-text", func(s *sample) int { return find(s, filter{Text: s.request.Head[:8]}) }},
		{"combined", func(s *sample) int {
			return find(s, filter{Repos: []string{s.repo}, Types: []string{"step"}, Text: "commit", Since: noon.Add(-48 * time.Hour)})
		}},
		{"why", func(s *sample) int { return len(must(s.log.WhyCommit(ctx, s.request.MergeCommit, "")).Events) }},
		{"inbox", func(s *sample) int { return len(must(s.log.Inbox(ctx, outlook(noon, true)))) }},
		{"resume", func(s *sample) int {
			must(projections.OpenRuns(ctx, s.store))
			must(projections.LastRun(ctx, s.store, s.repo))
			must(s.store.Stream(ctx, watch.Machine.Stream(s.session), 0))
			return len(must(s.store.Stream(ctx, prflow.Machine.Stream(s.session), 0)))
		}},
	}
}

// benchmarkPasses compares each pass over the whole log with a bare one.
func benchmarkPasses(b *testing.B, s *sample) {
	ctx := b.Context()
	base := measure(func() {
		rows := must(s.store.DB().Query("SELECT " + eventstore.Columns + " FROM events ORDER BY seq"))
		defer rows.Close()
		for rows.Next() {
			var data any
			check(b, json.Unmarshal(must(eventstore.ScanRecord(rows)).Data, &data))
		}
		check(b, rows.Err())
	})
	for _, pass := range []struct {
		name string
		run  func()
	}{
		{"rebuild", func() { must(projections.Rebuild(ctx, s.store, nil)) }},
		{"verify", func() { equal(b, must(projections.Verify(ctx, s.store, nil)).Problems, nil) }},
		{"export", func() {
			encoder := json.NewEncoder(io.Discard)
			for entry, err := range s.log.Find(ctx, projections.Filter{}) {
				check(b, encoder.Encode(must(entry, err)))
			}
		}},
		{"export-csv", func() { check(b, projections.WriteCSV(io.Discard, s.log.Find(ctx, projections.Filter{}))) }},
	} {
		b.Run(pass.name, func(b *testing.B) {
			took := measure(pass.run)
			b.ReportMetric(took.seconds, "s")
			b.ReportMetric(took.seconds/base.seconds, "x-bare")
			b.ReportMetric(took.cpu/base.cpu, "x-bare-cpu")
			b.ReportMetric(took.heap, "MiB-heap")
		})
	}
}

// cost has its times in seconds, and the largest heap in MiB.
type cost struct{ seconds, cpu, heap float64 }

func measure(work func()) (c cost) {
	done, start, used := make(chan struct{}), time.Now(), cpuSeconds()
	go func() { work(); close(done) }()
	for inUse := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}; ; {
		select {
		case <-done:
			return cost{time.Since(start).Seconds(), cpuSeconds() - used, c.heap}
		case <-time.After(20 * time.Millisecond):
			metrics.Read(inUse)
			c.heap = max(c.heap, float64(inUse[0].Value.Uint64())/(1<<20))
		}
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
