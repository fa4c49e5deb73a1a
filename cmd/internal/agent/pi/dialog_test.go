package pi_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/testkit"
)

const (
	enter, escape, ctrlR = testkit.Enter, testkit.Escape, testkit.CtrlR
	up, down             = testkit.Up, testkit.Down
)

func fixture(name string) string {
	return filepath.Join(testkit.Root(), "cmd", "internal", "agent", "pi", "testdata", name)
}

// desk is a terminal in which the test can ask any question.
type desk struct {
	*testkit.Terminal
	t      *testing.T
	world  *testkit.World
	folder string
}

func newDesk(t *testing.T, mode string) *desk {
	d := &desk{t: t, world: testkit.NewUninstalled(t), folder: t.TempDir()}
	d.world.Env = append(d.world.Env, "QUESTIONS="+d.folder)
	d.world.Configure(testkit.Args{"tuiMode": mode})
	d.Terminal = d.world.Terminal("-e", fixture("ask.ts"))
	d.Await("listening")
	return d
}

func question(title string) agent.Question {
	return agent.Question{Title: title, Detail: "git push", Timeout: 10 * time.Minute, Options: []agent.Option{
		{Label: "Allow once", Approves: true}, {Label: "Allow for this session", Approves: true}, {Label: "Block"}, {Label: "Block with a reason", Asks: "Why?"},
	}}
}

func (d *desk) ask(q agent.Question) {
	text, _ := json.Marshal(sidecar.DialogOf(q))
	d.check(settings.ReplaceFile(filepath.Join(d.folder, q.Title+".question"), text, 0o600))
}

func (d *desk) withdraw(title string) { d.check(os.Remove(filepath.Join(d.folder, title+".question"))) }

func (d *desk) wantReply(title string, want agent.Reply) {
	d.t.Helper()
	var got agent.Reply
	d.world.Eventually("the reply to "+title, func() bool {
		text, _ := os.ReadFile(filepath.Join(d.folder, title+".reply"))
		return json.Unmarshal(text, &got) == nil
	})
	if got != want {
		d.t.Fatalf("%s got %+v, want %+v", title, got, want)
	}
}

func (d *desk) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// awaitTick waits until a dialog has been open for long enough to be seen.
func awaitTick(term *testkit.Terminal) {
	term.AwaitGone(regexp.MustCompile(`\d+ s left`).FindString(term.Await(" s left")))
	term.AwaitGone(regexp.MustCompile(`\d+ s left`).FindString(term.Await(" s left")))
}

func TestChoosingInTheTerminal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "fullscreen")

	d.ask(question("First"))
	if screen := d.Await("First", "Allow once"); strings.Contains(screen, "→ ") || !d.Rang() {
		t.Error("an option is selected, or the bell did not ring")
	}
	d.ask(question("Second"))
	awaitTick(d.Terminal)
	d.Type(enter, down)
	d.Await("First", "→ Allow once")
	d.AwaitGone(" s left")
	d.Type(enter, enter, enter)
	d.wantReply("First", agent.Reply{Choice: "Allow once"})

	d.Await("Second")
	d.Type(ctrlR, down, "no", down, enter) // typing hands the keyboard back
	d.Await("Second", "ctrl+r to answer", " s left")
	d.Type("a draft", ctrlR, up, down, enter)
	d.Await("Why?")
	d.Type("not today", enter)
	d.wantReply("Second", agent.Reply{Choice: "Block with a reason", Text: "not today"})
	d.Await("a draft")

	d.ask(question("Third"))
	d.Await("Third")
	d.Type(escape)
	d.wantReply("Third", agent.Reply{Dismissed: true})

	d.ask(question("Fourth"))
	d.Await("Fourth")
	d.Type(ctrlR, down)
	d.Await("→ Allow once")
	d.withdraw("Fourth")
	d.wantReply("Fourth", agent.Reply{})
	d.Type(" goes on")
	d.Await("a draft goes on")

	brief := question("Fifth")
	brief.Timeout = time.Millisecond
	d.ask(brief)
	d.wantReply("Fifth", agent.Reply{})
	d.AwaitGone("Allow once")
}

func TestKeysForAnotherDialogAnswerOnlyThatOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "regular")
	d.Type("/other ", enter)
	d.Await("Another's")
	d.ask(question("Ours"))
	awaitTick(d.Terminal)
	d.Type(down, enter)
	d.AwaitGone("Another's")
	d.Type(ctrlR, up, enter)
	d.wantReply("Ours", agent.Reply{Choice: "Block"})
	d.Await("picked second")
}

func TestALongCommandScrollsOnAnyScreen(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"fullscreen", "regular"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			d, q := newDesk(t, mode), question("It discards your edits")
			q.Irreversible, q.Warnings, q.Detail = true, []string{"Not saved: \x1b[2J\u202e.env"}, "\x1b[8m"+strings.Repeat("界", 100)
			for line := range 200 {
				q.Detail += fmt.Sprintf("\necho %d.", line)
			}
			d.ask(q)
			d.Await(`│ \x1b[8m`, "↳ 界")
			for _, size := range [][2]int{{80, 24}, {60, 16}, {40, 10}, {120, 50}} {
				d.Resize(size[0], size[1])
				d.Await("CANNOT BE UNDONE "+strings.Repeat("━", size[0]-32)+" ", " s left", q.Title, `⚠ Not saved: \x1b[2J\u202e.env`,
					"Allow once", "Allow for this session", "Block with a reason", "lines 1-")
			}
			d.Type(ctrlR, strings.Repeat(testkit.PageDown+testkit.Right, 10), down)
			d.Await(q.Title, "│ echo 199.", "→ Block\n")
			d.Type(up, up, enter)
			d.wantReply(q.Title, agent.Reply{Choice: "Allow once"})
		})
	}
}

func TestAHooksTimeDoesNotRunWhileTheUserIsAsked(t *testing.T) {
	t.Parallel()
	w, silent := testkit.NewUninstalled(t), filepath.Join(t.TempDir(), "sidecar")
	w.WriteFile(silent, "#!/bin/sh\necho '{\"id\":1,\"method\":\"ask\"}'\ncat >/dev/null\n")
	result := w.Run(w.Command("sh", "-c", `chmod +x "$1" && exec node "$0" "$1"`, fixture("patience.ts"), silent))
	if result.Stdout != "answered\nit did not answer within 0.01 s\n" {
		t.Errorf("got %+v", result)
	}
}
