package mcp_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
)

const denied = `"permissionDecision":"deny"`

func TestWithoutItsSidecarTheHookBlocksOnlyWrites(t *testing.T) {
	d := start(t)
	d.kill()
	for _, call := range []args{d.bash("git push"), d.newCall("Monitor", args{"command": "gh pr merge 1"}), d.newCall("PowerShell", args{"command": "git commit"})} {
		contains(t, d.hook("PreToolUse", call), denied, "sidecar is not running")
	}
	d.Repo.Write("notes/idea.txt", "an hour of work\n")
	idea := args{"file_path": d.Repo.Path("notes/idea.txt")}
	for _, call := range []args{d.bash("rm -rf notes"), d.bash("cd notes; echo >idea.txt"), d.bash("cp README.md notes/idea.txt"), d.newCall("Write", idea)} {
		contains(t, d.hook("PreToolUse", call), denied, "uncommitted work")
	}
	for _, call := range []args{d.bash("git status; make"), d.bash("rm README.md; echo >notes/new.txt"), d.bash("cp README.md notes"), d.newCall("Edit", idea), d.newCall("Write", args{"file_path": "git push"}), d.newCall("apply_patch", args{"command": "git push"})} {
		if printed := d.hook("PreToolUse", call); printed != "" {
			t.Errorf("%v got %s", call, printed)
		}
	}
	contains(t, d.shell("sh -c 'git log --format=%s; git commit --allow-empty -m Script' 2>&1").Stdout, "Start the project", "docket: refused")
}

func TestTheHandWrittenHookAsksOnlyWhereThePluginDoesNot(t *testing.T) {
	t.Parallel()
	d := newDouble(t, testkit.NewWithoutPi(t))
	handWritten := func(command string) string { return d.Run(d.hookCommand("PreToolUse", d.bash(command))).Stdout }
	contains(t, handWritten("git push"), `"ask"`) // A server without its hooks guards nothing.

	d.writes("agents.txt", "by the agent\n")
	d.Repo.Write("users.txt", "by the user\n")
	if printed := handWritten("git push"); printed != "" {
		t.Errorf("it asks beside the plugin: %s", printed)
	}

	d.kill()
	d.WriteFile(d.Paths.Config, "[[rule]]\nverdict = \"allow\"\nacts = [\"commit\"]\n")
	if printed := handWritten("git add agents.txt && git commit -m Own"); printed != "" {
		t.Errorf("it asks about the agent's own file: %s", printed)
	}
	contains(t, handWritten("git add -A && git commit -m All"), `"ask"`, "users.txt")
	d.session = "unrecorded"
	if printed := handWritten("git add -A && git commit -m All"); printed != "" {
		t.Errorf("it asks in a session of which the journal knows nothing: %s", printed)
	}
}

func TestTheUsersOwnCommandsAreNotAskedAbout(t *testing.T) {
	d := start(t)
	d.chooses("Block")
	contains(t, d.shell("git commit --allow-empty -m Agent").Stderr, "Blocked by Docket")
	d.hook("Stop", nil)
	if result := d.shell("git commit --allow-empty -m User"); result.Status != 0 || d.asked.Load() != 1 {
		t.Errorf("a command typed after ! ended with %+v", result)
	}
}

func TestASubagentsCallOutlastsTheRun(t *testing.T) {
	d := start(t)
	d.Repo.Write("notes.txt", "work\n")
	call := d.bash("rm notes.txt")
	call["agent_id"] = "helper"
	d.hook("PreToolUse", call)
	d.hook("Stop", nil)
	d.Repo.Remove("notes.txt")
	d.hook("PostToolUse", call)
	d.Docket("undo", "last")
	contains(t, d.Repo.Read("notes.txt"), "work")

	own := d.newCall("mcp__plugin_docket_docket__herald_propose_commits", proposal("Add", "notes.txt"))
	own["agent_id"] = "helper"
	contains(t, d.hook("PreToolUse", own), denied, "main conversation")
}

func TestEscEndsTheRunAlthoughNoHookSaysSo(t *testing.T) {
	t.Parallel()
	w, home := testkit.NewWithoutPi(t), t.TempDir()
	w.Env = append(w.Env, "CLAUDE_CONFIG_DIR="+home)
	d := newDouble(t, w)
	d.hook("PreToolUse", d.bash("touch made.txt; sleep 100"))
	d.Repo.Write("made.txt", "")
	d.WriteFile(fmt.Sprintf("%s/sessions/%d.json", home, os.Getpid()), fmt.Sprintf(`{"status": "idle", "statusUpdatedAt": %d}`, time.Now().UnixMilli()+1))
	contains(t, string(d.AwaitEvent("journal.stepped", 1).Data), "made.txt")
}

func TestClearStartsASessionOfItsOwn(t *testing.T) {
	d := start(t)
	d.chooses("Allow for this session")
	d.hook("PreToolUse", d.bash("git commit --allow-empty -m One"))
	d.session = "second"
	d.hook("SessionStart", args{"source": "clear"})
	d.hook("UserPromptSubmit", args{"prompt": "go", "prompt_id": "2"})
	d.chooses("Block")
	contains(t, d.hook("PreToolUse", d.bash("git commit --allow-empty -m Two")), denied)
	contains(t, d.shell("sh -c 'git commit --allow-empty -m Three'").Stderr, "The user did not allow it")
	if last := d.AwaitEvent("guard.answered", 3); last.Session != "second" || last.Agent != "claude" {
		t.Errorf("the event is of %+v", last.Scope)
	}
}

func TestSummariesAreNotOffered(t *testing.T) {
	d := start(t)
	var names string
	for tool, err := range d.server.Tools(context.Background(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names += tool.Name + " "
	}
	contains(t, names, "herald_run_command", "pr_flow", "watch_merge")
	if strings.Contains(names, "summary") {
		t.Errorf("the tools are %s", names)
	}
	result, _ := d.tool("pr_flow", args{"action": "publish"})
	contains(t, result, "pr_flow is off")
}

func TestASidecarThatQuitsLeavesNoSocket(t *testing.T) {
	d := start(t)
	if err := d.server.Close(); err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(d.Paths.Sidecars())
	if len(entries) != 1 || !strings.HasSuffix(entries[0].Name(), ".sh") {
		t.Errorf("it left %v", entries)
	}
}
