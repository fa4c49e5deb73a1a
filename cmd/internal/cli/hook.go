package cli

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent/mcp"
	"docket/cmd/internal/engine"
	guardfeature "docket/cmd/internal/feature/guard"
	"docket/cmd/internal/feature/journal"
	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim/early"
	"docket/cmd/internal/shim/relay"
	"docket/domain"
	"docket/domain/guard"
	"docket/domain/policy"
)

// exitWake has Claude Code start a run with what the hook wrote to standard error.
const exitWake exitStatus = 2

func hookCommand(eng *engine.Engine) *cobra.Command {
	var folder, gate string
	var await bool
	command := &cobra.Command{
		Use:   "hook claude|codex",
		Short: "Guard an agent's commands, as its hook",
		Long: `The plugin of "docket install claude" or "docket install codex" runs this itself.

Without the plugin, it checks the text of Claude Code's commands. Add this to "hooks" in its settings.json:
  "PreToolUse": [{"matcher": "Bash|PowerShell|Monitor", "hooks": [{"type": "command", "command": "docket hook claude"}]}]`,
		ValidArgs: []string{"claude", "codex"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			if gate != "" {
				return mcp.PassGate(gate)
			} else if folder == "" && args[0] == "claude" {
				return claudeHook(command, eng)
			} else if folder == "" {
				return usagef("a hook alone cannot ask in Codex; run `docket install codex`")
			}
			return pluginHook(command, args[0], folder, await)
		},
	}
	command.Flags().StringVar(&folder, "plugin", "", "hand the event to the session's sidecar in this `folder`")
	command.Flags().StringVar(&gate, "gate", "", "tell the sidecar through this `pipe` that a command starts")
	command.Flags().BoolVar(&await, "await", false, "with --plugin, wait until the agent is to be woken")
	return command
}

func readHook(agent, folder string) (mcp.Hook, error) {
	input, readErr := relay.Input()
	hook, err := mcp.NewHook(agent, folder, input)
	return hook, errors.Join(readErr, err)
}

func pluginHook(command *cobra.Command, agent, folder string, await bool) error {
	hook, err := readHook(agent, folder)
	if err != nil {
		return err
	} else if !await {
		output, err := hook.Output(command.Context())
		_, _ = command.OutOrStdout().Write(output) // Nobody is left to tell.
		return err
	}
	if text := hook.AwaitWake(command.Context()); text != "" {
		command.PrintErr(text)
		return exitWake
	}
	return nil
}

// claudeHook prints nothing for a command that may run: to answer "allow" would
// override the user's own permission rules. Nor does it where the plugin asks.
func claudeHook(command *cobra.Command, eng *engine.Engine) error {
	call, err := early.ClaudeCall()
	if err != nil || len(call.Acts) == 0 {
		return err
	} else if hook, err := readHook("claude", eng.Paths.Sidecars()); err == nil && hook.Served(command.Context()) {
		return nil
	}
	eng.Attend(call.Session, engine.Attendance{Agent: "claude", Dir: call.Dir})
	subject := guard.Subject{Via: guard.ViaClaude, Command: call.Command, Dir: call.Dir}
	checked := guardfeature.NewChecker(eng).Knowing(journal.Recorded(eng, call.Session)).Check(command.Context(), call.Session, subject, call.Acts)
	if err := checked.Record(command.Context()); err != nil {
		// A hook that fails lets the command run, so answer all the same.
		command.PrintErrln("docket: the decision is not in the log:", domain.Visible(err.Error()))
	}
	answer, objects := map[policy.Verdict]string{policy.Ask: "ask", policy.Block: "deny"}[checked.Verdict]
	if !objects {
		return nil
	}
	reason := strings.Join(append([]string{"Docket: " + checked.Reason()}, checked.Problems...), "\n")
	return json.NewEncoder(command.OutOrStdout()).Encode(map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": inspect.ClaudeEvent, "permissionDecision": answer, "permissionDecisionReason": eng.ForAgent(reason),
	}})
}
