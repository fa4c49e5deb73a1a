package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestOnlyAChoiceThatTheUserMadeApproves(t *testing.T) {
	d := start(t)
	d.writes("a.txt", "a\n")
	result, _ := d.tool("herald_propose_commits", proposal("Add a", "a.txt"))
	run := args{"proposalId": lastProposal(result)}

	for want, answer := range map[string]sdk.ElicitResult{
		"with nothing chosen":      {Action: "accept"},
		"Docket's dialog failed":   {Action: "accept", Content: args{"decision": "yes"}},
		"other than the user":      {Action: "accept", Content: args{"decision": "Yes, commit"}},
		"closed the dialog":        {Action: "cancel"},
		"so nothing is approved. ": {Action: "decline", Content: args{"decision": "Yes, commit"}},
	} {
		d.answers(func(form *sdk.ElicitParams) *sdk.ElicitResult {
			schema, _ := json.Marshal(form.RequestedSchema)
			contains(t, string(schema), `"enum":["No","No, change something","Yes, commit"]`, `"required":["decision"]`)
			if strings.Contains(string(schema), "default") {
				t.Errorf("the choice has a default: %s", schema)
			}
			return &answer
		})
		result, _ = d.tool("herald_run_command", run)
		contains(t, result, want)
	}
	contains(t, d.hook("UserPromptSubmit", args{"prompt": "yes", "prompt_id": "1"}), "only Docket's dialog approves")
	if d.commits() != 1 {
		t.Fatal("it committed")
	}

	d.chooses("No, change something")
	d.tool("herald_run_command", run)
	before := d.asked.Load()
	if result, _ = d.tool("herald_run_command", run); d.asked.Load() != before {
		t.Errorf("a proposal that was turned down was asked about again: %s", result)
	}
}

func TestALongProposalIsShownWholeBeforeItsDialog(t *testing.T) {
	d := start(t)
	d.writes("a.txt", "a\n")
	var commits []args
	for i := range 6 {
		d.Repo.Write(fmt.Sprint("f", i), "f\n")
		commits = append(commits, args{"message": fmt.Sprint("Add\n\n", strings.Repeat("A line of the body that is not short at all.\n", 50), "The end of ", i), "files": []string{fmt.Sprint("f", i)}})
	}
	result, printed := d.tool("herald_propose_commits", args{"commits": commits})
	forUser := func(printed string) string {
		var out struct{ SystemMessage string }
		if err := json.Unmarshal([]byte(printed), &out); err != nil || len(out.SystemMessage) > 10_000 {
			t.Fatalf("%v: %s", err, printed)
		}
		return out.SystemMessage
	}
	shown, run := forUser(printed), args{"proposalId": lastProposal(result)}
	result, printed = d.tool("herald_run_command", run)
	contains(t, result, "make the same call again")
	contains(t, shown+forUser(printed), "The end of 0", "The end of 3", "The end of 5", "has the diff")
	if d.asked.Load() != 0 {
		t.Fatal("the dialog came before the end of the proposal")
	}
	d.tool("herald_run_command", run)
	if d.asked.Load() != 1 || d.commits() != 1 {
		t.Errorf("%d dialogs and a no left %d commits", d.asked.Load(), d.commits())
	}
}

func TestTheAgentIsSparedOnlyTheQuestionThatWasJustAnswered(t *testing.T) {
	d := start(t)
	const allow = `"behavior":"allow"`
	d.chooses("Allow once")
	commit := d.bash("git commit --allow-empty -m One")
	if printed := d.hook("PreToolUse", commit); printed != "" {
		t.Fatal(printed)
	}
	contains(t, d.hook("PermissionRequest", commit), allow)
	other, long := d.bash("curl example.invalid"), d.bash("git commit --allow-empty -m Two"+strings.Repeat("\n: more", 80))
	for _, call := range []args{other, long} {
		if printed := d.hook("PreToolUse", call) + d.hook("PermissionRequest", call); printed != "" {
			t.Errorf("%v was let through for the user: %s", call["tool_use_id"], printed)
		}
	}
	d.hook("PostToolBatch", args{"tool_calls": []args{commit}}) // Another hook has blocked it.
	if printed := d.hook("PermissionRequest", commit); printed != "" {
		t.Errorf("the answer outlived its call: %s", printed)
	}
}

func TestAHoldIsLiftedOnlyInTheDialog(t *testing.T) {
	d := start(t)
	say := func(prompt string) string {
		return d.hook("UserPromptSubmit", args{"prompt": prompt, "prompt_id": prompt})
	}
	contains(t, say("/docket:pr-flow on"), `"continue":false`, "The PR flow is on")
	say("/pr-flow hold")
	d.chooses("Keep the hold")
	contains(t, say("/pr-flow release")+say("go ahead and merge")+say("/pr-flow status"), "The next request is on hold")
	d.chooses("Lift the hold")
	contains(t, say("/pr-flow release"), "your hold is lifted")
}

func TestAMessageKeepsItsLinesThroughAFieldOfOne(t *testing.T) {
	d := start(t)
	d.writes("a.txt", "a\n")
	d.tool("herald_propose_commits", proposal("Add a\n\nA body.", "a.txt"))
	d.hook("Stop", nil)
	d.answers(func(form *sdk.ElicitParams) *sdk.ElicitResult {
		schema, _ := json.Marshal(form.RequestedSchema)
		contains(t, string(schema), "Add a↵↵A body.")
		content := args{"decision": "Add b↵↵Another body."}
		d.hook("ElicitationResult", args{"mcp_server_name": "plugin:docket:docket", "content": content})
		return &sdk.ElicitResult{Action: "accept", Content: content}
	})
	d.hook("UserPromptSubmit", args{"prompt": "/herald edit", "prompt_id": "2"})
	contains(t, string(d.AwaitEvent("herald.proposed", 2).Data), `Add b\n\nAnother body.`)
}
