package herald

import (
	"encoding/json"

	"docket/cmd/internal/agent"
)

func (h *Herald) tools() []agent.Tool {
	tools := []agent.Tool{{
		Name:        "herald_propose_commits",
		Label:       "Propose commits",
		Description: "Show the user a plan of commits and end your turn. Nothing is committed until they approve it. A new plan replaces the last one.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["commits"], "properties": {
			"commits": {"type": "array", "minItems": 1, "items": {"type": "object", "required": ["message"], "properties": {
				"message": {"type": "string", "description": "A subject line, then optionally a blank line and a body."},
				"files": {"type": "array", "items": {"type": "string"}, "description": "Files or folders, relative to the top of the repository. A partly staged file gives its staged version."},
				"hunks": {"type": "string", "description": "Only to commit part of a file: a unified diff with file headers, against the previous commit. Naming the file in a later commit takes the rest."},
				"whole": {"type": "boolean", "description": "Take the working version of partly staged files."}}}},
			"branch": {"type": "string", "description": "A new branch to create for the commits. Leave it out to commit on the current branch."}}}`),
		Run: agent.Typed(h.proposeCommits),
	}, {
		Name:        "herald_propose_request",
		Label:       "Propose a request",
		Description: "Show the user a push and a pull or merge request, and end your turn. Nothing is pushed until they approve it.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["sourceBranch", "targetBranch", "title", "description"], "properties": {
			"sourceBranch": {"type": "string", "description": "The current branch."},
			"targetBranch": {"type": "string"},
			"title": {"type": "string"},
			"description": {"type": "string", "description": "Markdown."},
			"draft": {"type": "boolean"}}}`),
		Run: agent.Typed(h.proposeRequest),
	}, {
		Name:  "herald_report_reply",
		Label: "Report the reply",
		Description: "Report what the user's latest reply, in any language, means for the proposal. It is an unconditional-approval only if they clearly accept " +
			"the proposal exactly as shown. A request for any change is conditional. A question, or an answer to a question of yours about something else, is unclear.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["proposalId", "assessment"], "properties": {
			"proposalId": {"type": "string"},
			"assessment": {"type": "string", "enum": ["unconditional-approval", "denial", "conditional", "unclear"]}}}`),
		Run: agent.Typed(h.reportReply),
	}, {
		Name:        "herald_run_command",
		Label:       "Run approved steps",
		Description: "Run the steps of an approved proposal, in order. Each has one attempt. Leave commandIndex out to run all that remain.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["proposalId"], "properties": {
			"proposalId": {"type": "string"},
			"commandIndex": {"type": "integer", "minimum": 0, "description": "One step, counted from 0: a commit, or the push and then the request."}}}`),
		Run: agent.Typed(h.runCommand),
	}, {
		Name:        "herald_finish",
		Label:       "Finish Herald",
		Description: "End the Herald run early, because the user wants that or it cannot go on. Never call it while a proposal awaits their reply or your revision.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["status", "summary"], "properties": {
			"status": {"type": "string", "enum": ["completed", "failed", "cancelled"]},
			"summary": {"type": "string", "description": "One sentence for the log."}}}`),
		Run: agent.Typed(h.finish),
	}}
	for i := range tools {
		tools[i].Inactive, tools[i].Exclusive = true, true
	}
	return tools
}

func (h *Herald) toolNames() (names []string) {
	for _, tool := range h.tools() {
		names = append(names, tool.Name)
	}
	return names
}
