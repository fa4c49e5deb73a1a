package git_test

import (
	"strings"
	"testing"

	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

func TestSinceKeepsEarlierEditsOut(t *testing.T) {
	const middle = "\n2\n3\n4\n5\n"
	for name, test := range map[string]struct {
		earlier, later string
		// committed says that the earlier edit is committed before the later one is made.
		committed bool
		// want is empty if the edits are entangled.
		want string
	}{
		"apart":           {earlier: "mine" + middle + "6\n", later: "mine" + middle + "new", want: "1" + middle + "new"},
		"overlapping":     {earlier: "mine" + middle + "6\n", later: "new" + middle + "6\n"},
		"since committed": {earlier: "mine" + middle + "6\n", later: "mine" + middle + "new\n", committed: true, want: "mine" + middle + "new\n"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				const file = "a \"b\"\xff.txt"
				scratch := gittest.New(t)
				write := func(text string) { scratch.Write(file, strings.ReplaceAll(text, "\n", lineEnd)) }
				write("1" + middle + "6\n")
				scratch.Commit("Start")
				repo, err := git.Open(t.Context(), scratch.Dir)
				if err != nil {
					t.Fatal(err)
				}
				write(test.earlier)
				edits, err := repo.Edits(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				if test.committed {
					scratch.Commit("Mine")
				}
				write(test.later)
				scratch.Write("model.bin", strings.Repeat("\x00", 1<<20))
				work, err := repo.Since(t.Context(), edits)
				if err != nil || work.Flagged["model.bin"] != "large binary" || (len(work.Entangled) == 1) != (test.want == "") {
					t.Fatalf("got %+v, %v", work, err)
				} else if test.want == "" {
					return
				}
				work.Draft.Message = "Later"
				plan, err := repo.Plan(t.Context(), []step.Draft{work.Draft}, "")
				if err != nil {
					t.Fatal(err)
				}
				got, _ := repo.Output(t.Context(), git.Command{Args: []string{"cat-file", "blob", plan.Commits[0].Tree + ":" + file}})
				if want := strings.ReplaceAll(test.want, "\n", lineEnd); got != want {
					t.Errorf("the commit holds %q, want %q", got, want)
				}
			})
		}
	}
}
