// Package peers compares Docket's log with cschleiden/go-workflows. It is a
// module of its own, so that Docket does not depend on its peer.
package peers

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cschleiden/go-workflows/backend"
	"github.com/cschleiden/go-workflows/backend/sqlite"
	"github.com/cschleiden/go-workflows/client"
	"golang.org/x/sync/errgroup"

	"docket/domain"
	"docket/eventstore"
)

type noted struct{ Text string }

func (noted) Type() string { return "noted" }

// appender durably adds the nth event of one of several streams.
type appender func(stream string, n int) error

var text = strings.Repeat("a line of a commit message. ", 14)

// BenchmarkAppendBesideGoWorkflows reports Docket's rate as a multiple of the
// peer's. Both use WAL and synchronous=FULL. The peer's append is a signal.
func BenchmarkAppendBesideGoWorkflows(b *testing.B) {
	for size, inFlight := range map[string]int{"usual": 64, "tenfold": 640} {
		b.Run(size, func(b *testing.B) {
			docket, peer, each := docketLog(b), peerLog(b, inFlight), max(1280/inFlight, 5)
			var ours, theirs time.Duration
			for from := 0; b.Loop(); from += each {
				ours += drive(b, docket, inFlight, from, each)
				theirs += drive(b, peer, inFlight, from, each)
			}
			b.ReportMetric(float64(theirs)/float64(ours), "x-go-workflows")
		})
	}
}

func drive(b *testing.B, add appender, streams, from, each int) time.Duration {
	start := time.Now()
	var writers errgroup.Group
	for stream := range streams {
		writers.Go(func() (err error) {
			for n := from; n < from+each && err == nil; n++ {
				err = add(fmt.Sprint(stream), n)
			}
			return err
		})
	}
	if err := writers.Wait(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

func docketLog(b *testing.B) appender {
	store, err := eventstore.Open(b.Context(), filepath.Join(b.TempDir(), "docket.db"))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = store.Close() })
	return func(stream string, n int) error {
		_, err := store.Append(b.Context(), eventstore.Batch{Stream: stream, After: int64(n), Time: time.Now(), Events: []domain.Event{noted{text}}})
		return err
	}
}

func peerLog(b *testing.B, streams int) appender {
	db := sqlite.NewSqliteBackend(filepath.Join(b.TempDir(), "peer.db")+"?_pragma=synchronous(FULL)",
		sqlite.WithBackendOptions(backend.WithLogger(slog.New(slog.DiscardHandler))))
	b.Cleanup(func() { _ = db.Close() })
	peer := client.New(db)
	for stream := range streams {
		if _, err := peer.CreateWorkflowInstance(b.Context(), client.WorkflowInstanceOptions{InstanceID: fmt.Sprint(stream)}, "idle"); err != nil {
			b.Fatal(err)
		}
	}
	return func(stream string, _ int) error { return peer.SignalWorkflow(b.Context(), stream, "noted", text) }
}
