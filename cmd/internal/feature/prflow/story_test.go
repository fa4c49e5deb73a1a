package prflow_test

import (
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

type args = testkit.Args

// story is a user in a clone of a repository on a forge.
type story struct {
	*testkit.World
	t     testing.TB
	forge *forgetest.Repo
	pi    *testkit.Pi
	time  inprocess.Skipper
}

func on(t testing.TB, forge *forgetest.Repo) *story {
	s := &story{t: t, forge: forge}
	s.World = inprocess.New(t, s.time.Install)
	s.Repo, s.Env = gittest.At(t, forge.Clone()), append(s.Env, forge.Env()...)
	// Each poll runs git several times, so a shorter interval only slows the other tests.
	s.WriteFile(s.Paths.Config, "poll_interval = \"1s\"\n"+forge.Config())
	return s
}

func onGitHub(t *testing.T) *story {
	t.Parallel()
	return on(t, forgetest.New(t, change.GitHub))
}

func write(path, content string) testkit.Turn {
	return testkit.Call("write", args{"path": path, "content": content})
}

func flow(action string, more ...string) testkit.Turn {
	all := args{"action": action}
	for pair := range slices.Chunk(more, 2) {
		all[pair[0]] = pair[1]
	}
	return testkit.Call("pr_flow", all)
}

// answerLast answers the newest comment that the model has been told of.
func answerLast(reply string, more ...string) testkit.Turn {
	return func(r testkit.Request) testkit.Reply {
		text := r.Text()
		id, _, _ := strings.Cut(text[strings.LastIndex(text, "\nComment ")+len("\nComment "):], " by ")
		return flow("answer", append(more, "pointId", id, "reply", reply)...)(r)
	}
}

func (s *story) say(turns ...testkit.Turn) {
	s.t.Helper()
	s.Model.Script(turns...)
	s.pi.Prompt("go on")
}

// change has the agent take turns, of which the first brings up the dialog.
func (s *story) change(answer string, turns ...testkit.Turn) testkit.Output {
	s.t.Helper()
	s.Model.Script(turns...)
	s.pi.Type("make the change")
	dialog := s.pi.AwaitDialog()
	s.pi.Answer(dialog, answer)
	s.pi.AwaitSettled()
	return dialog
}

func (s *story) draft(flags ...string) {
	s.t.Helper()
	s.pi = s.Start(append(flags, "--pr-flow")...)
	s.change("Allow", write("greeting.txt", "helo\n"))
}

func (s *story) inReview(flags ...string) {
	s.t.Helper()
	s.draft(flags...)
	s.say(flow("ready", "title", "Add a greeting", "description", "It greets."))
	s.succeeded("pr_flow")
}

func (s *story) succeeded(tool string) string {
	s.t.Helper()
	result := s.pi.AwaitTool(tool)
	if result.Failed {
		s.t.Fatalf("%s failed: %s", tool, result.Text)
	}
	return result.Text
}

func (s *story) crashAndResume(flags ...string) {
	s.t.Helper()
	file := s.pi.State().SessionFile
	s.pi.Crash()
	s.pi = s.Start(append(flags, "--session", file)...)
}

func (s *story) request() change.Snapshot { return s.forge.Request(1) }

func (s *story) setCheck(state change.CheckState) {
	s.forge.SetCheck(s.Repo.Head(), change.Check{Name: "unit-tests", State: state, URL: "https://ci.example/7", Summary: "greeting_test broke"})
}

func (s *story) awaitMerge() {
	s.t.Helper()
	s.AwaitEvent("prflow.ended", 1)
	if state := s.request().State; state != change.Merged {
		s.t.Fatalf("the request is %s", state)
	}
}

// mergeCalls counts how often the forge was asked to merge.
func (s *story) mergeCalls() int {
	return len(slices.DeleteFunc(s.forge.Calls(), func(call string) bool { return strings.HasPrefix(call, "GET") || !strings.HasSuffix(call, "/merge") }))
}

// state folds the log, which holds one session's flows.
func (s *story) state() (state prflow.State) {
	for _, record := range s.Events() {
		if strings.HasPrefix(record.Stream, "prflow/") {
			event, err := prflow.Machine.Events.Decode(record.Type, record.Data)
			if err != nil {
				s.t.Fatal(err)
			}
			state = prflow.Machine.Apply(state, event)
		}
	}
	return state
}

// blocked checks that /pr-flow status, which reads the forge afresh, names each reason.
func (s *story) blocked(reasons ...string) {
	s.t.Helper()
	s.pi.Type("/pr-flow status")
	s.contains(s.pi.AwaitNotify("It has not merged").Text, reasons...)
	if state := s.request().State; state != change.Open {
		s.t.Fatalf("the request is %s", state)
	}
}

func (s *story) contains(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (s *story) equal(what string, got, want any) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// count passes over wakes, which are hidden.
func (s *story) count(kind, part string) int {
	return len(s.pi.Seen(func(o testkit.Output) bool { return o.Name != "docket-wake" && testkit.Showing(kind, part)(o) }))
}

// published returns the files that the flow's branch on the forge changes, also once that has been squashed into main.
func (s *story) published() string {
	return s.Repo.Git("diff", "--name-only", "origin/main..."+s.request().Head)
}

func (s *story) modelSaw() string {
	requests := s.Model.Requests()
	return requests[len(requests)-1].Text()
}
