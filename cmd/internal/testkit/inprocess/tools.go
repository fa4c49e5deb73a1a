package inprocess

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"docket/cmd/internal/agent"
)

// arguments are those of all of Pi's own tools.
type arguments struct {
	Command, Path, Content string
	Edits                  []struct{ OldText, NewText string }
}

type tool func(context.Context, *double, arguments) agent.ToolResult

var builtIn = map[string]tool{"bash": bash, "read": read, "write": write, "edit": edit}

func (t tool) call(ctx context.Context, d *double, input json.RawMessage) agent.ToolResult {
	var args arguments
	if err := json.Unmarshal(input, &args); err != nil {
		return failure(err.Error())
	}
	return t(ctx, d, args)
}

func bash(ctx context.Context, d *double, args arguments) agent.ToolResult {
	state := d.state()
	provider, model, _ := strings.Cut(state.Model, "/")
	return d.shell(ctx, args.Command, append(d.environment(), "PI_SESSION_ID="+state.ID, fmt.Sprint("PI_SESSION_FILE=", d.describe()["sessionFile"]),
		"PI_PROVIDER="+provider, "PI_MODEL="+model, "PI_REASONING_LEVEL="+state.Thinking))
}

// shell returns when bash does, whatever its background jobs still hold open.
func (d *double) shell(ctx context.Context, script string, env []string) agent.ToolResult {
	output, err := os.CreateTemp("", "output")
	if err != nil {
		return failure(err.Error())
	}
	defer os.Remove(output.Name())
	defer output.Close()
	command := exec.CommandContext(ctx, "bash", "-c", script)
	command.Dir, command.Env, command.Stdout, command.Stderr = d.dir, env, output, output
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	err = command.Run()
	printed, _ := os.ReadFile(output.Name()) // a script may have removed it
	text := cmp.Or(string(printed), "(no output)")
	if ctx.Err() != nil {
		return failure(text + "\n\nCommand aborted")
	} else if err != nil {
		return failure(fmt.Sprintf("%s\n\nCommand exited with code %d", text, command.ProcessState.ExitCode()))
	}
	return agent.ToolResult{Text: text}
}

// resolve reads a path as Pi's file tools do.
func (d *double) resolve(path string) string {
	path = strings.TrimPrefix(path, "@")
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(d.docket().engine.Getenv("HOME"), rest)
	} else if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.dir, path)
}

func outcome(text string, err error) agent.ToolResult {
	if err != nil {
		return failure(err.Error())
	}
	return agent.ToolResult{Text: text}
}

func read(_ context.Context, d *double, args arguments) agent.ToolResult {
	content, err := os.ReadFile(d.resolve(args.Path))
	return outcome(string(content), err)
}

func write(_ context.Context, d *double, args arguments) agent.ToolResult {
	path := d.resolve(args.Path)
	return outcome("Successfully wrote to "+args.Path,
		errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(args.Content), 0o644)))
}

func edit(_ context.Context, d *double, args arguments) agent.ToolResult {
	path := d.resolve(args.Path)
	content, err := os.ReadFile(path)
	if err != nil {
		return failure(err.Error())
	}
	var pairs []string
	for _, e := range args.Edits {
		if found := strings.Count(string(content), e.OldText); found != 1 {
			return failure(fmt.Sprintf("Found %d occurrences of the text in %s. The text must be unique.", found, args.Path))
		}
		pairs = append(pairs, e.OldText, e.NewText)
	}
	return outcome(fmt.Sprintf("Successfully replaced %d block(s) in %s.", len(args.Edits), args.Path),
		os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(content))), 0o644))
}
