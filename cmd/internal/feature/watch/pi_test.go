package watch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// scene is a user with one open change, whose forge is polled often.
type scene struct {
	*testkit.World
	t     *testing.T
	forge *forgetest.Repo
	ref   change.Ref
	// file is the Pi session's.
	file string
}

func newScene(t *testing.T, w *testkit.World, kind change.Kind) *scene {
	r := forgetest.New(t, kind)
	w.Env = append(w.Env, r.Env()...)
	w.WriteFile(w.Paths.Config, "poll_interval = \"200ms\"\n"+r.Config())
	if kind == change.GitHub {
		return &scene{World: w, t: t, forge: r, ref: r.OpenMany(1)[0]} // which needs no push
	}
	return &scene{World: w, t: t, forge: r, ref: r.Open("topic")}
}

// watching returns a Pi that has had one exchange with the model and watches the change.
func (s *scene) watching() *testkit.Pi {
	s.t.Helper()
	pi := s.Start()
	pi.Prompt("hello")
	pi.Type("/watch-merge " + s.ref.URL() + "/")
	pi.AwaitNotify("watching: ")
	s.file = pi.State().SessionFile
	return pi
}

func (s *scene) merge()              { s.forge.Merge(s.ref.Number) }
func (s *scene) resume() *testkit.Pi { return s.Start("--session", s.file) }

func (s *scene) configure(text string) {
	s.WriteFile(filepath.Join(s.Paths.Agent, "merge-watcher.json"), text)
}

func (s *scene) wakes() []testkit.Request {
	return slices.DeleteFunc(s.Model.Requests(), func(r testkit.Request) bool { return !strings.Contains(r.Last(), "Docket woke you") })
}

// expectSaved counts the notices and wakes in a session's file.
func (s *scene) expectSaved(file string, notices, wakes int) {
	s.t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		s.t.Fatal(err)
	}
	if n, w := strings.Count(string(text), `"noticeId"`), strings.Count(string(text), `"wakeId"`); n != notices || w != wakes {
		s.t.Errorf("the session has %d notices and %d wakes, want %d and %d", n, w, notices, wakes)
	}
}

// expectOnce waits for the outbox to finish, and gives it one more chance to repeat itself.
func (s *scene) expectOnce(pi *testkit.Pi) {
	s.t.Helper()
	s.AwaitEvent("notice.woke", 1)
	pi.Do(testkit.Args{"type": "prompt", "message": "anything else?", "streamingBehavior": "followUp"})
	pi.Await("the last prompt", func(o testkit.Output) bool {
		return o.Type == "message_end" && strings.Contains(string(o.Raw), "anything else?")
	})
	s.Eventually("its answer", func() bool { return !pi.State().IsStreaming })
	pi.Quit()
	s.expectSaved(s.file, 1, 1)
	for _, event := range []string{"watch.merged", "notice.raised", "notice.delivered", "notice.acknowledged", "notice.woke"} {
		if n := len(s.Events(event)); n != 1 {
			s.t.Errorf("the log has %s %d times", event, n)
		}
	}
	if n := len(s.wakes()); n != 1 {
		s.t.Errorf("the model was woken %d times", n)
	}
}

func TestAMergeShowsOneNoticeAndWakesOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, testkit.New(t), forgetest.RealIfShipping())
	pi := s.watching()
	s.merge()
	want := fmt.Sprintf("%s pull request merged\n%s #%d\n%s", map[change.Kind]string{change.Gitea: "Gitea", change.GitHub: "GitHub"}[s.forge.Kind], s.forge.Project, s.ref.Number, s.ref.URL())
	if got := pi.AwaitMessage("merged").Text; got != want {
		t.Errorf("the notice is %q, want %q", got, want)
	}
	pi.AwaitSettled()
	if calls := s.Model.Requests(); len(calls) != 2 || !strings.Contains(calls[1].Last(), "permits nothing") || !strings.Contains(calls[1].Last(), "```\nlink: ") {
		t.Errorf("the model had %d calls, the last with %q", len(calls), calls[len(calls)-1].Last())
	}
	s.expectOnce(pi)
}

