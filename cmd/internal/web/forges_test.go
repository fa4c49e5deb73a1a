package web_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestARequestThatIsBlockedAndThenMergedWhileTheAgentIsClosed(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, forge *forgetest.Repo) {
		var clock inprocess.Skipper
		w := inprocess.New(t, clock.Install)
		w.Repo, w.Env = gittest.At(t, forge.Clone()), append(w.Env, forge.Env()...)
		w.WriteFile(w.Paths.Config, "poll_interval = \"1s\"\n"+forge.Config())
		w.Model.Script(testkit.Call("write", args{"path": "greeting.txt", "content": "helo\n"}),
			testkit.Call("pr_flow", args{"action": "ready", "title": "Add a greeting", "description": "It greets."}))
		pi := w.Start("--pr-flow")
		pi.Type("greet people")
		pi.Answer(pi.AwaitDialog(), "Allow")
		pi.AwaitSettled()
		session, link := w.AwaitEvent("prflow.window_started", 1).Session, forge.Ref(1).URL()
		forge.SetCheck(w.Repo.Head(), change.Check{Name: "spelling", State: change.Failed, URL: "https://ci.example.com/runs/7"})
		forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "Is that how it is spelt?")
		w.AwaitEvent("prflow.check_failed", 1)
		w.AwaitEvent("prflow.commented", 1)
		file := pi.State().SessionFile
		pi.Quit()

		b, story := browse(t, w), "why?q="+url.QueryEscape(link)
		text := b.open(story)
		contains(t, text, "blocked", `the check "spelling" failed`, "reviewer's comment on greeting.txt", "the review window is open until")
		contains(t, b.evaluate(`[...document.querySelectorAll('.obstacles a')].map(a => a.href)`), "https://ci.example.com/runs/7", link+"#")
		if before, _, _ := strings.Cut(text, "Times are in Asia/Tehran"); strings.Contains(before, "UTC") {
			t.Errorf("the page has a second zone:\n%s", text)
		}
		b.look("blocked")
		window := b.evaluate(`[...document.querySelectorAll('.timeline span')].find(e => e.innerText.startsWith('review window')).innerText`)
		contains(t, b.open("search?q="+url.QueryEscape(window)), window)
		b.open("search?type=prflow&q=" + url.QueryEscape(link))
		contains(t, strings.Join(b.texts(".type"), " "), "prflow.granted", "prflow.commented", "prflow.check_failed")

		forge.Approve(forgetest.Reviewer, 1)
		forge.Merge(1)
		w.AwaitEvent("watch.merged", 1)
		if text := b.open("show?id=" + session); strings.Contains(text, "not merged") || !strings.Contains(b.texts(".items")[0], "merged") {
			t.Errorf("the session's page has two states:\n%s", text)
		}
		request := forge.Request(1)
		row := func(at time.Time, label string) string { return at.In(local).Format("2 Jan 15:04:05") + "\n" + label }
		b.open(story)
		contains(t, strings.Join(b.texts(".chart li"), "\n"), row(request.Ended, "merged"))

		clock.Skip(26 * time.Hour)
		w.Start("--session", file)
		w.AwaitEvent("prflow.ended", 1)
		b.open(story)
		rows, approval := b.texts(".chart li:not(.meta)"), request.Reviews[len(request.Reviews)-1]
		verdicts := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return !strings.Contains(row, "approved") && !strings.Contains(row, "merged") })
		if !slices.EqualFunc(verdicts, []string{row(approval.Time, "reviewer approved"), row(request.Ended, "merged")}, strings.HasPrefix) {
			t.Errorf("the chart has %q", rows)
		}
		if got := b.texts(".state, .obstacles"); !slices.Equal(got, []string{"merged"}) {
			t.Errorf("the request's state is %q", got)
		}
		b.look("merged")
	})
}
