package sidecar_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
)

// wire is the extension's end of the protocol, line by line.
type wire struct {
	t   *testing.T
	in  *io.PipeWriter
	out *bufio.Reader
	// ended gives Serve's result.
	ended chan error
}

func serve(t *testing.T, feature agent.Feature) *wire {
	inReader, in := io.Pipe()
	out, outWriter := io.Pipe()
	w := &wire{t, in, bufio.NewReader(out), make(chan error, 1)}
	eng := engine.New(settings.Paths{Data: t.TempDir()})
	go func() {
		w.ended <- sidecar.Serve(t.Context(), inReader, outWriter, eng, func(agent.Host) []agent.Feature { return []agent.Feature{feature} })
	}()
	t.Cleanup(func() { _, _ = in.Close(), out.Close() })
	return w
}

var lastID int

func request(method, args string) string {
	lastID++
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{"session":{"id":"s","dir":"/"},"args":%s}}`, lastID, method, args)
}

func start() string { return request("start", fmt.Sprintf(`{"protocol":%d}`, sidecar.Protocol)) }

func (w *wire) exchange(line, want string) {
	w.t.Helper()
	go fmt.Fprintln(w.in, line)
	if got, err := w.out.ReadString('\n'); err != nil || !strings.Contains(got, want) {
		w.t.Fatalf("%.100s\ngave %.300s (%v), want %q", line, got, err, want)
	}
}

func TestBadMessagesAreRefusedAndTheSidecarCarriesOn(t *testing.T) {
	w := serve(t, agent.Feature{Tools: []agent.Tool{{Name: "broken", Run: agent.Typed(
		func(context.Context, agent.Session, struct{ N int }) (agent.ToolResult, error) { panic("oops") })}}})
	for _, c := range [][2]string{
		{request("input", `{}`), "send start first"},
		{request("start", `{"protocol":99}`), "docket install"},
		{"\r\n" + start() + "\r", `"result":null`},
		{start(), "has had its start"},
		{`{"jsonrpc":`, "-32700"},
		{"\xff\x00", "-32700"},
		{" [" + request("input", `{}`) + "]", "one message to a line"},
		{strings.Repeat(`{"a":`, 1<<20), "-32700"},
		{request("approve", `{}`), "method not found"},
		{request("input", `7`), "invalid parameters"},
		{request("tool", `{"name":"absent"}`), "no tool"},
		{request("tool", `{"name":"broken","input":{"N":"x"}}`), "bad-arguments"},
		{request("tool", `{"name":"broken","input":{}}`), "a bug in Docket"},
		{request("input", `{"text":"`+strings.Repeat("x", sidecar.MaxMessage)+`"}`), "32 MiB"},
		{request("input", `{"text":"still there?"}`), `"result":false`},
		{request("stop", `"quit"`), `"result":null`},
		{request("input", `{}`), "not running"},
	} {
		w.exchange(c[0], c[1])
	}
}

func TestLosingPiCancelsWorkAndStopsTheFeatures(t *testing.T) {
	began, stopped := make(chan struct{}), make(chan string, 1)
	w := serve(t, agent.Feature{
		Input: func(ctx context.Context, _ agent.Session, _ agent.Input) (bool, error) {
			close(began)
			<-ctx.Done()
			return false, nil
		},
		Stop: func(_ context.Context, _ agent.Session, reason string) error { stopped <- reason; return nil },
	})
	w.exchange(start(), "result")
	fmt.Fprintln(w.in, request("input", `{}`))
	<-began
	go func() { _, _ = io.Copy(io.Discard, w.out) }()
	_ = w.in.Close()
	if err, reason := <-w.ended, <-stopped; err != nil || reason != "lost" {
		t.Errorf("it ended with %v, for the reason %q", err, reason)
	}
}

// Both ends count their calls from 1, so an answer would fail one of Pi's.
func TestAReplyToAWithdrawnCallGetsNoAnswer(t *testing.T) {
	w := serve(t, agent.Feature{})
	w.exchange(start(), "result")
	for range 20 {
		w.exchange(`{"jsonrpc":"2.0","id":1,"result":true}`+"\n"+request("input", `{}`), `"result":false`)
	}
}

func TestAPanicInTheBackgroundIsReported(t *testing.T) {
	proceed := make(chan struct{})
	w := serve(t, agent.Feature{Run: func(context.Context, agent.Session) error { <-proceed; panic("oops") }})
	w.exchange(start(), "result")
	close(proceed)
	w.exchange("", "stopped work in the background: oops, in docket/cmd/internal/agent/pi/sidecar_test.TestAPanic")
	w.exchange(request("input", `{}`), `"result":false`)
}