func TestWithoutWakeAgentNoModelIsCalled(t *testing.T) {
	t.Parallel()
	s := newScene(t, inprocess.New(t), change.GitHub)
	s.configure(`{"wakeAgent": false}`)
	pi := s.Start()
	pi.Type("/watch-merge " + s.ref.URL() + "/files#diff-1")
	s.merge()
	pi.AwaitMessage("pull request merged")
	s.AwaitEvent("notice.silenced", 1)
	if calls := s.Model.Requests(); len(calls) > 0 || len(s.Events("notice.acknowledged")) > 0 {
		t.Errorf("called the model %d times, or acknowledged a notice that no file holds", len(calls))
	}

	pi.Prompt("hello")
	s.AwaitEvent("notice.acknowledged", 1)
	s.expectSaved(pi.State().SessionFile, 1, 0)
}

func TestBrokenSettingsHoldTheNoticeUntilFixed(t *testing.T) {
	t.Parallel()
	s := newScene(t, inprocess.New(t), change.GitHub)
	s.configure(`{"wakeAgent": "no"}`)
	pi := s.watching()
	pi.AwaitNotify("merge-watcher.json: wakeAgent must be true or false")
	s.merge()
	s.AwaitEvent("notice.raised", 1)
	pi.Prompt("go on")
	s.expectSaved(s.file, 0, 0)

	s.configure("\ufeff{\r\n  \"wakeAgent\": true\r\n}\r\n")
	s.expectOnce(pi)
}

func TestAMergeWhilePiIsClosedArrivesOnResume(t *testing.T) {
	t.Parallel()
	s := newScene(t, inprocess.New(t), change.GitHub)
	s.WriteFile(s.Paths.Config, "poll_interval = \"1h\"\n"+s.forge.Config())
	s.watching().Quit()
	s.merge()
	s.expectOnce(s.resume())
}

func TestPrintModeAnswersItsPromptBeforeTheWake(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := newScene(t, testkit.New(t), change.GitHub)
	s.watching().Quit()
	s.merge()
	s.Model.Script(func(testkit.Request) testkit.Reply {
		s.AwaitEvent("notice.raised", 1)
		return testkit.Reply{Text: "Answered."}
	})
	if result := s.Print("--session", s.file, "a question"); result.Status != 0 {
		t.Fatalf("Pi gave %+v", result)
	}
	s.expectSaved(s.file, 1, 1)
}

func TestAForkNeitherTakesNorRepeatsANotice(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := newScene(t, testkit.New(t), change.GitHub)
	s.watching().Quit()
	s.merge()
	forked := func(notices int) {
		fork := s.Start("--fork", s.file)
		fork.Type("/watch-merge status")
		fork.AwaitNotify("Nothing is being watched")
		fork.Prompt("elsewhere")
		s.expectSaved(fork.State().SessionFile, notices, notices)
		fork.Quit()
	}
	serve := s.serve()
	s.AwaitEvent("notice.raised", 1)
	serve.stop()
	forked(0)
	s.expectOnce(s.resume())
	forked(1)
}

func TestReloadAndTreeDoNotRepeatANotice(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := newScene(t, testkit.New(t), change.GitHub)
	// RPC mode has neither command, so an extension lends them.
	s.WriteFile(filepath.Join(s.Paths.Agent, "extensions", "moves.ts"), `export default function (pi) {
		pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
		pi.registerCommand("back", { handler: (_, ctx) =>
			ctx.navigateTree(ctx.sessionManager.getEntries().find((e) => e.message?.role === "assistant").id) });
	}`)
	pi := s.watching()
	pi.Type("/again")
	s.busy(pi)
	s.merge()
	s.AwaitEvent("notice.raised", 1)
	pi.Do(testkit.Args{"type": "abort"})
	s.AwaitEvent("notice.acknowledged", 1)

	pi.Type("/back")
	pi.Type("/again")
	s.expectOnce(pi)
	if wake := s.wakes()[0]; strings.Count(wake.Text(), "GitHub pull request merged") != 1 {
		t.Errorf("on the other branch the model read %q", wake.Messages[1:])
	}
}

