package outbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain/notice"
)

var errCut = errors.New("the pipe was cut")

// pi holds messages as Pi does, and can lose the reply to any call.
type pi struct {
	agent.Host
	entries []agent.Message
	// starting is a wake whose run has begun but has not stored it yet.
	starting *agent.Message
	busy     bool
	// replies is how many more calls are answered. Below zero, all are.
	replies int
}

func (*pi) Notify(agent.Level, string) {}

func (p *pi) has(mark agent.Mark) bool {
	return slices.ContainsFunc(p.entries, func(m agent.Message) bool { return m.Mark == mark })
}

func (p *pi) Find(_ context.Context, mark agent.Mark) (agent.Presence, error) {
	p.replies--
	if p.replies == -1 {
		return agent.Presence{}, errCut
	}
	return agent.Presence{Stored: p.has(mark), OnBranch: p.has(mark), OnDisk: p.has(mark)}, nil
}

func (p *pi) Send(ctx context.Context, m agent.Message) (agent.Presence, error) {
	switch {
	case p.has(m.Mark) || p.busy && m.IfIdle:
	case m.Wake:
		p.busy, p.starting = true, &m
	default:
		p.entries = append(p.entries, m)
	}
	return p.Find(ctx, m.Mark)
}

func (p *pi) proceed() {
	if p.starting != nil {
		p.entries, p.starting = append(p.entries, *p.starting), nil
	}
}

// trial is one session, put through whatever can happen to it.
type trial struct {
	*rapid.T
	engine  *engine.Engine
	session agent.Session
	pi      *pi
	outbox  *Outbox
	raised  []notice.Notice
}

func (t *trial) check(err error) {
	if err != nil && !errors.Is(err, errCut) {
		t.Fatal(err)
	}
}

func (t *trial) restart() {
	if t.outbox != nil {
		t.outbox.turn.Release()
	}
	t.outbox = New(t.engine, t.pi)
	t.check(t.outbox.start(t.Context(), t.session, "restart"))
}

func (t *trial) settle(outcome string) {
	t.pi.proceed()
	t.pi.busy = false
	t.check(t.outbox.settled(t.Context(), t.session, outcome))
}

func (t *trial) configure(text string) {
	t.check(os.WriteFile(filepath.Join(t.engine.Paths.Agent, "merge-watcher.json"), []byte(text), 0o600))
}

func (t *trial) raise() {
	i := rapid.IntRange(0, len(t.raised)).Draw(t.T, "notice")
	if i == len(t.raised) {
		t.raised = append(t.raised, notice.Notice{
			ID: fmt.Sprint(i), Text: "text", Brief: fmt.Sprintf("<%d>", i),
			Place: notice.Place{Dir: rapid.SampledFrom([]string{"/here", "/here", "/there"}).Draw(t.T, "dir")},
			Wake:  rapid.SampledFrom([]notice.Wake{"", notice.Always, notice.AsConfigured}).Draw(t.T, "wake"),
		})
	}
	t.check(Raise(t.Context(), t.engine, t.session.ID, t.raised[i]))
}

func (t *trial) count(n notice.Notice) (shown, woken int) {
	for _, m := range t.pi.entries {
		if m.Mark == noticeMark(n) {
			shown++
		} else if m.Wake && strings.Contains(m.Text, n.Brief) && shown > 0 {
			woken++
		}
	}
	return shown, woken
}

func TestWhateverHappensEachNoticeAndWakeComesOnce(t *testing.T) {
	eng := engine.New(settings.Paths{Data: t.TempDir(), Agent: t.TempDir()})
	defer eng.Close()
	rapid.Check(t, func(rt *rapid.T) {
		t := &trial{T: rt, engine: eng, session: agent.Session{ID: engine.NewID("session"), Dir: "/here"}, pi: &pi{replies: -1}}
		t.configure("{}")
		t.restart()
		rt.Repeat(map[string]func(*rapid.T){
			"raise":        func(*rapid.T) { t.raise() },
			"heartbeat":    func(*rapid.T) { t.check(t.outbox.flush(t.Context(), true)) },
			"prompt":       func(*rapid.T) { t.pi.busy = true },
			"proceed":      func(*rapid.T) { t.pi.proceed() },
			"finish":       func(*rapid.T) { t.settle("completed") },
			"esc":          func(*rapid.T) { t.pi.starting = nil; t.settle("aborted") },
			"cut":          func(rt *rapid.T) { t.pi.replies = rapid.IntRange(0, 4).Draw(rt, "replies") },
			"kill sidecar": func(*rapid.T) { t.restart() },
			"kill pi":      func(*rapid.T) { t.pi.starting, t.pi.busy = nil, false; t.restart() },
			"edit":         func(rt *rapid.T) { t.configure(rapid.SampledFrom([]string{"{}", "{"}).Draw(rt, "settings")) },
		})

		t.configure("{}")
		t.pi.replies = -1
		for range 3 {
			t.settle("completed")
		}
		for _, n := range t.raised {
			shown, woken := t.count(n)
			if here := n.Dir == "/here"; shown > 1 || woken > 1 || (shown == 1) != here || (woken == 1) != (here && n.Wake != "") {
				t.Fatalf("%+v was shown %d times and woke the agent %d times", n, shown, woken)
			}
		}
		if left := t.outbox.state().Pending(); len(left) > 0 || t.outbox.turn.Held() {
			t.Fatalf("still at work on %+v", left)
		}
	})
}

func TestWakeAgentSetting(t *testing.T) {
	paths := settings.Paths{Agent: t.TempDir()}
	file := filepath.Join(paths.Agent, "merge-watcher.json")
	read := func() string {
		wake, err := wakeAgent(paths)
		if err != nil && strings.Contains(err.Error(), file) {
			return err.Error()
		}
		return fmt.Sprint(wake, err)
	}
	if got := read(); got != "true <nil>" {
		t.Errorf("no file gave %s", got)
	}
	for text, want := range map[string]string{
		`{}`:                   "true <nil>",
		`{"other": 1}`:         "true <nil>",
		`{"wakeAgent": true}`:  "true <nil>",
		`{"wakeagent":false }`: "false <nil>",
		"\ufeff{\r\n\t\"wakeAgent\" : false\r\n}\r\n": "false <nil>",
		`{"wakeAgent": "false"}`:                      "must be true or false",
		`{"wakeAgent": null}`:                         "must be true or false",
		`{"wakeAgent": false,}`:                       "invalid JSON",
		`[]`:                                          "must hold a JSON object",
		`null`:                                        "must hold a JSON object",
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := read(); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
	if err := errors.Join(os.Remove(file), os.Mkdir(file, 0o700)); err != nil {
		t.Fatal(err)
	}
	if got := read(); !strings.Contains(got, "is a directory") {
		t.Errorf("an unreadable file gave %s", got)
	}
}
