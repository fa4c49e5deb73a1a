package projections_test

import (
	"runtime"
	"strings"
	"testing"

	"docket/eventstore"
	"docket/projections/logtest"
	"docket/projections/table"
	"docket/projections/verify"
)

// liveHeap returns the bytes that are in use after a collection.
func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLargeEventsAreFoldedAFewAtATime(t *testing.T) {
	const count, size = 32, 1 << 20
	store := logtest.Open(t)
	data := []byte(`{"text":"` + strings.Repeat("x", size) + `"}`)
	for i := range count {
		logtest.Add(store, eventstore.Record{Stream: "herald/run", Version: int64(i + 1), Type: "herald.replied", Time: noon, Data: data})
	}
	var last, stride, peak int64
	before := liveHeap()
	watch := func(done, _ int64) { last, stride, peak = done, max(stride, done-last), max(peak, liveHeap()-before) }
	equal(t, must(table.Rebuild(t.Context(), store, watch)), count)
	last = 0
	equal(t, must(verify.Local(t.Context(), store, verify.Trust{}, watch)).Problems, nil)
	if stride*size > eventstore.PageBytes || peak > 4*eventstore.PageBytes {
		t.Errorf("a page held %d events of 1 MiB, and %d MiB were in use", stride, peak>>20)
	}
}
