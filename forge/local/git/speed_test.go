package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/forge/local/gittest"
)

// editFiles gives n files of about 2 KB a line that no other version has.
func editFiles(r *gittest.Repo, n int, version string) []domain.Path {
	paths := make([]domain.Path, n)
	for i := range paths {
		paths[i] = domain.Path(fmt.Sprintf("dir%d/file%d", i%20, i))
		r.Write(string(paths[i]), strings.Repeat(fmt.Sprintf("some text that belongs to file %d\n", i), 60)+version+"\n")
	}
	return paths
}

func TestTheNumberOfProcessesDoesNotGrowWithFiles(t *testing.T) {
	processes := func(files int) int {
		f := newFixture(t)
		editFiles(f.Repo, files, "old")
		f.Commit("Add files")
		paths := editFiles(f.Repo, files, "new")
		f.Git("add", "dir0")
		trace := filepath.Join(t.TempDir(), "trace")
		t.Setenv("GIT_TRACE", trace)
		f.context()
		f.commit(draft(paths...))
		log, err := os.ReadFile(trace)
		check(t, err)
		return strings.Count(string(log), "trace: built-in:")
	}
	few, many := processes(2), processes(200)
	if few == 0 || many != few {
		t.Errorf("%d processes for 2 files, and %d for 200", few, many)
	}
	t.Logf("%d processes", few)
}

// BenchmarkCommit reports the time to plan, build and land a commit as a
// multiple of git add and git commit.
func BenchmarkCommit(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			f := newFixture(b)
			editFiles(f.Repo, files, "first")
			f.Commit("Add files")
			var docket, plain time.Duration
			for i := 0; b.Loop(); i++ {
				paths := editFiles(f.Repo, files, fmt.Sprint("docket ", i))
				start := time.Now()
				f.commit(draft(paths...))
				docket += time.Since(start)

				editFiles(f.Repo, files, fmt.Sprint("plain ", i))
				start = time.Now()
				f.Git("add", "-A")
				f.Git("commit", "-m", "Change")
				plain += time.Since(start)
			}
			b.ReportMetric(float64(docket.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(docket)/float64(plain), "x-git")
		})
	}
}
