package git_test

import (
	"os"
	"testing"

	"docket/domain"
	"docket/forge/local/git"
)

func TestASaveThatAHookWipesOutComesBack(t *testing.T) {
	const reset = "cp .git/was/* . && exit 1"
	for name, c := range map[string]struct {
		file       domain.Path
		save, then string
		want       string
	}{
		"the commit's file":    {"a", "edited\nmine\n", reset, "edited\nmine\n"},
		"a clean file":         {"n", "mine\n", reset, "mine\n"},
		"an uncommitted file":  {"b", "unstaged\nmine\n", reset, "unstaged\nmine\n"},
		"written over":         {"a", "edited\nmine\n", "echo 'edited;' >a && git add a", "edited\nmine\n"},
		"only formatted":       {"a", "edited;\n", reset, "edited\n"},
		"put aside and fixed":  {"b", "fixed\n", reset, "unstaged\n"},
		"saved again":          {"a", "first\n", "echo second >a; exit 1", "second\n"},
		"taken back by itself": {"a", "mine\n", "cp .git/was/a .", "edited\n"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Write("b", "b\n")
			f.Write("n", "n\n")
			f.Commit("Add files")
			f.Write("a", "edited\n")
			f.Write("b", "unstaged\n")
			f.Hook("pre-commit", "[ -e .git/was ] && exit 1; mkdir .git/was; cp a b n .git/was; touch .git/waiting\nuntil [ -e .git/seen ]; do sleep 0.01; done\n"+c.then)
			looks := 0
			git.AfterEachLook(t, func() {
				if _, err := os.Stat(f.Path(".git/waiting")); err != nil {
					return
				}
				if looks++; looks == 1 {
					f.Write(string(c.file), c.save)
				} else if looks == 3 {
					f.Write(".git/seen", "")
				}
			})
			_, _ = f.repo.Try(t.Context(), f.plan(draft("a")), func(work func() error) ([]string, error) { return nil, work() })
			equal(t, f.Read(string(c.file)), c.want)
		})
	}
}
