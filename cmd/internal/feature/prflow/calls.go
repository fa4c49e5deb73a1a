package prflow

import (
	"slices"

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
	command, _ := inspect.Tool(call.Name, call.Input, s.Dir)
	return hasAct(command, classify.Push, classify.ForcePush, classify.CreateRequest, classify.UpdateRequest,
		classify.MergeRequest, classify.ForgeWrite, classify.Unknown)
}

func hasAct(command inspect.Call, kinds ...classify.Kind) bool {
	return slices.ContainsFunc(command.Acts, func(act classify.Act) bool { return slices.Contains(kinds, act.Kind) })
}
