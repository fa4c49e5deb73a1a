package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
	"docket/projections"
)

// leftToRight fails unless the parts of the first element that has them all are drawn in that order.
func (b *browser) leftToRight(selector string, parts ...string) {
	b.t.Helper()
	var places []float64
	for _, part := range parts {
		places = append(places, must(strconv.ParseFloat(b.evaluate(fmt.Sprintf(`(() => {
			const line = [...document.querySelectorAll(%q)].find(e => %q.split('|').every(part => e.textContent.includes(part)))
			const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), part = %q, range = new Range()
			while (texts.nextNode() && !texts.currentNode.data.includes(part));
			range.setStart(texts.currentNode, texts.currentNode.data.indexOf(part))
			range.setEnd(texts.currentNode, range.startOffset + part.length)
			return range.getBoundingClientRect().left
		})()`, selector, strings.Join(parts, "|"), part)), 64)))
	}
	if !slices.IsSorted(places) {
		b.t.Errorf("%q are drawn at %v", parts, places)
	}
}

func TestOtherScriptsALargeFileAndARemovedWorktree(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	const persian, family, subject = "می\u200cخواهم", "👩\u200d👩\u200d👧", "תקן את login בדף הראשי"
	w := inprocess.New(t)
	clone, worktree := w.Repo, filepath.Join(t.TempDir(), "far", "away", "fix")
	clone.Git("worktree", "add", "-b", "fix", worktree)
	w.Repo = gittest.At(t, worktree)
	w.Repo.Write("a-large.txt", strings.Repeat(strings.Repeat("x", 9999)+"\n", 110))
	w.Repo.Write(persian+".txt", "إصلاح "+family+"\n")
	w.Model.Script(testkit.Call("write", args{"path": "שלום", "content": "one\ntwo\n"}),
		testkit.Call("herald_propose_commits", args{"commits": []args{
			{"message": subject + "\n\n" + persian + " " + family, "files": []string{"a-large.txt", "שלום", persian + ".txt"}},
		}}))
	pi := w.Start()
	pi.Prompt("/herald commit")
	proposal := projections.Entry{Record: w.AwaitEvent("herald.proposed", 1)}.Proposal()
	chat := pi.AwaitMessage(subject)
	if strings.Contains(chat.Text, "\u2067") {
		t.Errorf("the model reads isolates: %q", chat.Text)
	}
	shown := chat.Details["shown"].(string)
	contains(t, shown, "\u2067"+subject+"\u2069", "\u2067שלום\u2069")
	for medium, text := range map[string]string{"chat": shown, "terminal": w.Docket("show", proposal).Stdout} {
		contains(t, text, subject, persian+".txt", family)
		if strings.Contains(text, `\u20`) {
			t.Errorf("the %s shows escapes:\n%s", medium, text)
		}
	}
	pi.Type("yes")
	w.AwaitEvent("herald.ended", 1)
	pi.Quit()
	commit := w.Repo.Head()
	w.Repo = clone
	clone.Git("worktree", "remove", worktree)
	elsewhere := w.Command("docket", "serve")
	elsewhere.Dir = t.TempDir()
	b := browseAt(t, start(t, elsewhere))

	contains(t, b.open("show?id="+proposal), "+two", "+إصلاح "+family, persian+".txt", "Its diff does not fit on the page. See git diff ")
	b.look("scripts")
	b.leftToRight(".line", "שלום", "+2", "-0")
	b.leftToRight(".quoted", "הראשי", "login", "תקן")
	b.leftToRight(".timeline li", "attempted", "הראשי", "login", "תקן")

	contains(t, b.open("search?type=step&q="+commit[:10]), "attempted commit", "built commit", "done: "+commit[:10], persian+" "+family, "a-large.txt")
	b.look("hits")
	contains(t, b.click("See who allowed it"), "Committed by Docket")
	b.leftToRight("h1", "הראשי", "login", "תקן")
}

func TestTheDemoKeepsALogWithSteps(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	demo := w.Command("docket", "demo", "--keep")
	demo.Stdin, demo.Env = strings.NewReader("yes\n"), append(demo.Env, "TMPDIR="+t.TempDir())
	printed := w.Run(demo).Stdout
	home := regexp.MustCompile(`DOCKET_HOME=(\S+) docket serve`).FindStringSubmatch(printed)
	if home == nil {
		t.Fatalf("the demo printed:\n%s", printed)
	}
	w.Env = append(w.Env, "DOCKET_HOME="+home[1])
	b := browse(t, w)
	contains(t, b.open(""), "Latest", "Fix a typo in the README")
	b.look("demo")
	contains(t, b.open("search?type=herald"), "Greet by name")
	contains(t, b.click("details"), `+name=${1:-world}`)
	contains(t, b.click("Steps"), "Tidy up the folder", "rm notes.txt", "undone")
	b.look("steps")
	contains(t, b.submit("q", "sweep"), "No steps match")
	b.submit("q", "TIDY notes")
	contains(t, b.click("turn-"), "Tidy up the folder", "-Maybe greet in other languages too.")
	b.look("turn")
	step := b.texts("h2 a:not(.count)")[0]
	must(0, os.RemoveAll(filepath.Join(home[1], "journal")))
	contains(t, b.open("show?id="+step), "no longer has this step's prompt", "notes.txt")
}
