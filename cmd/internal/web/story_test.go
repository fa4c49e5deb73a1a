package web_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
	"docket/projections"
)

type args = testkit.Args

// hostile is markup, a terminal escape, a bidirectional mark and a formula.
const hostile = "<img src=x onerror=alert(1)>\x1b[2J\u202e;=1+1"

// shown is what must be seen of it.
const shown = `<img src=x onerror=alert(1)>\x1b[2J\u202e;=1+1`

func inert(t *testing.T, text string) string {
	t.Helper()
	if strings.ContainsAny(text, "\x1b\u202e") {
		t.Errorf("control characters got through in %q", text)
	}
	return text
}

func (b *browser) inert(text string) string {
	b.t.Helper()
	if b.evaluate("document.querySelectorAll('img, script').length") != "0" {
		b.t.Errorf("text became markup in:\n%s", text)
	}
	return inert(b.t, text)
}

func TestAfterAHeraldRun(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.Repo.Write("README.md", "# Example\n\nIt greets.\n")
	w.Repo.Write(hostile, hostile+"\n")
	w.Model.Script(testkit.Call("herald_propose_commits", args{"commits": []args{
		{"message": "Say what it does\n\nReaders had to guess.", "files": []string{"README.md"}},
		{"message": "=1+1 <img src=x>", "files": []string{hostile}},
	}}))
	pi, b := w.Start(), browse(t, w)
	pi.Prompt("/herald commit")
	proposal := projections.Entry{Record: w.AwaitEvent("herald.proposed", 1)}
	pi.Type("/docket")
	contains(t, pi.AwaitNotify("Waiting for you").Text, "Say what it does", proposal.Proposal())
	contains(t, w.Docket("inbox").Stdout, "Waiting for you", proposal.Proposal())
	contains(t, b.inert(b.open("")), "Waiting for you", "=1+1 <img src=x>")
	b.look("inbox")

	pi.Type("yes")
	w.AwaitEvent("herald.ended", 1)
	const approval = `Author <author@example.com> approved it with "yes", as judged by the rule for a plain yes.`
	for revision, subject := range map[string]string{"HEAD~1": "Say what it does", "HEAD": "=1+1 <img src=x>"} {
		id := w.Repo.Git("rev-parse", revision)
		story := []string{id, subject, "Committed by Docket. " + approval, "attempted commit: " + subject, "done: " + id[:10]}
		contains(t, w.Docket("why", revision).Stdout, story...)
		contains(t, b.inert(b.open("why?q="+id)), story...)
	}
	if result := w.Docket("why", "HEAD~2"); result.Status != 1 || !strings.Contains(result.Stderr, "no record") {
		t.Errorf("a commit made by hand gave %+v", result)
	}
	contains(t, inert(t, w.Docket("show", proposal.Proposal()).Stdout), approval, "Readers had to guess.", shown)
	inert(t, w.Docket("log").Stdout+w.Docket("export", "--format", "csv").Stdout)

	contains(t, b.inert(b.follow(chromedp.Click(`//a[.="details"]`))), approval, "+It greets.", "+"+shown)
	b.look("proposal")
	contains(t, b.inert(b.open("show?id="+proposal.Session)), "Herald completed", `reply "yes"`)
	b.look("session")

	// By keyboard alone: past the skip link and four more, to the search field.
	b.open("")
	contains(t, b.follow(chromedp.KeyEvent(strings.Repeat(kb.Tab, 6)+"readers --guess"+kb.Enter)), "herald.proposed")
	b.look("search")

	pi.Quit()
	w.Repo.Git("update-ref", "HEAD", "HEAD~2")
	w.Repo.Git("reset", "--hard")
	w.Repo.Git("reflog", "expire", "--expire=now", "--all")
	w.Repo.Git("gc", "--prune=now")
	contains(t, b.open("show?id="+proposal.Proposal()), approval, "no longer has this proposal's trees")
	must(0, os.RemoveAll(filepath.Join(w.Repo.Dir, ".git")))
	contains(t, b.open("show?id="+proposal.Proposal()), approval, "which is no longer at")
}

