package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Pi is a running Pi in RPC mode, or its double, where the test is the user. Each
// Await returns the earliest matching output that no Await has returned before.
type Pi struct {
	world   *World
	process Process
	stdin   io.WriteCloser
	stderr  bytes.Buffer
	exited  chan struct{}
	calls   int

	mu      sync.Mutex
	outputs []Output
	taken   map[int]bool
	grown   chan struct{}
}

// Start starts Pi with more arguments, such as --session FILE, and waits until it listens.
func (w *World) Start(args ...string) *Pi {
	w.tb.Helper()
	p := &Pi{world: w, exited: make(chan struct{}), taken: map[int]bool{}, grown: make(chan struct{})}
	p.process = w.Launch(append([]string{"--mode", "rpc"}, args...), &p.stderr)
	p.stdin = p.process.Stdin()
	go p.read(p.process.Stdout())
	w.tb.Cleanup(func() {
		p.Quit()
		if w.tb.Failed() {
			w.tb.Log(p.transcript())
		}
	})
	p.State()
	return p
}

func (p *Pi) read(stdout io.Reader) {
	defer close(p.exited)
	for decoder := json.NewDecoder(stdout); ; {
		var output Output
		if err := decoder.Decode(&output); err != nil {
			p.process.Wait()
			return
		}
		p.mu.Lock()
		p.outputs = append(p.outputs, output)
		close(p.grown)
		p.grown = make(chan struct{})
		p.mu.Unlock()
	}
}

// Send writes an RPC command without waiting, and returns its id.
func (p *Pi) Send(command Args) string {
	p.world.tb.Helper()
	p.calls++
	if command["id"] == nil {
		command["id"] = strconv.Itoa(p.calls)
	}
	p.world.check(json.NewEncoder(p.stdin).Encode(command))
	return command["id"].(string)
}

// Do sends an RPC command, expects it to succeed and returns its data.
func (p *Pi) Do(command Args) json.RawMessage {
	p.world.tb.Helper()
	id := p.Send(command)
	response := p.Await(fmt.Sprint("the response to ", command), func(o Output) bool { return o.Type == "response" && o.ID == id })
	if response.Error != "" {
		p.world.tb.Fatalf("%v: %s", command, response.Error)
	}
	return response.Data
}

// Type enters text or a slash command and waits until Pi has taken it. A
// command that opens a dialog is only taken after the answer: use Send for that.
func (p *Pi) Type(text string) {
	p.world.tb.Helper()
	p.Do(Args{"type": "prompt", "message": text})
}

// Prompt types text that starts the agent, and waits until the agent has stopped.
func (p *Pi) Prompt(text string) {
	p.world.tb.Helper()
	p.Type(text)
	p.AwaitSettled()
}

// State is Pi's answer to get_state.
type State struct {
	SessionID, SessionFile, ThinkingLevel string
	IsStreaming                           bool
	Model                                 struct{ ID string }
}

// State asks Pi for its state.
func (p *Pi) State() (state State) {
	p.world.tb.Helper()
	p.world.check(json.Unmarshal(p.Do(Args{"type": "get_state"}), &state))
	return state
}

// Answer picks an option of a dialog, or types into it.
func (p *Pi) Answer(dialog Output, value string) {
	p.world.tb.Helper()
	p.Send(Args{"type": "extension_ui_response", "id": dialog.ID, "value": value})
}

// Dismiss closes a dialog without an answer, as Esc does.
func (p *Pi) Dismiss(dialog Output) {
	p.world.tb.Helper()
	p.Send(Args{"type": "extension_ui_response", "id": dialog.ID, "cancelled": true})
}

// Abort stops the agent's work, as Esc does, and waits until it is idle.
func (p *Pi) Abort() {
	p.world.tb.Helper()
	p.Do(Args{"type": "abort"})
}

// Seen returns all output so far that matches, awaited or not.
func (p *Pi) Seen(matches func(Output) bool) []Output {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.outputs), func(o Output) bool { return !matches(o) })
}

// Await waits for output that matches.
func (p *Pi) Await(what string, matches func(Output) bool) Output {
	p.world.tb.Helper()
	deadline := time.After(Patience)
	for gone := false; ; {
		output, found, grown := p.take(matches)
		if found {
			return output
		} else if gone {
			p.world.tb.Fatalf("Pi ended before %s", what)
		}
		select {
		case <-grown:
		case <-p.exited:
			gone = true
		case <-deadline:
			p.world.tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (p *Pi) take(matches func(Output) bool) (Output, bool, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, output := range p.outputs {
		if !p.taken[i] && matches(output) {
			p.taken[i] = true
			return output, true, nil
		}
	}
	return Output{}, false, p.grown
}

func (p *Pi) transcript() string {
	var b strings.Builder
	for _, output := range p.Seen(func(o Output) bool { return o.Text != "" }) {
		fmt.Fprintf(&b, "[%s %s] %.1500s\n", output.Kind, output.Name, output.Text)
	}
	return "Pi showed:\n" + b.String() + p.stderr.String()
}
