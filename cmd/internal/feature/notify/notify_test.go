package notify_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/notify"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// notices returns those that the command has written so far.
func notices(t *testing.T, w *testkit.World) (all []notify.Notice) {
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(w.Paths.Config), "notices"))
	for line := range strings.Lines(string(text)) {
		var notice notify.Notice
		if err := json.Unmarshal([]byte(line), &notice); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		all = append(all, notice)
	}
	return all
}

func await(t *testing.T, w *testkit.World, kind, part string) {
	t.Helper()
	w.Eventually("a notice of a "+kind, func() bool {
		return slices.ContainsFunc(notices(t, w), func(n notify.Notice) bool { return n.Kind == kind && strings.Contains(n.Text, part) })
	})
}

const appending = `notify_command = ["sh", "-c", "cat >>notices"]` + "\npoll_interval = \"300ms\"\n"

func TestAQuestionAHandOverAndAMergeAreToldOf(t *testing.T) {
	t.Parallel()
	forge, w := forgetest.New(t, change.GitHub), inprocess.New(t)
	w.Repo, w.Env = gittest.At(t, forge.Clone()), append(w.Env, forge.Env()...)
	w.WriteFile(w.Paths.Config, appending+forge.Config())
	w.Model.Script(testkit.Call("write", testkit.Args{"path": "a.txt", "content": "a\n"}), testkit.Call("pr_flow", testkit.Args{"action": "ready"}))
	pi := w.Start("--pr-flow", "--review-minutes", "0", "--wait-for-checks", "off", "--auto-merge", "off")
	pi.Type("write it")
	dialog := pi.AwaitDialog()
	await(t, w, "question", "Let the PR flow commit")
	pi.Answer(dialog, "Allow")
	await(t, w, "hand-over", "auto-merge is off")
	forge.Merge(1)
	w.AwaitEvent("prflow.ended", 1)
	w.AwaitEvent("watch.merged", 1)
	await(t, w, "merge", "has merged into main\n"+forge.Ref(1).URL())
	if all := notices(t, w); len(all) != 3 || all[0].Session == "" || all[2].Session != all[0].Session {
		t.Errorf("the notices are %+v", all)
	}
}

func TestServeTellsOfAMerge(t *testing.T) {
	t.Parallel()
	forge, w := forgetest.New(t, change.GitHub), testkit.NewWithoutPi(t)
	w.Env = append(w.Env, forge.Env()...)
	w.WriteFile(w.Paths.Config, appending+forge.Config())
	link := forge.Open("topic").URL()
	if got := w.Docket("watch", link, "--wait", "--timeout", "1ms"); got.Status != 124 || !strings.Contains(got.Stderr, "has not merged within 1ms") {
		t.Errorf("a wait that times out gave %+v", got)
	}
	w.Docket("watch", link)
	forge.Merge(1)
	serve := w.Command("docket", "serve")
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = serve.Process.Kill(), serve.Wait() })
	await(t, w, "merge", link)
	if got := w.Docket("watch", link, "--wait", "--timeout", "1h"); got.Status != 0 || !strings.Contains(got.Stdout, "(into main)") {
		t.Errorf("a wait for what has merged gave %+v", got)
	}
}

type silent struct{ agent.Host }

func (silent) Ask(context.Context, agent.Question) (agent.Reply, error) { return agent.Reply{}, nil }

func TestACommandThatHangsHoldsNothingUpAndIsKilled(t *testing.T) {
	t.Parallel()
	w, clock := testkit.NewWithoutPi(t), clockwork.NewFakeClock()
	w.WriteFile(w.Paths.Config, `notify_command = ["sh", "-c", "cat >>notices; sleep 600"]`)
	eng := engine.New(w.Paths)
	eng.Clock = clock
	host := notify.New(eng).Around(silent{})
	for range 10 {
		_, _ = host.Ask(t.Context(), agent.Question{Title: "Push?\x1b[2J", Detail: "the command"})
	}
	for _, started := range []int{8, 10} {
		w.Eventually("as many as may have started", func() bool { return len(notices(t, w)) == started })
		clock.Advance(time.Minute)
		w.Eventually("those are killed", func() bool {
			log, _ := os.ReadFile(filepath.Join(w.Paths.Data, "diagnostics.log"))
			return strings.Count(string(log), "killed") >= started
		})
	}
	if text := notices(t, w)[0].Text; strings.Contains(text, "\x1b") || strings.Contains(text, "the command") {
		t.Errorf("the notice says %q", text)
	}
}

func TestACommandThatIsNoListIsNamed(t *testing.T) {
	t.Parallel()
	for _, value := range []string{`"notify-send hello"`, `[""]`, `[1]`} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("notify_command = "+value), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := settings.ReadConfig(path); err == nil || !strings.Contains(err.Error(), "a list of a program and its arguments") {
			t.Errorf("%s gave %v", value, err)
		}
	}
}
