package worktree

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/domain/command/footprint"
	"docket/forge/local/gittest"
	"docket/forge/local/journalstore"
)

func TestASweepSeesAllThatGitStatusDoes(t *testing.T) {
	t.Parallel()
	moves := []string{
		"echo $RANDOM > P", "printf x > P", "printf y > P", "rm -rf P", "mkdir -p P", "mv P Q", "cp -r P Q", "ln -sfn Q P", "chmod +x P", "echo x > P.log",
		"mkdir -p P/deep/er && echo x > P/deep/er/f", "echo e >> .gitignore", "git init -q P", "rm -rf P/.git", "echo one > P",
	}
	paths := rapid.SampledFrom([]string{"a", "d", "d/b", "d/new", "e", "e/f", "out.log", "out.log/kept"})
	rapid.Check(t, func(r *rapid.T) {
		scratch := gittest.New(t)
		for _, name := range []string{"a", "d/b", "out.log/kept"} {
			scratch.Write(name, "one\n")
		}
		scratch.Commit("Start")
		scratch.Write(".gitignore", "*.log\n")
		repo, _ := at(scratch.Dir)
		store := journalstore.At(t.TempDir())
		swept := newTree(repo, store)
		for range 25 {
			script := strings.NewReplacer(" P", " "+paths.Draw(r, "P"), " Q", " "+paths.Draw(r, "Q")).Replace(rapid.SampledFrom(moves).Draw(r, "move"))
			command := exec.Command("bash", "-c", script)
			command.Dir = scratch.Dir
			_ = command.Run() // Many do not apply.
			if diff := cmp.Diff(describe(r, newTree(repo, store)), describe(r, swept)); diff != "" {
				r.Fatalf("after %s (-git +sweep):\n%s", script, diff)
			}
		}
	})
}

func describe(r *rapid.T, t *tree) []any {
	s, err := t.scan(r.Context(), footprint.Footprint{}, false)
	if err != nil {
		r.Fatal(err)
	}
	files := map[string]any{}
	for p, f := range s.Files {
		files[string(p)] = f.Version
	}
	return []any{files, s.Index, slices.Sorted(maps.Keys(s.Unseen)), slices.Sorted(slices.Values(s.Inner))}
}