func TestAfterAPRFlow(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w, forge := inprocess.New(t), forgetest.New(t, change.Gitea)
	w.Repo, w.Env = gittest.At(t, forge.Clone()), append(w.Env, forge.Env()...)
	w.WriteFile(w.Paths.Config, "poll_interval = \"1s\"\n"+forge.Config())
	write := func(content string) testkit.Turn {
		return testkit.Call("write", args{"path": "greeting.txt", "content": content})
	}

	w.Model.Script(write("helo\n"), testkit.Call("pr_flow", args{"action": "ready", "title": "Add a greeting", "description": "It greets."}))
	pi := w.Start("--pr-flow", "--wait-for-checks", "off")
	pi.Type("greet people")
	pi.Answer(pi.AwaitDialog(), "Allow")
	pi.AwaitSettled()
	first := w.Repo.Head()
	w.Model.Script(write("hello\n"), testkit.Call("pr_flow", args{"action": "publish", "message": "Fix the spelling"}))
	forge.RequestChanges(forgetest.Reviewer, 1, "It is spelt hello. "+hostile)
	w.AwaitEvent("prflow.pushed", 2)
	pi.AwaitSettled()
	contains(t, w.Docket("inbox").Stdout, "Add a greeting", "reviewer requested changes")
	forge.Approve(forgetest.Reviewer, 1)
	w.AwaitEvent("prflow.ended", 1)
	w.AwaitEvent("watch.merged", 1)

	b := browse(t, w)
	story := []string{"Author <author@example.com>", "granted a PR flow", "in a dialog", "reviewer requested changes", "It is spelt hello. " + shown,
		"reviewer approved", "Docket merged the request (squash) under the grant: approved by reviewer."}
	for subject, own := range map[string]string{
		first: "built commit " + first[:10], w.Repo.Head(): "attempted commit: Fix the spelling",
		forge.Head("main"): "This is the commit that merged", forge.Ref(1).URL() + "/files": "attempted commit: Fix the spelling",
	} {
		contains(t, inert(t, w.Docket("why", subject).Stdout), append(story, own)...)
		contains(t, b.inert(b.open("search?q="+url.QueryEscape(subject))), append(story, own, "Review window")...)
	}
	if strings.Contains(w.Docket("why", first).Stdout, "Fix the spelling") {
		t.Error("the first commit's story has the second commit in it")
	}
	contains(t, inert(t, w.Docket("export", "--format", "csv").Stdout), ";'=1+1")
	contains(t, b.open(""), "Merged", "Add a greeting")
	b.follow(chromedp.Click(".inbox a.strong"))
	if windows := b.evaluate("[...document.querySelectorAll('.chart .due')].filter(bar => bar.getBBox().width > 0).length"); windows != "3" {
		t.Errorf("%s windows are drawn, want those after ready, the review and the push", windows)
	}
	b.look("request")
	contains(t, w.Docket("verify").Stdout, "OK")
}

func TestOnlyTheLinkOpensThePage(t *testing.T) {
	t.Parallel()
	link := must(url.Parse(serve(t, testkit.NewWithoutPi(t))))
	contains(t, link.String(), "http://127.0.0.1:")
	for _, c := range []struct {
		method, host, path string
		status             int
	}{
		{"GET", link.Host, link.Path, 200},
		{"GET", "localhost:" + link.Port(), link.Path + "search", 200},
		{"GET", link.Host, "/", 403},
		{"GET", link.Host, "/search", 403},
		{"GET", link.Host, link.Path[:10] + "/", 403},
		{"GET", "rebound.example:" + link.Port(), link.Path, 403},
		{"POST", link.Host, link.Path, 405},
		{"GET", link.Host, link.Path + "show?id=nothing", 404},
		{"GET", link.Host, link.Path + "search?since=soon", 400},
	} {
		request := must(http.NewRequest(c.method, "http://"+link.Host+c.path, nil))
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		response.Body.Close()
		if response.StatusCode != c.status {
			t.Errorf("%+v got %s", c, response.Status)
		}
	}
}
