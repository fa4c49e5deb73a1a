package forward_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/testkit"
	"docket/eventstore"
	"docket/eventstore/team/teamtest"
	"docket/projections/logtest"
	"docket/projections/table"
)

// BenchmarkForwarding compares forwarding with batches of INSERT statements, of
// rows that are ready in memory, into the same table. Run it with -benchtime 1x.
func BenchmarkForwarding(b *testing.B) { testkit.AtBothSizes(b, measureForwarding) }

func measureForwarding(b *testing.B, scale int) {
	count := 100_000 * scale
	server, dir := teamtest.Start(b), b.TempDir()
	eng := engine.New(settings.Paths{Data: dir, Config: filepath.Join(dir, "config.toml")})
	defer eng.Close()
	must(0, os.WriteFile(eng.Paths.Config, fmt.Appendf(nil, "forward_to = %q\nforward_repos = [\"*\"]", server.Address), 0o600))
	log, team := must(eng.Store(b.Context())), server.Store()
	logtest.Generate(log, count, time.Now())
	must(0, team.Migrate(b.Context()))
	bare := insertBare(b.Context(), server.Address, log)
	must(team.DB().Exec("ALTER TABLE docket_events DISABLE TRIGGER ALL; TRUNCATE docket_events; CHECKPOINT"))

	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	start := time.Now()
	running.Go(func() { _ = forward.Run(ctx, eng, func(string) {}) })
	for range time.Tick(20 * time.Millisecond) {
		if must(team.Origins(ctx))[forward.Origin(eng.Paths)].Seq == int64(count) {
			break
		}
	}
	b.ReportMetric(float64(count)/time.Since(start).Seconds(), "events/s")
	b.ReportMetric(bare.Seconds()/time.Since(start).Seconds(), "of-bare-rate")
	stop()
	running.Wait()
}

func insertBare(ctx context.Context, address string, log *eventstore.Store) (took time.Duration) {
	conn := must(pgx.Connect(ctx, address))
	defer conn.Close(ctx)
	const insert = "INSERT INTO docket_events (" + eventstore.Columns + ", origin, terms) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, 'bare', $16)"
	for page, err := range eventstore.Pages(log.Select(ctx, "ORDER BY seq"), 1000) {
		var batch pgx.Batch
		for i, terms := range table.Terms(must(page, err)) {
			r := page[i]
			batch.Queue(insert, append(r.Values(), terms)...)
		}
		start := time.Now()
		must(0, conn.SendBatch(ctx, &batch).Close())
		took += time.Since(start)
	}
	return took
}
