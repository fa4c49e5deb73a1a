package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/cmd/internal/testkit"
)

type args = testkit.Args

// double speaks to the built sidecar and its hooks as Claude Code does, and can also misbehave.
type double struct {
	*testkit.World
	tb      testing.TB
	sidecar *exec.Cmd
	server  *sdk.ClientSession
	session string
	calls   int
	// user answers dialogs, and asked counts them.
	user  atomic.Pointer[func(*sdk.ElicitParams) *sdk.ElicitResult]
	asked atomic.Int32
}

func newDouble(tb testing.TB, w *testkit.World) *double {
	d := &double{World: w, tb: tb, session: "first"}
	w.Env = append(w.Env, fmt.Sprint("CLAUDE_PID=", os.Getpid()), "CLAUDE_CODE_SESSION_ATTENDED=1")
	client := sdk.NewClient(&sdk.Implementation{Name: "claude-code"}, &sdk.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			d.asked.Add(1)
			return (*d.user.Load())(request.Params), nil
		},
	})
	d.sidecar = w.Command("docket", "mcp")
	var err error
	if d.server, err = client.Connect(context.Background(), &sdk.CommandTransport{Command: d.sidecar}, nil); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = d.server.Close() })
	d.chooses("No")
	return d
}

func start(t *testing.T) *double {
	t.Parallel()
	d := newDouble(t, testkit.NewWithoutPi(t))
	d.hook("UserPromptSubmit", args{"prompt": "go", "prompt_id": "1"})
	return d
}

func (d *double) answers(answer func(*sdk.ElicitParams) *sdk.ElicitResult) { d.user.Store(&answer) }

// chooses has the user pick that option, which Claude Code reports to a hook first.
func (d *double) chooses(option string) {
	d.answers(func(*sdk.ElicitParams) *sdk.ElicitResult {
		content := args{"decision": option}
		d.hook("ElicitationResult", args{"mcp_server_name": "plugin:docket:docket", "content": content})
		return &sdk.ElicitResult{Action: "accept", Content: content}
	})
}

func (d *double) hookCommand(event string, fields args, more ...string) *exec.Cmd {
	all := args{"hook_event_name": event, "session_id": d.session, "cwd": d.Repo.Dir}
	maps.Copy(all, fields)
	input, _ := json.Marshal(all)
	command := d.Command("docket", append([]string{"hook", "claude"}, more...)...)
	command.Stdin = strings.NewReader(string(input))
	return command
}

func (d *double) hook(event string, fields args) string {
	result := d.Run(d.hookCommand(event, fields, "--plugin", d.Paths.Sidecars()))
	if result.Status != 0 {
		d.tb.Errorf("the hook for %s ended with %d: %s", event, result.Status, result.Stderr)
	}
	return result.Stdout
}

func (d *double) newCall(tool string, input args) args {
	d.calls++
	return args{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call-", d.calls)}
}

func (d *double) bash(command string) args { return d.newCall("Bash", args{"command": command}) }

// tool runs one of Docket's, and returns its result and what the hook after it printed.
func (d *double) tool(name string, input args) (result, printed string) {
	call := d.newCall("mcp__plugin_docket_docket__"+name, input)
	d.hook("PreToolUse", call)
	answer, err := d.server.CallTool(context.Background(), &sdk.CallToolParams{Name: name, Arguments: input, Meta: sdk.Meta{"claudecode/toolUseId": call["tool_use_id"]}})
	if err != nil {
		d.tb.Fatal(err)
	}
	return answer.Content[0].(*sdk.TextContent).Text, d.hook("PostToolUse", call)
}

// writes has the agent's file tool write a file.
func (d *double) writes(name, content string) {
	call := d.newCall("Write", args{"file_path": d.Repo.Path(name)})
	d.hook("PreToolUse", call)
	d.Repo.Write(name, content)
	d.hook("PostToolUse", call)
}

// shell runs a command as Claude Code's shell does, after the file of variables.
func (d *double) shell(command string) testkit.Result {
	return d.Run(d.Command("bash", "-c", fmt.Sprintf(`. %q/claude-$CLAUDE_PID.sh; %s`, d.Paths.Sidecars(), command)))
}

func (d *double) kill() {
	_ = d.sidecar.Process.Kill()
	_ = d.server.Wait()
}

func (d *double) commits() int { return len(strings.Fields(d.Repo.Git("rev-list", "HEAD"))) }
