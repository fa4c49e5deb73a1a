package sidecar_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/projections/logtest"
)

// BenchmarkPiStart reports the median time until Pi listens, and that of a whole
// `pi -p` with an instant model, each as a multiple of the same without Docket.
func BenchmarkPiStart(b *testing.B) { testkit.AtBothSizes(b, measurePiStart) }

func measurePiStart(b *testing.B, scale int) {
	with, without := testkit.New(b), testkit.NewUninstalled(b)
	logtest.Generate(with.Store(), 10_000*scale, time.Now())
	with.Docket("rebuild")
	with.Print("warm up")
	without.Print("warm up")
	var listening, added, printing []float64
	for b.Loop() {
		ours, bare := untilListening(with), untilListening(without)
		listening, added = append(listening, ours/bare), append(added, 1000*(ours-bare))
		printing = append(printing, wholePrint(with)/wholePrint(without))
	}
	b.ReportMetric(median(added), "added-ms")
	b.ReportMetric(median(listening), "x-bare-start")
	b.ReportMetric(median(printing), "x-bare-print")
}

func untilListening(w *testkit.World) float64 {
	start := time.Now()
	defer w.Start().Quit()
	return time.Since(start).Seconds()
}

func wholePrint(w *testkit.World) float64 {
	start := time.Now()
	w.Print("hello")
	return time.Since(start).Seconds()
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// BenchmarkIdleSidecar reports the resident memory after a turn, with the log open.
func BenchmarkIdleSidecar(b *testing.B) { testkit.AtBothSizes(b, measureIdleSidecar) }

func measureIdleSidecar(b *testing.B, scale int) {
	w := testkit.New(b)
	w.Store()
	pi := w.Start()
	for b.Loop() {
		w.Model.Script(slices.Repeat([]testkit.Turn{testkit.Bash("git status")}, scale)...)
		pi.Prompt("look around")
	}
	kib, err := strconv.Atoi(strings.TrimSpace(w.Run(w.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pi.Sidecar()))).Stdout))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(kib)/1024, "MiB")
}
