package sidecar_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
)

// BenchmarkPiStart reports the median time until Pi listens, and that of a whole
// `pi -p` with an instant model, each as a multiple of the same without Docket.
func BenchmarkPiStart(b *testing.B) {
	with, without := testkit.New(b), testkit.NewUninstalled(b)
	with.Store()
	with.Print("warm up")
	without.Print("warm up")
	var listening, printing []float64
	for b.Loop() {
		listening = append(listening, untilListening(with)/untilListening(without))
		printing = append(printing, wholePrint(with)/wholePrint(without))
	}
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
func BenchmarkIdleSidecar(b *testing.B) {
	w := testkit.New(b)
	w.Store()
	pi := w.Start()
	for b.Loop() {
		w.Model.Script(testkit.Bash("git status"))
		pi.Prompt("look around")
	}
	kib, err := strconv.Atoi(strings.TrimSpace(w.Run(w.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pi.Sidecar()))).Stdout))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(kib)/1024, "MiB")
}
