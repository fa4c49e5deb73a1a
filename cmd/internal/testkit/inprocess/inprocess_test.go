package inprocess_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
)

// TestTheDoubleBehavesAsPiDoes tells one story to both, and compares what the
// user saw, what the model was last sent each time, and the log.
func TestTheDoubleBehavesAsPiDoes(t *testing.T) {
	t.Parallel()
	if diff := cmp.Diff(story(testkit.New(t)), story(inprocess.New(t))); diff != "" {
		t.Errorf("(-Pi +double):\n%s", diff)
	}
}

func story(w *testkit.World) (trace []string) {
	w.BlockAfterDocket("forbidden")
	w.Repo.Script(".git/save.sh", "git commit -q --allow-empty -m saved")
	pi := w.Start()
	useTools(w, pi)
	answerDialogs(w, pi)
	interrupt(w, pi)

	file := pi.State().SessionFile
	pi.Quit()
	resumed := w.Start("--session", file)
	w.Model.Script(testkit.Call("herald_propose_commits", testkit.Args{"commits": []testkit.Args{{"message": "Add a", "files": []string{"new/a"}}}}))
	resumed.Prompt("/herald commit")
	resumed.Type("yes")
	resumed.AwaitMessage("You replied")
	resumed.Quit()

	shown := func(o testkit.Output) bool {
		return o.Kind == "tool" || o.Kind == "message" || o.Kind == "dialog" || o.Type == "agent_settled"
	}
	for _, o := range slices.Concat(pi.Seen(shown), resumed.Seen(shown)) {
		trace = append(trace, o.Type+" "+o.Name+" "+map[bool]string{true: "failed"}[o.Failed]+strings.Join(o.Options, ","))
	}
	for _, request := range w.Model.Requests() {
		if !slices.Contains(request.Tools, "herald_run_command") {
			trace = append(trace, request.Model+" "+request.Thinking+" "+request.Last())
		}
	}
	for _, event := range w.Events() {
		trace = append(trace, event.Type)
	}
	return append(trace, w.Repo.Git("log", "--format=%s"))
}

func useTools(w *testkit.World, pi *testkit.Pi) {
	w.Model.Script(
		testkit.Call("write", testkit.Args{"path": "new/a", "content": "one\n"}),
		testkit.Call("edit", testkit.Args{"path": "new/a", "edits": []testkit.Args{{"oldText": "one", "newText": "two"}}}),
		testkit.Call("read", testkit.Args{"path": "new/a"}),
		testkit.Call("missing", testkit.Args{}),
		testkit.Bash("mkfifo .git/pipe"),
		testkit.Together(testkit.Bash("echo met > .git/pipe"), testkit.Bash("cat .git/pipe")),
		testkit.Bash(`test -n "$PI_SESSION_ID" && printf failing; exit 3`),
	)
	pi.Prompt("use the tools")
}

func answerDialogs(w *testkit.World, pi *testkit.Pi) {
	w.Model.Script(testkit.Bash(".git/save.sh"), testkit.Bash("git commit -m x # forbidden"), testkit.Bash("git commit -m y"))
	pi.Type("commit")
	pi.Answer(pi.AwaitDialog(), "Allow once")
	pi.Answer(pi.AwaitDialog(), "Allow once")
	pi.Dismiss(pi.AwaitDialog())
	pi.AwaitSettled()
}

func interrupt(w *testkit.World, pi *testkit.Pi) {
	gate := testkit.NewGate()
	w.Model.Script(gate.Before(testkit.Say("Busy.")))
	pi.Type("work")
	<-gate.Reached
	pi.Do(testkit.Args{"type": "prompt", "message": "and then", "streamingBehavior": "followUp"})
	close(gate.Open)
	pi.AwaitSettled()

	w.Model.Script(testkit.Bash("git commit -m z"))
	pi.Type("commit again")
	pi.AwaitDialog()
	pi.Abort()
	pi.AwaitSettled()
}
