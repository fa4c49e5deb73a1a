package herald_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
)

// BenchmarkHeraldCommit reports the time from /herald commit to the result of a
// yes, in real Pi with an instant model, as a multiple of git add and git commit.
func BenchmarkHeraldCommit(b *testing.B) { testkit.AtBothSizes(b, measureHeraldCommit) }

func measureHeraldCommit(b *testing.B, scale int) {
	w := testkit.New(b)
	edit := func(version string) {
		for i := range 1000 * scale {
			w.Repo.Write(fmt.Sprintf("src/%d/%d", i%20, i), strings.Repeat(fmt.Sprintf("some text that belongs to file %d\n", i), 60)+version)
		}
	}
	// A repack in the background would be charged to whichever came next.
	w.Repo.Git("config", "gc.auto", "0")
	edit("first")
	w.Repo.Commit("Add files")
	w.Model.Otherwise(testkit.Call("herald_propose_commits", args{"commits": []args{{"message": "Change", "files": []string{"src"}}}}))
	pi := w.Start()
	pi.Type("/herald cancel")
	var docket, plain time.Duration
	for i := 0; b.Loop(); i++ {
		edit(fmt.Sprint("docket ", i))
		start := time.Now()
		pi.Prompt("/herald commit")
		pi.Type("yes")
		pi.AwaitMessage("✓")
		docket += time.Since(start)

		edit(fmt.Sprint("plain ", i))
		start = time.Now()
		w.Repo.Git("add", "-A")
		w.Repo.Git("commit", "-m", "Change")
		plain += time.Since(start)
	}
	b.ReportMetric(float64(docket)/float64(plain), "x-git")
	b.ReportMetric(float64(len(w.Model.Requests()))/float64(b.N), "model-calls")
	b.ReportMetric(float64(docket.Milliseconds())/float64(b.N), "ms")
}
