package prflow

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/inspect"
	"docket/domain/command/classify"
)

// What a tool call does only ever decides where and when the flow looks.

func opensRequest(s agent.Session, call agent.ToolCall) bool {
	command, _ := inspect.Tool(call.Name, call.Input, s.Dir)
	return !call.Failed && hasAct(command, classify.CreateRequest)
}

// mayPublish picks the commands that are worth a look at once. The next poll
// finds whatever it misses.
func mayPublish(s agent.Session, call agent.ToolCall) bool {
	command, isShell := inspect.Tool(call.Name, call.Input, s.Dir)
	publishes := hasAct(command, classify.Push, classify.ForcePush, classify.CreateRequest, classify.UpdateRequest,
		classify.MergeRequest, classify.ForgeWrite, classify.Unknown)
	// The classifier does not read the commands of Gitea's tea.
	return publishes || isShell && slices.Contains(command.Route().Programs, "tea")
}

func hasAct(command inspect.Call, kinds ...classify.Kind) bool {
	return slices.ContainsFunc(command.Acts, func(act classify.Act) bool { return slices.Contains(kinds, act.Kind) })
}

// foldersOf returns the folders that a call's command goes to, or that of its
// file. For one that does not exist yet, it has the nearest that does.
func foldersOf(s agent.Session, call agent.ToolCall) (folders []string) {
	paths := []string{fileOf(s, call)}
	if command, isShell := inspect.Tool(call.Name, call.Input, s.Dir); isShell {
		paths = command.Route().Folders
	}
	for _, path := range paths {
		folders = append(folders, nearestFolder(path))
	}
	return folders
}

func fileOf(s agent.Session, call agent.ToolCall) string {
	var input struct{ Path string }
	_ = json.Unmarshal(call.Input, &input) // Other tools have none.
	if rest, ok := strings.CutPrefix(input.Path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	} else if filepath.IsAbs(input.Path) {
		return input.Path
	}
	return filepath.Join(s.Dir, input.Path)
}

func nearestFolder(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
	}
	return path
}
