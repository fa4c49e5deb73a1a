package git_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/gittest"
)

// scramble commits a few random changes. The names sort differently as files and as
// folders, and the few contents make for many renames.
func (f fixture) scramble(random *rand.Rand, changes int) string {
	names := []string{"a", "a.b", "a/x", "a/y", "a/b/c", "a-", "d/x", "d/y", "d/e/f", "g/h", "é \n"}
	for range changes {
		name := names[random.IntN(len(names))]
		top, _, _ := strings.Cut(name, "/")
		if info, err := os.Stat(f.Path(top)); err == nil && !info.IsDir() {
			f.Remove(top)
		}
		switch check(f.t, os.RemoveAll(f.Path(name))); random.IntN(6) {
		case 0:
			_ = os.Rename(f.Path(top), f.Path(fmt.Sprint("moved", random.Int()))) // It may not be there.
		case 1:
		default:
			f.Write(name, strings.Repeat(fmt.Sprintln("line", random.IntN(5)), 9))
		}
	}
	f.Write(fmt.Sprint("z/", random.Int()), fmt.Sprint(random.Int()))
	return f.Commit("Scramble")
}

func TestTreesAreMergedAsGitMergesThem(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			r := gittest.At(t, t.TempDir())
			r.Git("init", "--quiet", "--object-format="+format)
			f, random := wrap(t, r), rand.New(rand.NewPCG(1, uint64(len(format))))
			for range map[bool]int{false: 3, true: 25}[gittest.Shipping] {
				f.Git("checkout", "--quiet", "-B", "main")
				base := f.scramble(random, 6)
				f.scramble(random, 2)
				f.Git("checkout", "--quiet", "-B", "topic", base)
				f.scramble(random, 2)
				want, conflict := f.Try("merge-tree", "--write-tree", "main", "topic")
				f.Commit("Empty")
				w, err := f.repo.PlanRewrite(t.Context(), step.Edits{Onto: "main"})
				if conflict != nil {
					refused(t, err, "rewrite-conflict")
					continue
				}
				check(t, err)
				f.rewrite(w)
				equal(t, f.Git("rev-parse", "HEAD^{tree}"), strings.TrimSpace(want))
			}
			f.Git("fsck", "--strict")
		})
	}
}

func TestEachHunkIsTracedToTheCommitThatLastTouchedIt(t *testing.T) {
	f := started(t)
	f.Git("switch", "--quiet", "--create", "topic")
	commit := func(name, content string) string {
		f.Write(name, strings.ReplaceAll(content, " ", "\n"))
		return domain.ShortID(f.Commit("Change"))
	}
	created := commit("list", "a b c d e f g h ")
	changed := commit("list", "a b c d e F g h ")
	top := commit("list", "0 1 a b c d e F g h ")
	commit("list", "0 1 a c d e F g h ")
	binary := commit("binary", "\x00")
	f.Write("list", strings.ReplaceAll("zero 1 a c D e eff g h ", " ", "\n"))
	f.Write("binary", "\x00\x00")
	f.Write("a", "not this branch's\n")
	work, err := f.repo.Context(t.Context())
	check(t, err)
	contains(t, work.History.Text, fmt.Sprintf("```\nbinary: %s\nlist:1-1: %s\nlist:5-5: %s\nlist:7-7: %s\n```", binary, top, created, changed))
}
