package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim/relay"
	"docket/domain/command/classify"
	"docket/domain/command/footprint"
	"docket/domain/policy"
	"docket/forge/local/worktree"
)

// How long a session's first hook waits for a sidecar to start, and for one to replace another that has died.
const (
	startPatience   = 15 * time.Second
	restartPatience = 2 * time.Second
)

// Hook is one run of the plugin's hook for which package relay found no sidecar at once.
type Hook struct {
	dialect *dialect
	folder  string
	input   []byte
	event   *event
}

// NewHook reads the event that an agent gave a hook. Sidecars listen in folder.
func NewHook(agent, folder string, input []byte) (Hook, error) {
	e, err := readEvent(input)
	if err == nil {
		e.env = os.Environ()
	}
	return Hook{dialects[agent], folder, input, e}, err
}

// Output returns what the hook prints.
func (h Hook) Output(ctx context.Context) ([]byte, error) {
	answer, err := h.ask(ctx, relay.Handle, h.event.Name == "UserPromptSubmit")
	if err == nil {
		return answer, nil
	} else if out := h.alone(ctx); out != (output{}) {
		return json.Marshal(out)
	}
	return nil, nil
}

// AwaitWake returns the words that wake the agent, or "" if it is for another hook to do.
func (h Hook) AwaitWake(ctx context.Context) string {
	text, _ := h.ask(ctx, relay.Await, true) // The next prompt's hook says that there is no sidecar.
	return string(text)
}

// Served reports whether the plugin guards the session.
func (h Hook) Served(ctx context.Context) bool {
	answer, _ := h.ask(ctx, relay.Probe, false)
	return string(answer) == relay.Serving
}

func (h Hook) ask(ctx context.Context, want string, patient bool) ([]byte, error) {
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		conn, err := relay.Dial(h.folder, relay.Name(h.dialect.Name, h.event.Session))
		if err == nil {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			return relay.Ask(conn, want, h.input)
		}
		patience := restartPatience
		if errors.Is(err, fs.ErrNotExist) {
			patience = startPatience
		}
		if !patient || ctx.Err() != nil || time.Since(start) > patience {
			return nil, err
		}
	}
}

// alone blocks what Docket would ask about or have to save, and leaves other work alone.
func (h Hook) alone(ctx context.Context) output {
	e, missing := h.event, "Docket's sidecar is not running. "+h.dialect.Restart
	switch e.Name {
	case "UserPromptSubmit":
		return output{ForUser: missing + " Until then nothing is saved for undo, so git and forge writes are blocked, as is deleting or overwriting uncommitted work."}
	case "PreToolUse":
		if mode, _ := policy.ParseMode(e.getenv(classify.ModeVariable)); mode == policy.Guarding {
			if objection := h.objection(ctx); objection != "" {
				return deny(e, objection+" Tell the user: "+missing)
			}
		}
		return withShims(h.dialect, e, h.folder)
	}
	return output{}
}

func (h Hook) objection(ctx context.Context) string {
	e := h.event
	call := e.call(h.dialect, e.Dir)
	if found, _ := inspect.Tool(call.Name, call.Input, e.Dir); len(found.Acts) > 0 {
		return "Blocked, because Docket cannot ask about it. " + classify.Summary(found.Acts)
	}
	use := inspect.Use(call.Name, call.Input, e.Dir, e.getenv("HOME"))
	destroyed := slices.Concat(use.Deletes, use.Prunes, use.Fills)
	if call.Name != "edit" && call.Name != "apply_patch" { // Those hold the text that they replace.
		destroyed = append(destroyed, use.Writes...)
	}
	if len(destroyed) == 0 {
		return ""
	}
	stake, _ := worktree.AtStake(ctx, worktree.Call{Footprint: footprint.Footprint{Removes: destroyed}, Dir: e.Dir}) // What git cannot read is not known to be work.
	if stake.Edited+stake.Untracked+stake.Ignored == 0 {
		return ""
	}
	return "Blocked, because it deletes or overwrites uncommitted work, which Docket cannot save just now."
}
