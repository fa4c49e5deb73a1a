package journal_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

type story struct {
	*testkit.World
	t  *testing.T
	pi *testkit.Pi
}

// newStory has a.txt and b.txt committed, and then the user runs the script.
func newStory(t *testing.T, w *testkit.World, script string) *story {
	s := &story{World: w, t: t}
	s.sh("echo one > a.txt; echo one > b.txt; echo .env > .gitignore; git add .; git commit -qm start; " + script)
	return s
}

func inProcess(t *testing.T, script string) *story {
	t.Parallel()
	return newStory(t, inprocess.New(t), script)
}

func (s *story) sh(script string) string {
	s.t.Helper()
	command := exec.Command("bash", "-ec", script)
	command.Dir, command.Env = s.Repo.Dir, gittest.Env(s.t)
	out, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (s *story) prints(script, want string) {
	s.t.Helper()
	if got := s.sh(script); got != want {
		s.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}

// begin sends a prompt, to which the model answers with the calls.
func (s *story) begin(prompt string, calls ...testkit.Turn) {
	if s.pi == nil {
		s.pi = s.Start()
	}
	s.Model.Script(append(calls, testkit.Say("Done."))...)
	s.pi.Type(prompt)
}

func (s *story) turn(prompt string, calls ...testkit.Turn) {
	s.begin(prompt, calls...)
	s.pi.AwaitSettled()
}

// allowed runs a command that asks, and allows it.
func (s *story) allowed(command string) {
	s.begin("Go on", testkit.Bash(command))
	s.pi.Answer(s.pi.AwaitDialog(), "Allow once")
	s.pi.AwaitSettled()
}

// docket runs it, and checks that it succeeds and prints the parts.
func (s *story) docket(args string, parts ...string) string {
	s.t.Helper()
	result := s.Docket(strings.Fields(args)...)
	if result.Status != 0 {
		s.t.Fatalf("docket %s: %s", args, result.Stderr)
	}
	s.contains(result.Stdout, parts...)
	return result.Stdout
}

func (s *story) contains(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (s *story) latest() (step struct{ ID, Turn string }) {
	if err := json.NewDecoder(strings.NewReader(s.docket("undo --json"))).Decode(&step); err != nil {
		s.t.Fatal(err)
	}
	return step
}

func (s *story) notices(part string) int {
	return len(s.pi.Seen(func(o testkit.Output) bool { return o.Kind == "notify" && strings.Contains(o.Text, part) }))
}

// pause returns a command that waits, a function that waits until it does, and one that lets it go on.
func (s *story) pause() (command string, reached, resume func()) {
	pipe := filepath.Join(s.t.TempDir(), "pipe")
	s.sh("mkfifo " + pipe)
	var held *os.File
	reached = func() {
		held, _ = os.OpenFile(pipe, os.O_WRONLY, 0)
		s.t.Cleanup(func() { _ = held.Close() })
	}
	return "cat " + pipe, reached, func() { _ = held.Close() }
}

func write(path, content string) testkit.Turn {
	return testkit.Call("write", testkit.Args{"path": path, "content": content})
}
