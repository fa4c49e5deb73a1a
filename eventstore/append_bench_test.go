package eventstore_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// BenchmarkAppend reports durable appends as a multiple of bare SQLite
// transactions on the same disk. The two take turns, so noise hits both.
func BenchmarkAppend(b *testing.B) {
	b.Run("usual", func(b *testing.B) { measureAppends(b, 1, 500, 14) })
	b.Run("tenfold", func(b *testing.B) { measureAppends(b, 1, 500, 140) })
}

func BenchmarkConcurrentAppends(b *testing.B) {
	b.Run("usual", func(b *testing.B) { measureAppends(b, 64, 50, 14) })
	b.Run("tenfold", func(b *testing.B) { measureAppends(b, 640, 10, 14) })
}

func measureAppends(b *testing.B, inFlight, each, lines int) {
	const bareRound = 500
	text := strings.Repeat("a line of a commit message. ", lines)
	store, bare := open(b, logPath(b)), bareLog(b)
	var ours, theirs time.Duration
	for round := 0; b.Loop(); round++ {
		start := time.Now()
		for i := range bareRound {
			bare(round*bareRound+i, text)
		}
		theirs += time.Since(start)

		start = time.Now()
		var writers sync.WaitGroup
		for writer := range inFlight {
			writers.Go(func() {
				for i := range each {
					if _, err := store.Append(b.Context(), note(fmt.Sprint("stream-", writer), int64(round*each+i), text)); err != nil {
						b.Error(err)
					}
				}
			})
		}
		writers.Wait()
		ours += time.Since(start)
	}
	rate := float64(b.N*inFlight*each) / ours.Seconds()
	b.ReportMetric(rate, "appends/s")
	b.ReportMetric(rate/(float64(b.N*bareRound)/theirs.Seconds()), "x-bare")
}

// bareLog returns one transaction per event, with no hash, check or redaction.
func bareLog(b *testing.B) func(version int, text string) {
	db, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
	if err == nil {
		_, err = db.Exec("CREATE TABLE events (seq INTEGER PRIMARY KEY, stream TEXT, version INTEGER, data TEXT, UNIQUE (stream, version))")
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = db.Close() })
	return func(version int, text string) {
		tx, err := db.Begin()
		if err == nil {
			_, err = tx.Exec("INSERT INTO events (stream, version, data) VALUES ('stream', ?, ?)", version, text)
		}
		if err != nil || tx.Commit() != nil {
			b.Fatal(err)
		}
	}
}
