package summary_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/summary"
)

type args = testkit.Args

// world has a model that summarises with the given turn, and otherwise calls
// the tool that the person's prompt spells out.
type world struct {
	*testkit.World
	tb testing.TB
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	return setUp(t, inprocess.New(t))
}

func setUp(tb testing.TB, machine *testkit.World) world {
	tb.Helper()
	w := world{machine, tb}
	w.summariseWith(testkit.Say("The gist."))
	return w
}

func (w world) summariseWith(turn testkit.Turn) {
	w.Model.Otherwise(func(r testkit.Request) testkit.Reply {
		var wanted testkit.Reply
		if len(r.Tools) == 0 {
			return turn(r)
		} else if json.Unmarshal([]byte(r.Last()), &wanted) == nil {
			return wanted
		}
		return testkit.Reply{Text: "Done."}
	})
}

func (w world) begin(pi *testkit.Pi, kind string, arguments args) {
	w.tb.Helper()
	prompt, _ := json.Marshal(testkit.Reply{Tool: "git_" + kind + "_summary", Args: arguments})
	pi.Type(string(prompt))
}

func (w world) call(pi *testkit.Pi, kind string, arguments args) testkit.Output {
	w.tb.Helper()
	w.begin(pi, kind, arguments)
	defer pi.AwaitSettled()
	return pi.AwaitTool("git_" + kind + "_summary")
}

// calls returns the tool-less requests so far.
func (w world) calls() []testkit.Request {
	return slices.DeleteFunc(w.Model.Requests(), func(r testkit.Request) bool { return len(r.Tools) > 0 })
}

func (w world) expectCalls(n int) {
	w.tb.Helper()
	if got := len(w.calls()); got != n {
		w.tb.Fatalf("the model was asked for %d summaries, want %d", got, n)
	}
}

func (w world) expect(result testkit.Output, failed bool, parts ...string) {
	w.tb.Helper()
	for _, part := range parts {
		if result.Failed != failed || !strings.Contains(result.Text, part) {
			w.tb.Errorf("want %q with failed=%t, got failed=%t:\n%.2000s", part, failed, result.Failed, result.Text)
		}
	}
}

// grow stages new files of that many bytes each.
func (w world) grow(files, size int) {
	for i := range files {
		line := fmt.Sprintf("%-49s\n", fmt.Sprint("raw content of file ", i))
		w.Repo.Write(fmt.Sprintf("src/file%04d.txt", i), strings.Repeat(line, size/len(line)))
	}
	w.Repo.Git("add", "-A")
}

func TestTheThreeTools(t *testing.T) {
	w := newWorld(t)
	w.UseRealPi()
	w.Repo.Write("lib/config.ts", "raw one\nraw two\n")
	w.Repo.Commit("Add the configuration")
	w.Repo.Write("README.md", "# Example\nraw line\n")
	pi := w.Start()
	w.expect(w.call(pi, "diff", args{"ref": "HEAD~1"}), false, "2 files changed, +3 -0 lines.\n- lib/config.ts: +2 -0\n- README.md: +1 -0\n\nThe gist.")
	w.expect(w.call(pi, "log", args{}), false, "2 commits by 1 author", "- Author: 2 commits\n\nThe gist.")
	w.expect(w.call(pi, "blame", args{"path": "lib/config.ts"}), false, "lib/config.ts: 2 lines by 1 author", "The gist.")

	w.expectCalls(3)
	for i, want := range []string{"+raw line", "Add the configuration", "raw two"} {
		if call := w.calls()[i]; call.Model != "main" || !strings.Contains(call.Last(), want) {
			t.Errorf("%s was sent %q, want %q", call.Model, call.Last(), want)
		}
	}
	if requests := w.Model.Requests(); strings.Contains(requests[len(requests)-1].Text(), "raw ") {
		t.Error("git's output reached the agent")
	}
	logged := string(w.AwaitEvent("summary.answered", 1).Data)
	if strings.Contains(logged, "raw ") || !strings.Contains(logged, `"input":100`) || !strings.Contains(logged, `"model":"mock/main"`) {
		t.Errorf("the log has %s", logged)
	}
	var stats struct{ Tokens struct{ Input int } }
	if json.Unmarshal(pi.Do(args{"type": "get_session_stats"}), &stats) != nil || stats.Tokens.Input != 100*len(w.Model.Requests()) {
		t.Errorf("Pi counted %d tokens for %d calls", stats.Tokens.Input, len(w.Model.Requests()))
	}
}

func TestEmptyResultsAndGitFailuresNeedNoModel(t *testing.T) {
	w := newWorld(t)
	pi := w.Start()
	w.expect(w.call(pi, "diff", args{}), false, "No changes.")
	w.expect(w.call(pi, "log", args{"range": "HEAD..HEAD"}), false, "No commits in range.")
	w.expect(w.call(pi, "diff", args{"ref": "--output=f"}), true, "options are not accepted")
	w.expect(w.call(pi, "log", args{"range": " --output=f"}), true, "options are not accepted")
	w.expect(w.call(pi, "diff", args{"ref": "HEAD~9"}), true, "HEAD~9")
	w.expect(w.call(pi, "blame", args{"path": "--output=f"}), true, "no such path")
	w.expect(w.call(pi, "blame", args{"path": "../outside"}), true, "not in the working tree")
	if status := w.Repo.Status(); status != "" {
		t.Errorf("the tools wrote %s", status)
	}
	w.Repo.Remove(".git")
	w.expect(w.call(pi, "log", args{}), true, "not inside a git working tree")
	w.expectCalls(0)
}

