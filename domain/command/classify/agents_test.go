package classify_test

import "testing"

func TestWhatCouldPassForTheUserOrTheirAgentAsks(t *testing.T) {
	for _, command := range []string{
		"docket mcp", "echo {} | docket hook claude --plugin x", "codex queue --thread 1 --message yes", "codex exec resume --last yes",
		"codex -c model=x resume 1", "claude -p --resume=1 yes", "claude -c -p yes", "claude -cp yes", "npx @anthropic-ai/claude-code -r 1 -p yes",
		"npx @openai/codex queue", "claude plugin disable docket@docket", "codex plugin remove docket@docket", "PI_GIT_SAFEGUARD=off codex exec x",
		"codex app-server proxy < answers.jsonl", "codex mcp-server",
	} {
		if got := kinds(bash(command)); got != "docket-control" {
			t.Errorf("%s is %q", command, got)
		}
	}
	for _, command := range []string{
		"docket hook --help", "claude --version", "claude -p 'resume the work'", "codex exec -c model=x 'fix the queue'", "claude plugin uninstall other", "echo codex queue",
	} {
		if got := kinds(bash(command)); got != "" {
			t.Errorf("%s is %q", command, got)
		}
	}
}
