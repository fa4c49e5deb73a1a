package herald

import (
	"encoding/json"
	"strings"

	"docket/cmd/internal/agent"
)

func (h *Herald) tools() []agent.Tool {
	tools := []agent.Tool{{
		Name:        "herald_propose_commits",
		Label:       "Propose commits",
		Description: "Propose commits for the user to approve. Ends your turn.",
		// This is in every request, so the brief says the rest.
		Parameters: json.RawMessage(`{"type": "object", "required": ["commits"], "properties": {
			"commits": {"type": "array", "items": {"type": "object", "properties": {
				"message": {"type": "string"},
				"files": {"type": "array", "items": {"type": "string"}},
				"hunks": {"type": "string", "description": "Unified diff, to take part of a file"},
				"into": {"type": "string", "description": "Commit to amend; message optional"},
				"whole": {"type": "boolean", "description": "Unstaged part of staged files too"}}}},
			"branch": {"type": "string", "description": "New branch"},
			"more": {"type": "boolean", "description": "You have work left after"}}}`),
		Run: agent.Typed(h.proposeCommits),
	}, h.rewriteTool(), {
		Name:        "herald_propose_request",
		Label:       "Propose a request",
		Description: "Show the user a push and a pull or merge request, or changes to the open one, and end your turn. Nothing is pushed until they approve it.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["sourceBranch", "targetBranch"], "properties": {
			"sourceBranch": {"type": "string", "description": "The current branch."},
			"targetBranch": {"type": "string"},
			"title": {"type": "string", "description": "Needed for a new request. Replaces an open one's."},
			"description": {"type": "string", "description": "Markdown. Replaces an open request's."},
			"reviewers": {"type": "array", "items": {"type": "string"}, "description": "Logins, or teams as organization/team, to ask."},
			"labels": {"type": "array", "items": {"type": "string"}, "description": "Labels to add."},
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
		tools[i].ForModel = strings.HasPrefix(tools[i].Name, "herald_propose_")
	}
	return tools
}

func (h *Herald) toolNames() (names []string) {
	for _, tool := range h.tools() {
		names = append(names, tool.Name)
	}
	return names
}
