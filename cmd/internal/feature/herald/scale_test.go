package herald_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
)

// race times Herald, in real Pi with an instant model, and plain git by turns.
type race struct {
	*testkit.World
	b *testing.B
}

// newRace has that many committed files of about 200 bytes, a hundred to a folder.
func newRace(b *testing.B, files int) race {
	r := race{testkit.New(b), b}
	r.Repo.Git("config", "gc.auto", "0") // A repack in the background would be charged to whichever came next.
	for i := range files {
		r.Repo.Write(fileName(i), fmt.Sprintf("%200d\n", i%100))
	}
	r.Repo.Commit("Add files")
	r.Repo.Git("switch", "--quiet", "--create", "topic")
	return r
}

func fileName(i int) string { return fmt.Sprintf("src/%d/%d/%d", i/3000, i/100, i) }

// run reports the time from /herald commit to the result of a yes, and that of
// plain. Before each, edit makes a change that no other round has.
func (r race) run(commit args, edit func(round int), plain func()) (docket, git time.Duration) {
	r.Model.Otherwise(testkit.Call("herald_propose_commits", args{"commits": []args{commit}}))
	pi := r.Start()
	pi.Type("/herald cancel")
	r.Repo.Git("status") // Files as new as the index would be read again by whichever came first.
	for i := 0; r.b.Loop(); i++ {
		edit(2 * i)
		start := time.Now()
		pi.Prompt("/herald commit")
		pi.Type("yes")
		pi.AwaitMessage("✓")
		docket += time.Since(start)

		edit(2*i + 1)
		start = time.Now()
		plain()
		git += time.Since(start)
	}
	r.b.ReportMetric(float64(len(r.Model.Requests()))/float64(r.b.N), "model-calls")
	r.b.ReportMetric(float64(docket.Milliseconds())/float64(r.b.N), "ms")
	return docket, git
}

func (r race) commit(edit func(round int)) {
	docket, git := r.run(args{"message": "Change", "files": []string{"."}}, edit, func() {
		r.Repo.Git("add", "-A")
		r.Repo.Git("commit", "-m", "Change")
	})
	r.b.ReportMetric(float64(docket)/float64(git), "x-git")
}

func BenchmarkOneCommit(b *testing.B) { testkit.AtBothSizes(b, measureOneCommit) }

func measureOneCommit(b *testing.B, scale int) {
	b.Run("files=100000", func(b *testing.B) {
		r := newRace(b, 100_000*scale)
		r.commit(func(round int) { r.Repo.Write(fileName(round), "changed\n") })
	})
	b.Run("new-500-MB", func(b *testing.B) {
		r := newRace(b, 100)
		r.commit(func(round int) {
			file, err := os.Create(r.Repo.Path(fmt.Sprint("large", round)))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			if _, err := io.CopyN(file, rand.NewChaCha8([32]byte{byte(round)}), int64(scale)*500e6); err != nil {
				b.Fatal(err)
			}
		})
	})
}

// BenchmarkFold puts a fix into the oldest of 20 commits.
func BenchmarkFold(b *testing.B) { testkit.AtBothSizes(b, measureFold) }

func measureFold(b *testing.B, scale int) {
	for _, files := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			files := files * scale
			r := newRace(b, files)
			for i := range 20 {
				r.Repo.Write(fileName(i*files/20), "changed\n")
				r.Repo.Git("commit", "--quiet", "--message", fmt.Sprint("Change ", i), fileName(i*files/20))
			}
			edit := func(round int) { r.Repo.Write(fileName(0), fmt.Sprintln("fixed", round)) }
			docket, git := r.run(args{"into": "HEAD~19", "files": []string{fileName(0)}}, edit, func() {
				r.Repo.Git("commit", "--all", "--fixup", "HEAD~19")
				r.Repo.Git("-c", "sequence.editor=:", "rebase", "--interactive", "--autosquash", "main")
			})
			b.ReportMetric(float64(git)/float64(docket), "times-faster")
		})
	}
}
