package plugin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/settings"
)

func TestWithoutTheProgramTheHookBlocksOnlyWrites(t *testing.T) {
	in := Installation{Agent: Claude, Installer: settings.Installer{Paths: settings.Paths{Data: filepath.Join(t.TempDir(), "it's gone")}}}
	script := in.hooks()["PreToolUse"][0]["hooks"].([]object)[0]["command"].(string)
	for command, want := range map[string]int{
		"git push": 2, "rm -r notes": 2, `cd a\ngit commit`: 2, "git status && /usr/bin/gh pr merge": 2,
		"git status; git diff": 0, "ls .git && make digit ": 0,
	} {
		hook := exec.Command("sh", "-c", script)
		hook.Stdin = strings.NewReader(`{"cwd":"/home/git repos","tool_input":{"command":"` + command + `"}}`)
		_ = hook.Run() // The status says it.
		if hook.ProcessState.ExitCode() != want {
			t.Errorf("%q ends with %d", command, hook.ProcessState.ExitCode())
		}
	}
}

func TestWhatWouldAnswerForTheUserIsFound(t *testing.T) {
	hook := func(event, matcher string) string {
		return `{"hooks": {"` + event + `": [{"matcher": "` + matcher + `", "hooks": [{"command": "x"}]}]}}`
	}
	for _, c := range []struct {
		file, text, want string
		withPlugin       bool
	}{
		{"home/settings.json", hook("Elicitation", ""), "can answer for you", true},
		{"home/settings.json", hook("Elicitation", "jira"), "", true},
		{"repo/.claude/settings.local.json", "\ufeff" + hook("ElicitationResult", "*"), "can answer for you", true},
		{"other/hooks/hooks.json", hook("Elicitation", ".*docket"), "can answer for you", true},
		{"home/settings.json", hook("PermissionRequest", "Bash"), "", true},
		{"home/settings.json", hook("PermissionRequest", "Bash"), "can answer for you", false},
		{"repo/.claude/settings.json", `{"disableAllHooks": true}`, "turns Docket's hooks off", true},
		{"repo/.claude/settings.json", `{"enabledPlugins": {"docket@docket": false}}`, "disables the plugin", true},
		{"home/settings.json", `{"hooks": `, "invalid JSON", true},
	} {
		dir := t.TempDir()
		t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(dir, "home"))
		files := map[string][]byte{
			dir + "/home/settings.json":                  []byte(`{"enabledPlugins": {"other@x": true}}`),
			dir + "/home/plugins/installed_plugins.json": encode(object{"plugins": object{"other@x": []object{{"installPath": dir + "/other"}}}}),
		}
		files[filepath.Join(dir, c.file)] = []byte(c.text)
		if _, err := (settings.Installer{Paths: settings.Paths{Data: dir}}).Sync(dir, files); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(claudeProblems(dir+"/repo", c.withPlugin), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s in %s gives %q", c.text, c.file, got)
		}
	}
}

func TestAPolicyThatDeclinesDialogsIsFound(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	for policy, want := range map[string]bool{
		`"never"`: true, `"on-request"`: false, `{granular = {rules = true}}`: true, `{granular = {mcp_elicitations = true}}`: false,
	} {
		if err := os.WriteFile(codexFile(), []byte("approval_policy = "+policy+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if config, err := readCodex(); err != nil || config.declines() != want {
			t.Errorf("%s: declines is %t (%v)", policy, !want, err)
		}
	}
}
