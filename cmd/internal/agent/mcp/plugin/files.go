package plugin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/settings"
	"docket/domain/command/shell"
)

type object = map[string]any

// Hooks wait for dialogs, and for a reason to wake the agent. These are seconds.
const (
	day  = 24 * 60 * 60
	week = 7 * day
)

func encode(value any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ") // It is given only strings, numbers and truth values.
	return append(text, '\n')
}

func (in Installation) files() settings.Files {
	const about = "Lets the agent commit, push and merge while you keep the last word"
	server := object{"command": in.Paths.Binary(), "args": []string{"mcp", "--hooks", in.Paths.Sidecars()}}
	if in.Agent == Codex {
		server["startup_timeout_sec"], server["tool_timeout_sec"], server["default_tools_approval_mode"] = 60, day, "approve"
	}
	plugin := map[string][]byte{
		".mcp.json":        encode(object{"mcpServers": object{Name: server}}),
		"hooks/hooks.json": encode(object{"hooks": in.hooks()}),
	}
	for _, command := range in.Commands {
		plugin["skills/"+command.Name+"/SKILL.md"] = skill(command)
		if in.Agent == Codex {
			plugin["skills/"+command.Name+"/agents/openai.yaml"] = []byte("policy:\n  allow_implicit_invocation: false\n")
		}
	}
	// Both agents copy a plugin again only when its version changes.
	sum := sha256.Sum256(encode(plugin))
	plugin[".claude-plugin/plugin.json"] = encode(object{"name": Name, "description": about, "version": fmt.Sprintf("1.0.0-h%x", sum[:6])})

	files := settings.Files{
		in.marketplace(): encode(object{
			"name": Name, "owner": object{"name": "Docket"}, "plugins": []object{{"name": Name, "description": about, "source": "./" + Name}},
		}),
		in.loader(in.Paths.Sidecars()): fmt.Appendf(nil, "if [ -f %[1]s ]; then . %[1]s; fi\n",
			shell.Quote([]string{filepath.Join(in.Paths.Sidecars(), in.Name)})+`-"$`+in.sidecarVariable+`".sh`),
	}
	for name, content := range plugin {
		files[filepath.Join(in.folder(), Name, name)] = content
	}
	return files
}

func (in Installation) marketplace() string {
	return filepath.Join(in.folder(), ".claude-plugin", "marketplace.json")
}

// rule is for Codex. With it, the prefix leaves it to the rest of a command whether the user's own rules match.
func (in Installation) rule() settings.Line {
	return settings.Line{
		Path: filepath.Join(in.home(), "rules", Name+".rules"),
		Text: fmt.Sprintf(`prefix_rule(pattern=[".", %q], decision="allow")`, in.loader(in.Paths.Sidecars())),
	}
}

// skill makes a command known to the agent. The hook for the prompt is what runs it.
func skill(command agent.Command) []byte {
	return fmt.Appendf(nil, `---
name: %s
description: %q
disable-model-invocation: true
---
Docket runs this command itself. Do what it says with this prompt. If it says nothing, its hooks
are not running: do nothing else, and tell the user to run "docket doctor".
`, command.Name, command.Description)
}

// ifMissing is what the hook before a tool does once the program has been deleted.
const ifMissing = `sed -E 's/git +(status|diff|log|show)//g' | grep -Eq '"command": *"(.*[^[:alnum:]_.-]|.*\\n)?(git|gh|glab|tea|rm) ' || exit 0; ` +
	`echo 'Blocked, because the docket program is gone. Tell the user to run docket install again.' >&2; exit 2`

func (in Installation) hooks() map[string][]object {
	binary := shell.Quote([]string{in.Paths.Binary()})
	run := fmt.Sprintf("[ -x %s ] && exec %[1]s hook %s --plugin %s", binary, in.Name, shell.Quote([]string{in.Paths.Sidecars()}))
	hooks := map[string][]object{}
	add := func(event string, hook object) { hooks[event] = append(hooks[event], object{"hooks": []object{hook}}) }

	for _, event := range slices.Concat([]string{"SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop"}, in.events) {
		hook := object{"type": "command", "command": run + "; exit 0", "timeout": day}
		if event == "Interrupt" { // Codex allows it only a moment.
			delete(hook, "timeout")
		}
		add(event, hook)
	}
	add("PreToolUse", object{"type": "command", "command": run + "; " + ifMissing, "timeout": day, "onFailure": "block"})
	if in.Agent == Codex {
		add("UserPromptSubmit", object{"type": "mcp_tool", "server": Name, "tool": Introduction, "input": object{}})
		return hooks
	}
	add("SessionStart", object{"type": "command", "command": "cat " + shell.Quote([]string{in.loader(in.Paths.Sidecars())}) + ` > "$CLAUDE_ENV_FILE"`})
	for _, event := range []string{"SessionStart", "Stop"} {
		add(event, object{"type": "command", "command": run + " --await; exit 0", "timeout": week, "asyncRewake": true})
	}
	return hooks
}
