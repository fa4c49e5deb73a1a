package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"docket/cmd/internal/sidecar"
	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/guarding"
	"docket/domain"
	"docket/domain/guard"
	"docket/forge/git"
)

const preToolUse = "PreToolUse"

func hookCommand(engine *workflow.Engine) *cobra.Command {
	return &cobra.Command{
		Use:   "hook claude",
		Short: "Guard Claude Code's commands, as its PreToolUse hook",
		Long: `Guard Claude Code's commands. Add this to "hooks" in its settings.json:

  "PreToolUse": [{"matcher": "Bash|PowerShell", "hooks": [{"type": "command", "command": "docket hook claude"}]}]`,
		ValidArgs: []string{"claude"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(command *cobra.Command, _ []string) error { return claudeHook(command, engine) },
	}
}

// claudeHook prints nothing for a harmless command: to answer "allow" would
// override the user's own permission rules.
func claudeHook(command *cobra.Command, engine *workflow.Engine) error {
	var call struct {
		Event   string          `json:"hook_event_name"`
		Session string          `json:"session_id"`
		Dir     string          `json:"cwd"`
		Tool    string          `json:"tool_name"`
		Input   json.RawMessage `json:"tool_input"`
	}
	if err := json.NewDecoder(io.LimitReader(withoutBOM(command.InOrStdin()), sidecar.MaxMessage)).Decode(&call); err != nil {
		return fmt.Errorf("the input is not a hook's JSON of at most 32 MiB (%w); see `docket hook --help`", err)
	}
	if call.Dir == "" {
		call.Dir, _ = os.Getwd() // Without a folder only aliases go unresolved, and those ask.
	}
	subject, _ := guarding.Inspect(call.Tool, call.Input, call.Dir)
	if len(subject.Acts) == 0 || cmp.Or(call.Event, preToolUse) != preToolUse {
		return nil
	}
	subject.Via = guard.ViaClaude
	asked := guard.Asked{Subject: subject.Bounded(), Question: guard.Explain(subject.Acts, guard.Outlook{})}
	repo, _ := git.Open(command.Context(), call.Dir) // Forge commands need no repository.
	if _, _, err := guarding.NewStream(engine, call.Session, repo).Do(command.Context(), asked); err != nil {
		// A hook that fails lets the command run, so ask all the same.
		command.PrintErrln("docket: the question is not in the log:", domain.Visible(err.Error()))
	}
	return json.NewEncoder(command.OutOrStdout()).Encode(map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": preToolUse, "permissionDecision": "ask", "permissionDecisionReason": "Docket: " + asked.Question,
	}})
}
