package summary_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
)

// BenchmarkSmallDiff reports the time from the start of the tool call to its
// result, as a share of the time that pi -p takes for the same diff.
func BenchmarkSmallDiff(b *testing.B) { testkit.AtBothSizes(b, measureSmallDiff) }

func measureSmallDiff(b *testing.B, scale int) {
	w, bare := setUp(b, testkit.New(b)), testkit.NewUninstalled(b)
	pi := w.Start()
	var docket, spawned time.Duration
	for i := 0; b.Loop(); i++ {
		w.Repo.Write("README.md", strings.Repeat(fmt.Sprintln("a line of version", i), 50*scale))
		asked := make(chan time.Time, 1)
		w.Model.Script(func(testkit.Request) testkit.Reply {
			asked <- time.Now()
			return testkit.Reply{Tool: "git_diff_summary", Args: args{}}
		})
		pi.Type("Summarise the diff.")
		w.expect(pi.AwaitTool("git_diff_summary"), false, "The gist.")
		docket += time.Since(<-asked)
		pi.AwaitSettled()

		start := time.Now()
		if result := bare.Print("Summarise: " + w.Repo.Git("diff")); result.Status != 0 {
			b.Fatal(result.Stderr)
		}
		spawned += time.Since(start)
	}
	b.ReportMetric(1000*docket.Seconds()/float64(b.N), "ms")
	b.ReportMetric(float64(docket)/float64(spawned), "x-pi-p")
}

// BenchmarkHugeDiff reports the sidecar's peak memory over a diff of 100 MB.
func BenchmarkHugeDiff(b *testing.B) { testkit.AtBothSizes(b, measureHugeDiff) }

func measureHugeDiff(b *testing.B, scale int) {
	for _, files := range []int{1, 100, 20_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			w := setUp(b, testkit.New(b))
			w.grow(files*scale, 100e6/files)
			pi := w.Start()
			for b.Loop() {
				w.expect(w.call(pi, "diff", args{}), false, fmt.Sprint("+", 2_000_000*scale, " -0 lines"), "The gist.")
			}
			b.ReportMetric(testkit.PeakMiB(pi.Sidecar()), "peak-MiB")
		})
	}
}
