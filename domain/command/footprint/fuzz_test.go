package footprint_test

import (
	"path"
	"slices"
	"testing"

	"docket/domain/command/footprint"
	"docket/domain/command/shell"
)

func FuzzFootprint(f *testing.F) {
	for _, text := range slices.Concat(reading, writing, []string{
		"cp -t src a b; mv link/ x", "rsync -a --delete a/ src", "find . -name '*' -delete", "git checkout stash@{0} -- a; git stash push -- src",
		`rm -rf "$(dirname $(realpath a))"`, `python3 -c 'shutil.rmtree("src")'`, "git worktree remove x; git branch -m a b; git mv a b",
	}) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := bash(text)
		for _, name := range slices.Concat(got.Writes, got.Fills, got.Removes, got.Deletes, got.Prunes, got.Mentions) {
			if !path.IsAbs(name) {
				t.Errorf("%q names %q, which is not absolute", text, name)
			}
		}
		got.Git.DoTo(footprint.Rewrites, "/r/a")
		got.Git.Move("refs/heads/main")
		footprint.PowerShell(shell.Start{Dir: "/r"}, disk{}, text)
		if got.Reach != footprint.Nothing {
			return
		}
		// The first command keeps the reader from proving anything, so that it follows the rest.
		if all := bash("make\n" + text); len(all.Writes)+len(all.Fills)+len(all.Removes) > 0 {
			t.Errorf("%q is taken only to read, but has the footprint %+v", text, all)
		}
	})
}
