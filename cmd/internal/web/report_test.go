package web_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

func TestTheReportAndWhatIsForgotten(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Write("a.txt", "a\n")
	w.Repo.Write("b.txt", "b\n")
	w.Model.Script(testkit.Call("herald_propose_commits", args{"commits": []args{
		{"message": "Add a\n\nAsk swordfish.", "files": []string{"a.txt"}}, {"message": "Add b " + "<img src=x>", "files": []string{"b.txt"}},
	}}))
	pi := w.Start()
	pi.Prompt("/herald commit")
	pi.Type("yes")
	w.AwaitEvent("herald.ended", 1)
	pi.Quit()
	w.Repo.Git("commit", "--amend", "--message", "Add b, reworded <img src=x>")
	w.Repo.Git("commit", "--allow-empty", "--message", "By hand")

	b := browse(t, w)
	b.open("")
	contains(t, b.inert(b.click("Report")), "By hand", "no agent in the log", "Author", `"yes"`)
	if got := b.texts(".tiles b"); !slices.Equal(got, []string{w.Repo.Git("rev-list", "--count", "HEAD"), "2", "2", "0", "0", "0"}) {
		t.Errorf("the totals are %q", got)
	}
	b.look("report")
	if text := b.click("by an agent"); strings.Contains(text, "By hand") {
		t.Errorf("the agent's commits are:\n%s", text)
	}
	contains(t, b.click("Add b, reworded"), `approved it with "yes"`)
	contains(t, b.open("search?q="+w.Repo.Git("rev-parse", "HEAD~1")), `approved it with "yes"`)
	b.open("report")
	contains(t, b.submit("range", "HEAD~1..HEAD"), "By hand", "1\ncommits")
	contains(t, b.submit("range", "--output=x"), "is no range", "Commits")

	contains(t, b.open("search?q=swordfish"), "Ask swordfish.")
	erase := w.Command("docket", "erase", "--yes")
	erase.Stdin = strings.NewReader("swordfish")
	contains(t, w.Run(erase).Stdout+b.open("search?q=swordfish"), "No events match")
	contains(t, b.open("show?id=2"), "Ask [erased].", "erased a text from 1 event")
	b.look("erased")
	w.Docket("prune", "--yes", "--before", time.Now().Format(time.RFC3339Nano))
	contains(t, b.open("search"), "were pruned")
	contains(t, b.open("show?id=2"), "pruned the events up to")
}