func TestTwoPisOnOneSessionShowOneNotice(t *testing.T) {
	t.Parallel()
	s := newScene(t, inprocess.New(t), change.GitHub)
	first, second := s.watching(), s.resume()
	second.Type("/watch-merge status")
	s.merge()
	s.AwaitEvent("notice.woke", 1)
	first.Quit()
	second.Quit()
	s.expectSaved(s.file, 1, 1)
}

func TestToolsArmShowAndCancel(t *testing.T) {
	t.Parallel()
	for tool, kind := range map[string]change.Kind{"watch_github_merge": change.GitHub, "watch_gerrit_merge": change.Gerrit} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, inprocess.New(t), kind)
			pi := s.Start()
			parts := func(number any, action string) testkit.Args {
				return testkit.Args{"host": s.ref.Host, "project": s.ref.Project, "change": number, "action": action}
			}
			for _, call := range []struct {
				tool   string
				args   testkit.Args
				want   string
				failed bool
			}{
				{tool, testkit.Args{"host": s.ref.Host, "project": s.ref.Project, "change": fmt.Sprint(s.ref.Number), "worktree": "/w", "lease": "l", "head": "h"}, "watching: ", false},
				{tool, parts(s.ref.Number+1, "cancel"), "Nothing was cancelled", true},
				{tool, testkit.Args{"action": "cancel"}, "not the host", true},
				{tool, testkit.Args{"action": "status"}, "watching: ", false},
				{tool, parts(s.ref.Number, "cancel"), "Cancelled", false},
				{"watch_merge", testkit.Args{"url": s.ref.URL(), "action": "status"}, "cancelled: ", false},
				{"watch_merge", testkit.Args{"url": s.ref.Root()}, "not a link", true},
				{"watch_merge", testkit.Args{"url": s.ref.URL()}, "watching: ", false},
			} {
				s.Model.Script(testkit.Call(call.tool, call.args), testkit.Say("Done."))
				pi.Prompt("go")
				if got := pi.AwaitTool(call.tool); got.Failed != call.failed || !strings.Contains(got.Text, call.want) {
					args, _ := json.Marshal(call.args)
					t.Errorf("%s %s gave %q", call.tool, args, got.Text)
				}
			}
			pi.Type("/watch-merge cancel")
			pi.AwaitNotify("Stopped watching 1 change.")
		})
	}
}

func TestWithNoLinkTheCurrentBranchIsWatched(t *testing.T) {
	t.Parallel()
	s := newScene(t, inprocess.New(t), change.GitLab)
	s.Repo.Dir = s.forge.Clone()
	pi := s.Start()
	pi.Type("/watch-merge")
	pi.AwaitNotify("The branch main has no open or merged request")
	s.Repo.Git("switch", "topic")
	pi.Type("/watch-merge")
	pi.AwaitNotify("watching: GitLab " + s.ref.String())
}

func TestARequestThatHeraldOpensIsWatched(t *testing.T) {
	t.Parallel()
	s := newScene(t, inprocess.New(t), change.GitHub)
	s.Repo.Dir = s.forge.Clone()
	s.Repo.Git("switch", "-c", "letters")
	s.Repo.Write("sub/a.txt", "alpha\n")
	s.Repo.Commit("Add a letter")
	s.Repo.Dir = filepath.Join(s.Repo.Dir, "sub")
	pi := s.Start()
	s.Model.Script(testkit.Call("herald_propose_request",
		testkit.Args{"sourceBranch": "letters", "targetBranch": "main", "title": "Add a letter", "description": "The first."}))
	pi.Prompt("/herald request")
	pi.Type("yes")
	s.AwaitEvent("watch.armed", 1)

	s.file, s.ref = pi.State().SessionFile, s.forge.Ref(s.ref.Number+1)
	s.merge()
	pi.AwaitMessage("merged\n" + s.ref.String())
	s.expectOnce(pi)
}
