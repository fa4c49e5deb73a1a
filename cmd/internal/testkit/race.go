package testkit

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// SafetyNet returns a file of cc-safety-net, the guard's peer.
func SafetyNet(b *testing.B, file string) string {
	return filepath.Join(NodeModules(b, filepath.Join(Root(), "testdata", "peers", "cc-safety-net")), "cc-safety-net", "dist", file)
}

// Race runs the commands in turn, over and over, and returns the median
// milliseconds of each.
func Race(b *testing.B, commands ...func() *exec.Cmd) []float64 {
	times := make([][]float64, len(commands))
	for b.Loop() {
		for i, command := range commands {
			process, start := command(), time.Now()
			if err := process.Run(); err != nil {
				b.Fatalf("%s: %v", process, err)
			}
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	medians := make([]float64, len(commands))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][len(times[i])/2]
	}
	return medians
}

// ReportBesidePeer reports two times in milliseconds, and their ratio.
func ReportBesidePeer(b *testing.B, ours, theirs float64) {
	b.ReportMetric(ours, "docket-ms")
	b.ReportMetric(theirs, "peer-ms")
	b.ReportMetric(theirs/ours, "times-faster")
}

// AtBothSizes runs a benchmark with the scale 1 and with 10.
func AtBothSizes(b *testing.B, measure func(b *testing.B, scale int)) {
	b.Run("usual", func(b *testing.B) { measure(b, 1) })
	b.Run("tenfold", func(b *testing.B) { measure(b, 10) })
}
