package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	guardfeature "docket/cmd/internal/feature/guard"
	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim/early"
	"docket/domain"
	"docket/domain/guard"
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

// claudeHook prints nothing for a harmless command: to answer "allow" would
// override the user's own permission rules.
func claudeHook(command *cobra.Command, eng *engine.Engine) error {
	call, err := early.ClaudeCall()
	if err != nil || len(call.Acts) == 0 {
		return err
	}
	subject := guard.Subject{Via: guard.ViaClaude, Command: call.Command, Dir: call.Dir, Acts: call.Acts}
	asked := guard.Asked{Subject: subject.Bounded(), Question: guard.Explain(subject.Acts, guard.Outlook{})}
	if err := guardfeature.RecordAndLeave(command.Context(), eng, call.Session, asked); err != nil {
		// A hook that fails lets the command run, so ask all the same.
		command.PrintErrln("docket: the question is not in the log:", domain.Visible(err.Error()))
	}
	return json.NewEncoder(command.OutOrStdout()).Encode(map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": inspect.ClaudeEvent, "permissionDecision": "ask", "permissionDecisionReason": "Docket: " + asked.Question,
	}})
}
