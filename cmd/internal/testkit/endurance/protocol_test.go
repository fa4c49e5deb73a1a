//go:build ship

package endurance

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/testkit"
	"docket/domain/change"
)

// wire is the extension's end of a real sidecar's pipes.
type wire struct {
	t   *testing.T
	dir string
	in  io.WriteCloser
	out *bufio.Reader
}

func dial(t *testing.T) *wire {
	world := testkit.NewWithoutPi(t)
	command := world.Command("docket", "sidecar")
	var stderr strings.Builder
	command.Stderr = &stderr
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
	t.Cleanup(func() {
		judgeMemory(t, command.Process)
		_ = in.Close()
		_, _ = io.Copy(io.Discard, out)
		if err := command.Wait(); !watchdog.Stop() || err != nil || stderr.Len() > 0 {
			t.Errorf("the sidecar ended with %v: %.2000s", err, &stderr)
		}
	})
	return &wire{t, world.Repo.Dir, in, bufio.NewReader(out)}
}

// call returns a request, or with no id a notification.
func (w *wire) call(id, method, args string) string {
	if id != "" {
		id = fmt.Sprintf(`"id":%q,`, id)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q,"params":{"session":{"id":"s","dir":%q,"hasUI":true},"args":%s}}`+"\n", id, method, w.dir, args)
}

// send writes n pieces, and reads until a line contains want.
func (w *wire) send(n int, piece func(int) string, want string) {
	w.t.Helper()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		in := bufio.NewWriter(w.in)
		for i := range n {
			_, _ = in.WriteString(piece(i))
		}
		_, _ = in.WriteString("\n" + w.call("last", "prompt", "null"))
		_ = in.Flush()
	}()
	for found, last := false, false; !found || !last; {
		line, err := w.out.ReadString('\n')
		if err != nil {
			w.t.Fatalf("%.100q never gave %q, or was the sidecar's last: %v", piece(0), want, err)
		}
		found, last = found || strings.Contains(line, want), last || strings.Contains(line, `"id":"last"`)
	}
	<-sent
}

func (w *wire) exchange(line, want string) {
	w.t.Helper()
	w.send(1, func(int) string { return line }, want)
}

func (w *wire) start() *wire {
	w.exchange(w.call("start", "start", fmt.Sprintf(`{"protocol":%d}`, sidecar.Protocol)), `"id":"start","result"`)
	return w
}

func (w *wire) stillWorks() {
	w.t.Helper()
	w.exchange(w.call("status", "tool", `{"name":"watch_merge","input":{"action":"status"}}`), "Nothing is being watched")
}

func TestMessagesOutOfOrder(t *testing.T) {
	w := dial(t)
	yes := w.call("early", "input", `{"text":"yes","source":"interactive"}`)
	w.exchange(yes, "send start first")
	w.exchange(w.call("stop", "stop", `"quit"`), "send start first")
	w.start()
	for i, c := range [][3]string{
		{"input", `{"text":"yes","source":"interactive"}`, `"result":false`},
		{"afterTool", `{"id":"never begun","name":"bash"}`, `"result":[]`},
		{"settled", `"aborted"`, `"result":null`},
		{"cancel", `"no such call"`, `"result":null`},
		{"tool", `{"name":"herald_run_command","input":{"proposalId":"p"}}`, `"failed":true`},
		{"tool", `{"name":"herald_report_reply","input":{"proposalId":"p","assessment":"unconditional-approval"}}`, `"failed":true`},
		{"tool", `{"name":"herald_finish","input":null}`, `"failed":true`},
		{"tool", `{"name":"pr_flow","input":{"action":"answer","pointId":"1","reply":"x"}}`, "no-grant"},
		{"tool", `{"name":"watch_merge"}`, "bad-arguments"},
		{"start", fmt.Sprintf(`{"protocol":%d}`, sidecar.Protocol), "has had its start"},
	} {
		w.exchange(w.call(fmt.Sprint(i), c[0], c[1]), c[2])
	}
	w.exchange(`{"jsonrpc":"2.0","id":1,"result":"Allow once"}`, "last")
	w.stillWorks()
}

func TestMalformedAndOversizedMessages(t *testing.T) {
	w := dial(t).start()
	const nearly = sidecar.MaxMessage - 1000
	mebibyte := strings.Repeat("x", 1<<20)
	w.exchange("\x00\xff{", "-32700")
	w.exchange(strings.Repeat(`{"a":`, 1<<20), "-32700")
	w.send(2*memoryCap, func(int) string { return mebibyte }, "32 MiB")
	w.exchange("["+strings.Repeat("1,", nearly/2)+"1]", "one message to a line")
	w.exchange(w.call("list", "prompt", "["+strings.Repeat("1,", nearly/2)+"1]"), `"id":"list"`)
	w.exchange(w.call("largest", "input", `{"text":"`+strings.Repeat("x", nearly)+`"}`), `"result":false`)
	w.stillWorks()
}

func TestFloods(t *testing.T) {
	if testing.Short() {
		t.Skip("floods are slow")
	}
	// Nobody answers the guard's dialog, so these calls pile up.
	push := func(w *wire, padding int) func(int) string {
		args := `{"name":"bash","input":{"command":"git push","padding":"` + strings.Repeat("x", padding) + `"}}`
		return func(i int) string { return w.call(fmt.Sprint(i), "beforeTool", args) }
	}
	for name, flood := range map[string]func(*wire){
		"rubbish": func(w *wire) { w.send(50_000, func(int) string { return "?\n" }, "-32700") },
		"calls": func(w *wire) {
			w.send(20_000, func(i int) string { return w.call(fmt.Sprint(i), "input", "{}") }, `"id":"19999"`)
		},
		"notifications":         func(w *wire) { w.send(20_000, func(int) string { return w.call("", "cancel", "1") }, "last") },
		"calls that wait":       func(w *wire) { w.send(5_000, push(w, 0), "too many calls") },
		"large calls that wait": func(w *wire) { w.send(memoryCap/4, push(w, 2<<20), "too many calls") },
	} {
		t.Run(name, func(t *testing.T) {
			w := dial(t).start()
			flood(w)
			w.send(5_000, func(i int) string { return w.call("", "cancel", fmt.Sprintf(`"%d"`, i)) }, "last")
			w.stillWorks()
		})
	}
}

func TestASessionThatOnlyReadsCreatesNoLog(t *testing.T) {
	m := newMachine(t, change.GitHub, "1ms")
	s := m.seat("session", m.Repo)
	s.connect()
	_, typeErr := s.link.Type(s.ctx(), "look around")
	_, useErr := s.link.Use(s.ctx(), "bash", args{"command": "git status"}, func() {})
	_, statusErr := s.command("watch-merge", "status")
	_, cancelErr := s.command("watch-merge", "cancel")
	s.must(errors.Join(typeErr, useErr, statusErr, cancelErr, s.link.Settle(s.ctx()), s.quit()))
	if _, err := os.Stat(m.Paths.Database()); err == nil {
		t.Error("there is a log")
	}
}
