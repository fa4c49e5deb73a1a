package git_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"docket/domain/lineage"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

// importEdits imports a line of commits on "steps", and as "squash/N" the first N as one.
func importEdits(t *testing.T, r *gittest.Repo, random *rand.Rand, count int) {
	var stream strings.Builder
	files := map[string][]string{}
	entries := map[string]string{}
	commit := func(ref string) {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter A <a@example.com> 1 +0000\ndata 0\ndeleteall\n", ref)
		for _, entry := range entries {
			stream.WriteString(entry)
		}
	}
	for n := 1; n <= count; n++ {
		name := []string{"a", "b c", "é", "binary"}[random.IntN(4)]
		lines := files[name]
		for range 1 + random.IntN(4) {
			at := random.IntN(len(lines) + 1)
			lines = slices.Replace(lines, at, min(at+random.IntN(2), len(lines)), []string{"", "}", " }", "-- x", "@@", "diff --git a", fmt.Sprint(n)}[random.IntN(7)])
		}
		files[name] = lines
		text := strings.Join(lines, "\n") + []string{"", "\n", "\r\n"}[random.IntN(3)]
		if name == "binary" {
			text += "\x00"
		}
		entries[name] = fmt.Sprintf("M %s inline %s\ndata %d\n%s\n", []string{"644", "644", "755"}[random.IntN(3)], name, len(text), text)
		if random.IntN(8) == 0 {
			delete(entries, name)
		}
		commit("steps")
		commit(fmt.Sprint("squash/", n))
	}
	r.Write(".git/stream", stream.String())
	r.Git("-c", "alias.import=!git fast-import --quiet < .git/stream", "import")
}

func TestASquashWeighsWhatItsPartsDo(t *testing.T) {
	t.Parallel()
	const count = 150
	r := gittest.New(t)
	importEdits(t, r, rand.New(rand.NewPCG(1, 2)), count)
	repo := &git.Repo{Top: r.Dir}
	printsOf := func(ids ...string) []lineage.Print {
		prints, err := repo.Prints(t.Context(), ids...)
		if err != nil || len(prints) != len(ids) {
			t.Fatalf("%d prints of %d commits: %v", len(prints), len(ids), err)
		}
		return prints
	}
	ids := strings.Fields(r.Git("rev-list", "--reverse", "steps"))
	steps := printsOf(ids...)
	squashes := printsOf(strings.Fields(r.Git("for-each-ref", "--sort=version:refname", "--format=%(objectname)", "refs/heads/squash"))...)
	for i, squash := range squashes {
		if squash.Patch != "" && !squash.Equals(steps[:i+1]...) {
			t.Errorf("the first %d commits do not add up to their squash", i+1)
		} else if i > 2 && steps[i].Sum != 0 && squash.Equals(steps[:i]...) {
			t.Errorf("commit %d is missing from a squash, and nothing shows it", i+1)
		}
	}

	for _, setting := range []string{"diff.noprefix=true", "diff.algorithm=patience", "diff.context=9", "diff.renames=copies", "core.quotePath=true",
		"diff.suppressBlankEmpty=true", "diff.indentHeuristic=false", "color.ui=always", "core.abbrev=4", "diff.interHunkContext=5", "diff.external=false"} {
		name, value, _ := strings.Cut(setting, "=")
		r.Git("config", name, value)
	}
	if !slices.EqualFunc(steps, printsOf(ids...), func(a, b lineage.Print) bool { return a.Patch == b.Patch && a.Sum == b.Sum }) {
		t.Error("git's settings change the prints")
	}
}
