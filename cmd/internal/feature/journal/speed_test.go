package journal_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// fill writes files, a hundred to a folder, that are an hour old.
func fill(b *testing.B, repo *gittest.Repo, folder string, files int) {
	old := time.Now().Add(-time.Hour)
	for i := range files {
		name := fmt.Sprintf("%s/%d/%d.txt", folder, i/100, i)
		repo.Write(name, fmt.Sprintln(folder, i%100_000))
		must(b, os.Chtimes(repo.Path(name), old, old))
	}
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}

// calls plays the agent's calls to a real sidecar.
type calls struct {
	*testkit.World
	b    *testing.B
	link *client.Link
}

func connect(b *testing.B, w *testkit.World, flags map[string]any) calls {
	session := client.NewSession("speed", w.Repo.Dir)
	session.Flags = flags
	link, err := session.Connect(b.Context(), w.Command(testkit.Binary(b), "sidecar"))
	must(b, err)
	b.Cleanup(func() { _ = link.Close(b.Context()) })
	return calls{World: w, b: b, link: link}
}

// added returns the time that Docket adds to a call.
func (c calls) added(tool string, input testkit.Args, run func()) time.Duration {
	var own time.Duration
	return timed(func() {
		_, err := c.link.Use(c.b.Context(), tool, input, func() { own = timed(run) })
		must(c.b, err)
	}) - own
}

func (c calls) shell(command string) time.Duration {
	return c.added("bash", testkit.Args{"command": command}, func() {})
}

func (c calls) edit(name string) time.Duration {
	return c.added("edit", testkit.Args{"path": name}, func() { c.Repo.Write(name, time.Now().String()) })
}

// BenchmarkCalls sets what Docket adds to a mix of calls against a checkpoint into a
// shadow repository before each of them.
func BenchmarkCalls(b *testing.B) { testkit.AtBothSizes(b, measureCalls) }

func measureCalls(b *testing.B, scale int) {
	for _, size := range []struct{ files, untracked int }{{1000, 0}, {30_000, 0}, {100_000, 0}, {1000, 50_000}} {
		b.Run(fmt.Sprintf("files=%d,untracked=%d", size.files, size.untracked), func(b *testing.B) {
			w := testkit.NewWithoutPi(b)
			w.Repo.Git("config", "gc.auto", "0") // A repack in the background would be charged to whichever came next.
			fill(b, w.Repo, "src", size.files*scale)
			w.Repo.Commit("Start")
			fill(b, w.Repo, "data", size.untracked*scale)
			c, checkpoint := connect(b, w, nil), shadow(b, w.Repo)
			checkpoint()
			c.shell("make")
			var reads, edits, others, mixes, checkpoints []time.Duration
			for b.Loop() {
				var mix, theirs time.Duration
				for i, call := range []func() time.Duration{
					func() time.Duration { return c.shell("git status --short | head") },
					func() time.Duration { return c.shell("grep -rn foo src") },
					func() time.Duration { return c.shell("sed -n 1,20p src/0/1.txt") },
					func() time.Duration { return c.edit("src/0/1.txt") },
					func() time.Duration { return c.edit("src/1/101.txt") },
					func() time.Duration { return c.shell("npm test") },
				} {
					theirs += timed(checkpoint)
					took := call()
					mix += took
					if i < 3 {
						reads = append(reads, took)
					} else if i < 5 {
						edits = append(edits, took)
					} else {
						others = append(others, took)
					}
				}
				mixes, checkpoints = append(mixes, mix), append(checkpoints, theirs)
			}
			b.ReportMetric(median(reads), "read-ms")
			b.ReportMetric(median(edits), "edit-ms")
			b.ReportMetric(median(others), "other-ms")
			b.ReportMetric(median(mixes), "mix-ms")
			b.ReportMetric(median(checkpoints)/median(mixes), "times-less")
		})
	}
}

func shadow(b *testing.B, repo *gittest.Repo) (checkpoint func()) {
	dir, env := gittest.NewBare(b).Dir, gittest.Env(b)
	return func() {
		for _, args := range [][]string{{"add", "-A"}, {"write-tree"}} {
			command := exec.Command("git", append([]string{"--git-dir=" + dir, "--work-tree=" + repo.Dir}, args...)...)
			command.Dir, command.Env = repo.Dir, env
			must(b, command.Run())
		}
	}
}

// BenchmarkWithTheFlow sets a command with the PR flow on against one with it off.
func BenchmarkWithTheFlow(b *testing.B) { testkit.AtBothSizes(b, measureWithTheFlow) }

func measureWithTheFlow(b *testing.B, scale int) {
	w := testkit.NewWithoutPi(b)
	fill(b, w.Repo, "src", 1000)
	w.Repo.Commit("Start")
	fill(b, w.Repo, "data", 50_000*scale)
	off, on := connect(b, w, nil), connect(b, w, map[string]any{"pr-flow": true})
	var without, with, reads []time.Duration
	for b.Loop() {
		without, with, reads = append(without, off.shell("make")), append(with, on.shell("make")), append(reads, on.shell("true"))
	}
	b.ReportMetric(median(with)/median(without), "x-off")
	b.ReportMetric(median(reads), "read-ms")
}

// BenchmarkDeletingABranch times whole calls in Pi, under a rule that allows the deletion.
func BenchmarkDeletingABranch(b *testing.B) { testkit.AtBothSizes(b, measureDeletingABranch) }

func measureDeletingABranch(b *testing.B, scale int) {
	w := testkit.New(b)
	fill(b, w.Repo, "src", 1000)
	w.Repo.Commit("Start")
	fill(b, w.Repo, "data", 20_000*scale)
	w.Repo.Write("large", "")
	must(b, os.Truncate(w.Repo.Path("large"), int64(scale)*200<<20))
	w.WriteFile(filepath.Clean(w.Paths.Config), "[[rule]]\nverdict = \"allow\"\nacts = [\"ref-rewrite\"]\n")
	pi := w.Start()
	call := func(command string) time.Duration {
		w.Model.Script(testkit.Bash(command), testkit.Say("Done."))
		pi.Type("Go")
		pi.Await("the call's start", func(o testkit.Output) bool { return o.Type == "tool_execution_start" })
		defer pi.AwaitSettled()
		return timed(func() {
			if result := pi.AwaitTool("bash"); result.Failed {
				b.Fatal(result.Text)
			}
		})
	}
	var listing, deleting []time.Duration
	for b.Loop() {
		w.Repo.Git("branch", "old", w.Repo.Git("commit-tree", "-p", "HEAD", "-m", time.Now().String(), "HEAD^{tree}"))
		listing, deleting = append(listing, call("git branch")), append(deleting, call("git branch -D old"))
	}
	b.ReportMetric(median(deleting), "ms")
	b.ReportMetric(median(deleting)/median(listing), "x-listing")
}
