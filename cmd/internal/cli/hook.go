package cli

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	guardfeature "docket/cmd/internal/feature/guard"
	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim/early"
	"docket/domain"
	"docket/domain/guard"
	"docket/domain/policy"
)

func hookCommand(eng *engine.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "hook claude",
		Short: "Guard Claude Code's commands, as its PreToolUse hook",
		Long: `Guard Claude Code's commands. Add this to "hooks" in its settings.json:

  "PreToolUse": [{"matcher": "Bash|PowerShell", "hooks": [{"type": "command", "command": "docket hook claude"}]}]`,
		ValidArgs: []string{"claude"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(command *cobra.Command, _ []string) error { return claudeHook(command, eng) },
	}
}

// claudeHook prints nothing for a command that may run: to answer "allow" would
// override the user's own permission rules.
func claudeHook(command *cobra.Command, eng *engine.Engine) error {
	call, err := early.ClaudeCall()
	if err != nil || len(call.Acts) == 0 {
		return err
	}
	subject := guard.Subject{Via: guard.ViaClaude, Command: call.Command, Dir: call.Dir}
	eng.Attend(call.Session, engine.Attendance{Agent: "claude", Dir: call.Dir})
	checked := guardfeature.NewChecker(eng).Check(command.Context(), call.Session, subject, call.Acts)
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