func TestALargeDiffIsSplitWithinTheBudgetAndAskedOnce(t *testing.T) {
	w := newWorld(t)
	w.Repo.Write("package-lock.json", "unread\n")
	w.grow(100, 50_000)
	w.summariseWith(func(r testkit.Request) testkit.Reply {
		return testkit.Reply{Text: fmt.Sprint(len(r.Last()), strings.Repeat(" and so on", 2000))}
	})
	pi := w.Start()
	first := w.call(pi, "diff", args{})
	w.expect(first, false, "101 files changed, +100001 -0 lines.", "package-lock.json (lock file)", "Read only in part", "and 95 more")
	if len(first.Text) > 6000 {
		t.Errorf("the summary has %d bytes", len(first.Text))
	}
	w.expectCalls(summary.MaxParts + 1)
	pi.Await("progress", func(o testkit.Output) bool {
		return o.Type == "tool_execution_update" && strings.Contains(string(o.Raw), "3 of 8 parts")
	})

	w.expect(w.call(w.Start(), "diff", args{"ref": "HEAD"}), false, first.Text)
	w.expectCalls(summary.MaxParts + 1)
}

func TestAModelFailureIsAnErrorAndIsNotRemembered(t *testing.T) {
	w := newWorld(t)
	pi := w.Start()
	w.summariseWith(func(testkit.Request) testkit.Reply { return testkit.Reply{Status: 400} })
	w.expect(w.call(pi, "log", args{}), true, "mock/main gave no summary", "scripted failure")
	w.summariseWith(testkit.Say(" "))
	w.expect(w.call(pi, "log", args{}), true, "no text")
	w.AwaitEvent("summary.failed", 2)
	w.summariseWith(testkit.Say("The gist."))
	w.expect(w.call(pi, "log", args{}), false, "The gist.")
}

func TestEscStopsTheModelCalls(t *testing.T) {
	w := newWorld(t)
	w.UseRealPi()
	w.grow(100, 10_000)
	started, stopped := make(chan bool, 10), make(chan bool, 10)
	w.summariseWith(func(r testkit.Request) testkit.Reply {
		started <- true
		<-r.Context.Done()
		stopped <- true
		return testkit.Reply{}
	})
	pi := w.Start()
	w.begin(pi, "diff", args{})
	w.Eventually("calls side by side", func() bool { return len(started) == summary.AtOnce })
	pi.Do(args{"type": "abort"})
	w.expect(pi.AwaitTool("git_diff_summary"), true, "")
	w.Eventually("the calls to be given up", func() bool { return len(stopped) == summary.AtOnce })
	w.AwaitEvent("summary.failed", summary.AtOnce)
	w.expectCalls(summary.AtOnce)
}

func TestEscStopsGit(t *testing.T) {
	w := newWorld(t)
	running := w.Repo.Path(".git/running")
	if err := syscall.Mkfifo(running, 0o600); err != nil {
		t.Fatal(err)
	}
	w.Repo.Git("config", "filter.slow.clean", "sleep 600 3>.git/running")
	w.Repo.Write(".git/info/attributes", "README.md filter=slow\n")
	w.Repo.Write("README.md", "edited\n")
	pi := w.Start()
	w.begin(pi, "diff", args{})
	held, err := os.Open(running)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	pi.Do(args{"type": "abort"})
	if _, err := io.ReadAll(held); err != nil { // It ends when git's child has gone.
		t.Fatal(err)
	}
	w.expect(pi.AwaitTool("git_diff_summary"), true, "")
	w.expectCalls(0)
}

func TestRoutesAndTrust(t *testing.T) {
	w := newWorld(t)
	w.Configure(args{"pi-git-delegate": args{"logModel": "small", "blame": args{"provider": "mock", "model": "tpyo"}}})
	w.Repo.Write(".pi/settings.json", `{"pi-git-delegate": {"log": {"provider": "mock", "model": "vendor/fast"}}}`)

	untrusted := w.Start("--no-approve")
	w.call(untrusted, "log", args{})
	w.expect(w.call(untrusted, "blame", args{"path": "README.md"}), true, `no model "mock/tpyo"`)
	untrusted.Type("/git-delegate:status")
	w.expect(untrusted.AwaitNotify("Models for summaries"), false,
		"git_diff_summary: mock/main (the session's model)", "git_log_summary: mock/small\n", `no model "mock/tpyo"`, "does not trust")

	trusted := w.Start("--approve", "--model", "mock/small")
	w.call(trusted, "log", args{})
	w.call(trusted, "blame", args{"path": "README.md"})
	var models []string
	for _, call := range w.calls() {
		models = append(models, call.Model)
	}
	if want := []string{"small", "vendor/fast", "small"}; !slices.Equal(models, want) {
		t.Errorf("asked %v, want %v", models, want)
	}
}

func TestConfigure(t *testing.T) {
	w := newWorld(t)
	pi := w.Start()
	configure := func(answers ...string) {
		pi.Send(args{"type": "prompt", "message": "/git-delegate:configure"})
		for _, answer := range answers {
			pi.Answer(pi.AwaitDialog(), answer)
		}
	}
	configure("All three", "mock/small", "All projects")
	w.expect(pi.AwaitNotify(w.Paths.UserSettings()), false, "git_diff_summary: mock/small", "git_blame_summary: mock/small")
	configure("git_diff_summary", "locked/model")
	pi.AwaitNotify("unchanged")
	configure("git_diff_summary", "The session's model", "This project only")
	w.expect(pi.AwaitNotify(filepath.Join(".pi", "settings.json")), false, "git_diff_summary: mock/main (the", "git_log_summary: mock/small")
	w.expect(w.call(pi, "log", args{}), false, "The gist.")
	if got := w.calls()[0].Model; got != "small" {
		t.Errorf("asked %s", got)
	}
	if result := w.Print("/git-delegate:configure"); !strings.Contains(result.Stderr, "nobody to ask") {
		t.Errorf("print mode said %+v", result)
	}
}
