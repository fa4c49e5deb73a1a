package git_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

func quickly(t *testing.T, checks string) {
	t.Helper()
	check(t, flag.Set("rapid.checks", checks))
	check(t, flag.Set("rapid.seed", "1"))
}

func TestMessagesAreCleanedAsGitDoes(t *testing.T) {
	quickly(t, "60")
	f := newFixture(t)
	rapid.Check(t, func(rt *rapid.T) {
		message := rapid.StringOf(rapid.SampledFrom([]rune("a# \t\r\n\n"))).Draw(rt, "message")
		want, err := f.repo.Output(t.Context(), raw.Command{Args: []string{"stripspace"}, Stdin: strings.NewReader(message)})
		if got := step.CleanMessage(message); err != nil || got != strings.TrimSuffix(want, "\n") {
			rt.Fatalf("got %q, want %q (%v)", got, want, err)
		}
	})
}

func TestCommittingEverythingAgreesWithGitAdd(t *testing.T) {
	quickly(t, "25")
	edits := []func(f fixture, name, text string){
		func(f fixture, name, text string) { f.Remove(name); f.Write(name, text) },
		func(f fixture, name, text string) { f.Remove(name); f.Write(name+"/inner", text) },
		func(f fixture, name, _ string) { f.Remove(name) },
		func(f fixture, name, _ string) { _, _ = f.Try("add", "-A", name) },
		func(f fixture, name, _ string) { _, _ = f.Try("add", "-N", name) },
		func(f fixture, name, _ string) { _, _ = f.Try("rm", "-rf", "--cached", name) },
		func(f fixture, name, _ string) { _, _ = f.Try("mv", name, name+"2") },
	}
	rapid.Check(t, func(rt *rapid.T) {
		f := newFixture(t)
		f.Write("always", "changed\n")
		for range rapid.IntRange(3, 10).Draw(rt, "edits") {
			edit := edits[rapid.IntRange(0, len(edits)-1).Draw(rt, "edit")]
			edit(f, rapid.SampledFrom([]string{"a", "n", "new"}).Draw(rt, "name"), rapid.StringMatching("[ab]\n").Draw(rt, "text"))
		}
		plan, err := f.repo.Plan(t.Context(), []step.Draft{{Message: "All", Files: []domain.Path{"."}, Whole: true}}, "")
		if err != nil {
			rt.Fatal(err)
		}
		warnings := f.run(plan)
		f.Git("add", "-A")
		if f.Status() != "" || len(warnings)+plan.LeftCount > 0 {
			rt.Fatalf("status %q, warnings %q, left %q", f.Status(), warnings, plan.Left)
		}
	})
}
