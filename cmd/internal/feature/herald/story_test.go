package herald_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
)

type args = testkit.Args

// story is a user whose repository has two new files, a and b.
type story struct {
	*testkit.World
	t    *testing.T
	pi   *testkit.Pi
	base string
	// setUpCalls are the model calls that the story does not count.
	setUpCalls int
}

func newStory(t *testing.T) *story {
	t.Parallel()
	s := &story{World: inprocess.New(t), t: t}
	s.edit()
	return s
}

func (s *story) edit() {
	s.base = s.Repo.Head()
	s.Repo.Write("a.txt", "alpha\n")
	s.Repo.Write("b.txt", "beta\n")
}

func plan(names ...string) testkit.Turn {
	var commits []args
	for _, name := range names {
		commits = append(commits, args{"message": "Add " + name, "files": []string{name + ".txt"}})
	}
	return testkit.Call("herald_propose_commits", args{"commits": commits})
}

func report(id, assessment string) testkit.Turn {
	return testkit.Call("herald_report_reply", args{"proposalId": id, "assessment": assessment})
}

func approve(id string) testkit.Turn { return report(id, "unconditional-approval") }

func runAll(id string) testkit.Turn {
	return testkit.Call("herald_run_command", args{"proposalId": id})
}

func runStep(id string, index int) testkit.Turn {
	return testkit.Call("herald_run_command", args{"proposalId": id, "commandIndex": index})
}

func (s *story) start(flags ...string) { s.pi = s.Start(flags...) }

// untried has the agent change the hooks' configuration, so that they run only after the yes.
func (s *story) untried() {
	s.t.Helper()
	s.WriteFile(s.Repo.Path(".git/info/exclude"), ".lintrc\n")
	s.say("set up the linter", testkit.Call("write", args{"path": ".lintrc", "content": "strict\n"}))
	s.setUpCalls = len(s.Model.Requests())
}

// say types text, to which the model answers with turns.
func (s *story) say(text string, turns ...testkit.Turn) {
	s.t.Helper()
	if s.pi == nil {
		s.start()
	}
	s.Model.Script(turns...)
	s.pi.Prompt(text)
}

// propose runs /herald commit up to a proposal of a and b, and returns its id.
func (s *story) propose() string {
	s.t.Helper()
	s.say("/herald commit", plan("a", "b"))
	return s.proposal().id
}

type proposal struct{ id, text, expanded string }

func (s *story) proposal() proposal {
	s.t.Helper()
	shown := s.pi.AwaitMessage("**Proposal")
	return proposal{shown.Details["proposalId"].(string), shown.Text, shown.Details["expanded"].(string)}
}

// yes approves and returns the results as shown.
func (s *story) yes() string {
	s.t.Helper()
	s.pi.Type("yes")
	return s.pi.AwaitMessage("You replied").Text
}

func (s *story) wantCommits(subjects ...string) {
	s.t.Helper()
	if got, want := s.Repo.Git("log", "--reverse", "--format=%s", s.base+"..HEAD"), strings.Join(subjects, "\n"); got != want {
		s.t.Errorf("the new commits are %q, want %q", got, want)
	}
}

func (s *story) wantRefusal(tool, code string) {
	s.t.Helper()
	if result := s.pi.AwaitTool(tool); !result.Failed || result.Details["refusal"] != code {
		s.t.Errorf("%s gave %q, want the refusal %s", tool, result.Text, code)
	}
}

func (s *story) wantModelCalls(n int) {
	s.t.Helper()
	if got := len(s.Model.Requests()) - s.setUpCalls; got != n {
		s.t.Errorf("the model was called %d times, want %d", got, n)
	}
}

func (s *story) wantEnd(nth int, outcome string) {
	s.t.Helper()
	s.wantText(string(s.AwaitEvent("herald.ended", nth).Data), `"outcome":"`+outcome)
}

func (s *story) wantText(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

// awaitTidy waits until the status line is clear and the chat is its own again.
func (s *story) awaitTidy() {
	s.t.Helper()
	s.Eventually("a clear status line", func() bool {
		statuses := s.pi.Seen(func(o testkit.Output) bool { return o.Kind == "status" && o.Name == "herald" })
		return statuses[len(statuses)-1].Text == ""
	})
	s.say("thanks")
	requests := s.Model.Requests()
	if tools := strings.Join(requests[len(requests)-1].Tools, " "); strings.Contains(tools, "herald_finish") {
		s.t.Errorf("the model still has %s", tools)
	}
}

// trap is a git hook that stops, the first time that its condition holds,
// until it is released.
type trap struct {
	s         *story
	pid, fifo string
}

func (s *story) trap(hook, condition string) trap {
	dir := s.t.TempDir()
	t := trap{s, filepath.Join(dir, "pid"), filepath.Join(dir, "fifo")}
	if err := syscall.Mkfifo(t.fifo, 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.Repo.Hook(hook, fmt.Sprintf(`if %s && [ ! -e '%[2]s' ]; then sh -c 'echo $$ >"$0"; exec cat "$1"' '%[2]s' '%[3]s'; fi`, condition, t.pid, t.fifo))
	return t
}

// sprung waits for the hook and returns the process id of its child.
func (t trap) sprung() (pid int) {
	t.s.t.Helper()
	t.s.Eventually("the hook", func() bool {
		text, _ := os.ReadFile(t.pid)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func (t trap) release() {
	if err := os.WriteFile(t.fifo, nil, 0o600); err != nil {
		t.s.t.Fatal(err)
	}
}
