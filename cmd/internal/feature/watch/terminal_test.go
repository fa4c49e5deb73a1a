package watch_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
)

type background struct {
	t *testing.T
	*exec.Cmd
}

func (s *scene) launch(command *exec.Cmd) background {
	if err := command.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = command.Process.Kill() })
	return background{s.t, command}
}

func (s *scene) serve() background { return s.launch(s.Command("docket", "serve")) }

func (b background) stop() {
	b.t.Helper()
	_ = b.Process.Signal(syscall.SIGTERM) // Wait tells of any trouble
	if err := b.Wait(); err != nil {
		b.t.Errorf("docket serve ended with %v", err)
	}
}

func (s *scene) expect(status int, stdout, stderr string, args ...string) testkit.Result {
	s.t.Helper()
	got := s.Docket(append([]string{"watch"}, args...)...)
	if got.Status != status || !strings.Contains(got.Stdout, stdout) || stdout == "" && got.Stdout != "" || !strings.Contains(got.Stderr, stderr) {
		s.t.Errorf("docket watch %q gave %+v", args, got)
	}
	return got
}

func TestWaitEndsWithTheChange(t *testing.T) {
	t.Parallel()
	for ending, want := range map[string]struct {
		end    func(*scene)
		status int
	}{
		"merged":    {(*scene).merge, 0},
		"abandoned": {func(s *scene) { s.forge.Close(s.ref.Number) }, 1},
		"cancelled": {func(s *scene) { s.expect(0, "cancelled: ", "", "--cancel", s.ref.URL()) }, 1},
		"paused":    {func(s *scene) { s.forge.Inject(forgetest.Fault{Status: http.StatusUnauthorized}) }, 1},
	} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, testkit.NewWithoutPi(t), change.Gerrit)
			command, stdout := s.Command("docket", "watch", "--wait", s.ref.URL()), &strings.Builder{}
			command.Stdout = stdout
			stderr, err := command.StderrPipe()
			if err != nil {
				t.Fatal(err)
			}
			waiting := s.launch(command)
			if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.HasPrefix(line, "watching: ") {
				t.Fatalf("it began with %q", line)
			}
			want.end(s)
			if err := waiting.Wait(); command.ProcessState.ExitCode() != want.status || !strings.HasPrefix(stdout.String(), ending+": ") {
				t.Errorf("it printed %q and ended with %v", stdout, err)
			}
		})
	}
}

func TestServeKeepsAWatchGoing(t *testing.T) {
	t.Parallel()
	s := newScene(t, testkit.NewWithoutPi(t), change.GitLab)
	s.expect(0, "", "Nothing is being watched", "--list")
	s.expect(0, "watching: ", "docket serve", s.ref.URL()+"/diffs")
	var listed struct{ URL, Status string }
	if err := json.Unmarshal([]byte(s.expect(0, "{", "", "--list", "--json").Stdout), &listed); err != nil || listed.URL != s.ref.URL() || listed.Status != "watching" {
		t.Errorf("listed %+v, %v", listed, err)
	}

	serve := s.serve()
	later := s.forge.Open("later")
	s.merge()
	s.AwaitEvent("watch.merged", 1)
	s.expect(0, "watching: ", "", later.URL())
	s.forge.Close(later.Number)
	s.AwaitEvent("watch.abandoned", 1)
	serve.stop()
	s.expect(0, "", "Nothing is being watched", "--list")
	s.expect(0, "abandoned: ", "", "--list", "--all")
	s.expect(0, "merged: ", "", "--wait", s.ref.URL())
}

func TestWatchRefusesBadInput(t *testing.T) {
	t.Parallel()
	s := newScene(t, testkit.NewWithoutPi(t), change.GitHub)
	s.expect(2, "", "not a link", "nonsense")
	s.expect(2, "", "the link is empty", "--wait", "")
	s.expect(2, "", "only one of", "--list", "--wait")
	s.expect(1, "", "Nothing was cancelled", "--cancel", s.ref.URL())
	s.expect(1, "", "no such pull request", "--wait", s.forge.Ref(999).URL())
	s.expect(0, "", "Nothing is being watched", "--list")
}
