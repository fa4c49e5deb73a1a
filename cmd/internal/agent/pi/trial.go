package pi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/settings"
	"docket/domain"
)

// Try starts Pi in dir, with the user's settings but no network, session or
// model call, and returns what a shell command prints there once Docket is running.
// The sidecar gets an empty data folder, so that nothing in the log wakes up.
func (in Installation) Try(ctx context.Context, dir, command string) (printed string, err error) {
	scratch, err := os.MkdirTemp("", "docket-trial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if printed, err = in.try(ctx, scratch, dir, command); err != nil {
		return "", err
	}
	// Pi skips the settings of a project that is not trusted yet. Only what they
	// say about Docket is tried, so that none of the project's code runs.
	if entries := in.entriesIn(settings.ProjectSettings(dir)); len(entries) > 0 {
		content, _ := json.Marshal(map[string]any{"packages": entries}) // It was JSON before.
		file := settings.ProjectSettings(scratch)
		if err = errors.Join(os.Mkdir(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err == nil {
			_, err = in.try(ctx, scratch, scratch, command, "--approve")
		}
	}
	return printed, err
}

// entriesIn returns the filters that a settings file has for this installation.
func (in Installation) entriesIn(path string) (entries []map[string]any) {
	file, _ := settings.ReadJSON(path) // Pi ignores a broken project file too.
	var items []any
	_ = json.Unmarshal(file.Fields["packages"], &items)
	for _, item := range items {
		entry, _ := item.(map[string]any)
		if spec, ok := entry["source"].(string); ok && in.is(locate(spec, path)) {
			entry["source"] = in.Paths.Extension()
			entries = append(entries, entry)
		}
	}
	return entries
}

func (in Installation) try(ctx context.Context, scratch, dir, command string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var complaint bytes.Buffer
	process := exec.CommandContext(ctx, "pi", append([]string{"--mode", "rpc", "--no-session", "--offline", "--no-mcp"}, args...)...)
	process.Dir, process.Stderr, process.WaitDelay = dir, &complaint, time.Second
	process.Env = append(os.Environ(), "PI_CODING_AGENT_DIR="+in.Paths.Agent, "DOCKET_HOME="+filepath.Join(scratch, "data"))
	stdin, inErr := process.StdinPipe()
	stdout, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return "", fmt.Errorf("cannot start Pi: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })() // A child of Pi's may hold it open.
	printed, err := (&rpc{in: stdin, out: json.NewDecoder(stdout)}).run(command)
	_ = stdin.Close()
	_, _ = io.Copy(io.Discard, stdout)
	_ = process.Wait() // What it answered says more.
	if errors.Is(err, errSilent) {
		said := strings.TrimSpace(complaint.String())
		return "", fmt.Errorf("%w; run `pi` here to see why. It printed: %s", err, domain.OneLine(said[:min(len(said), 500)]))
	}
	return printed, err
}

var errSilent = errors.New("Pi ended or did not answer") //nolint:staticcheck // It begins with a name.

// rpc is a client of Pi's RPC mode.
type rpc struct {
	in  io.Writer
	out *json.Decoder
	// failure is the first error that Docket has shown.
	failure string
}

type named struct{ Name, Source string }

type rpcData struct {
	Commands []named
	Output   string
}

func (r *rpc) run(command string) (string, error) {
	listed, err := r.call(map[string]string{"type": "get_commands"})
	if err != nil {
		return "", err
	} else if !slices.Contains(listed.Commands, named{"docket", "extension"}) {
		return "", errors.New("the extension is switched off in Pi; turn pi-docket on with `pi config`, or for this project with `pi config --local`")
	}
	// A command of Docket's waits for the sidecar, and never reaches a model.
	if _, err := r.call(map[string]string{"type": "prompt", "message": "/docket allowed"}); err != nil {
		return "", err
	} else if r.failure != "" {
		return "", errors.New(domain.OneLine(r.failure))
	}
	ran, err := r.call(map[string]string{"type": "bash", "command": command})
	return ran.Output, err
}

func (r *rpc) call(request map[string]string) (rpcData, error) {
	_ = json.NewEncoder(r.in).Encode(request) // Then there is no response either.
	for {
		var line struct {
			Type, NotifyType string
			Message, Error   any
			Data             rpcData
		}
		var mismatch *json.UnmarshalTypeError // Other extensions' output has shapes of its own.
		switch err := r.out.Decode(&line); {
		case err != nil && !errors.As(err, &mismatch):
			return rpcData{}, errSilent
		case line.NotifyType == "error" && r.failure == "" && strings.HasPrefix(fmt.Sprint(line.Message), "Docket's sidecar"):
			r.failure = fmt.Sprint(line.Message)
		case line.Type == "response" && line.Error != nil:
			return rpcData{}, fmt.Errorf("Pi could not do %s: %v", request["type"], line.Error) //nolint:staticcheck // It begins with a name.
		case line.Type == "response":
			return line.Data, nil
		}
	}
}
