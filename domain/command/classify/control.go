package classify

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// ModeVariable is the environment variable that turns the guard down.
const ModeVariable = "PI_GIT_SAFEGUARD"

func control(effect string) *Act { return &Act{Kind: Control, Effect: effect} }

func (r *reader) docket(call shell.Call) {
	a := argv.Spec("h|help").Parse(call.Args[1:])
	var act *Act
	switch verb := argv.At(a.Words(), 0); {
	case a.Has("help"):
	case verb == "hook":
		act = control("speaks to Docket as the agent's hook, which could mislead the guard")
	case verb == "sidecar", verb == "mcp":
		act = control("starts a Docket sidecar, through which it could answer in your place")
	case verb == "undo":
		act = control("can overwrite files and branches from the journal")
	case verb == "erase":
		act = control("erases a text from Docket's log and journal for good")
	case verb == "prune":
		act = control("drops the oldest events of Docket's log for good")
	case verb == "team":
		act = control("changes who can forward to the team store")
	case verb == "uninstall":
		act = control("removes Docket, and this guard with it")
	case !argv.Known(verb):
		act = unknown("runs a docket command that is only decided as it runs")
	}
	r.add(call, append([]string{"docket"}, call.Args[1:]...), act)
}

func (r *reader) pi(call shell.Call) {
	args := call.Args[1:]
	if turnsGuardDown(call) {
		r.add(call, call.Args, control("starts another Pi with the guard turned down"))
	}
	for _, arg := range args {
		switch option, _, _ := strings.Cut(arg, "="); {
		case option == "--pr-flow", strings.HasPrefix(arg, "/pr-flow on"):
			r.add(call, call.Args, control("starts another Pi that may commit and push without asking"))
		case argv.In(option, "--no-extensions -ne"):
			r.add(call, call.Args, control("starts another Pi without the guard"))
		case argv.In(args[0], "remove uninstall") && strings.Contains(arg, "docket"):
			r.add(call, call.Args, control("removes Docket, and this guard with it"))
		}
	}
}

// agent reads a call of Claude Code or Codex. One that goes on with a session can put
// words in it that look like the user's.
func (r *reader) agent(call shell.Call, name string) {
	args := call.Args[1:]
	has := func(words string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			option, _, _ := strings.Cut(arg, "=")
			return argv.In(option, words)
		})
	}
	switch {
	case has("-h --help"):
	case name == "claude" && has("-r -c -pr -pc -cp --resume --continue --from-pr attach"), name == "codex" && has("queue resume fork"):
		r.add(call, call.Args, control("sends a prompt to an agent's session, where it can pass for yours"))
	case name == "codex" && has("app-server mcp-server remote-control"):
		r.add(call, call.Args, control("drives Codex as a program, which could answer Docket's dialogs in your place"))
	case has("plugin plugins mcp") && has("uninstall remove rm disable") && (has("--all -a") || strings.Contains(strings.Join(args, " "), "docket")):
		r.add(call, call.Args, control("removes Docket, and this guard with it"))
	case turnsGuardDown(call), name == "claude" && has("--bare --safe-mode"):
		r.add(call, call.Args, control("starts another agent with the guard turned down"))
	}
}

func turnsGuardDown(call shell.Call) bool {
	setting, _ := call.Env(ModeVariable)
	return argv.In(strings.ToLower(strings.TrimSpace(setting)), "warn off") || !argv.Known(setting)
}
