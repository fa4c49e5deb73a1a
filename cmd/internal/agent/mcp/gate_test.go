package mcp_test

import (
	"regexp"
	"strings"
	"testing"
)

// steps lists the journal's changes, newest first.
func (d *double) steps() string {
	var changes []string
	for _, id := range regexp.MustCompile(`step-\w+`).FindAllString(d.Docket("undo").Stdout, -1) {
		changes = append(changes, regexp.MustCompile(`(?m)(created|changed|deleted) +notes.*$`).FindString(d.Docket("show", id).Stdout))
	}
	return strings.Join(strings.Fields(strings.Join(changes, "; ")), " ")
}

func patch(d *double, body string) args {
	return d.newCall("apply_patch", args{"command": "*** Begin Patch\n" + body + "\n*** End Patch"})
}

func TestASaveDuringTheAgentsOwnQuestionIsNeverTheAgents(t *testing.T) {
	t.Parallel()
	const appends, saved = "echo agent >> notes", "first\nmine\n"
	save := func(d *double) { d.Repo.Write("notes", saved) }
	for name, c := range map[string]struct {
		command, patch string
		meanwhile      func(*double)
		steps          string
	}{
		"a command that writes":  {command: appends, meanwhile: save, steps: "changed notes"},
		"a command that deletes": {command: "rm notes", meanwhile: save, steps: "deleted notes"},
		"a subagent's shell after the save": {command: appends, steps: "changed notes", meanwhile: func(d *double) {
			save(d)
			d.shell("true")
		}},
		"a subagent's shell before the save": {command: appends, steps: "changed notes; changed notes (unclear)", meanwhile: func(d *double) {
			d.shell("true")
			save(d)
		}},
		"a patch that adds a line": {patch: "*** Update File: notes\n@@\n+agent", command: appends, meanwhile: save, steps: "changed notes"},
		"a patch that deletes": {patch: "*** Delete File: notes", command: "rm notes", steps: "deleted notes (unclear); changed notes (unclear)", meanwhile: func(d *double) {
			save(d)
			d.Eventually("the save to be kept", func() bool { return d.steps() != "" })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			d.Repo.Write("notes", "first\n")
			call := d.bash(c.command)
			if c.patch != "" {
				call = patch(d, c.patch)
			}
			d.spares(call)
			c.meanwhile(d)
			d.shell(c.command)
			d.hook("PostToolUse", call)
			if got := d.steps(); got != c.steps {
				t.Errorf("the steps are %q, not %q", got, c.steps)
			}
			d.Docket("undo", regexp.MustCompile(`step-\w+`).FindString(d.Docket("undo").Stdout))
			if got := d.shell("cat notes").Stdout; got != saved {
				t.Errorf("after the undo, the file has %q", got)
			}
		})
	}
}

func TestACommandWhoseStartWasNotSeenLeavesItsChangesUnclear(t *testing.T) {
	d := start(t)
	call := d.bash("echo agent >> notes")
	d.spares(call)
	d.Repo.Write("notes", "mine\nagent\n")
	d.hook("PostToolUse", call)
	if got := d.steps(); got != "created notes (unclear)" {
		t.Errorf("the steps are %q", got)
	}
}

func TestWhatACommandDidBeforeTheQuestionIsKept(t *testing.T) {
	d := start(t)
	d.Repo.Write("notes", "mine\n")
	call := d.bash("rm -f notes; make")
	d.hook("PreToolUse", call)
	d.shell("rm notes")
	d.hook("PermissionRequest", call)
	d.shell("true")
	d.hook("PostToolUse", call)
	if got := d.steps(); got != "deleted notes (unclear)" {
		t.Errorf("the steps are %q", got)
	}
}

func TestASaveDuringAQuestionThatIsRefusedMakesNoStep(t *testing.T) {
	d := start(t)
	d.spares(d.bash("echo agent >> notes"))
	d.Repo.Write("notes", "mine\n")
	d.hook("Interrupt", nil)
	if got := d.steps(); got != "" {
		t.Errorf("the steps are %q", got)
	}
}

func TestAShellDoesNotWaitForASidecarThatHasDied(t *testing.T) {
	d := start(t)
	d.spares(d.bash("echo agent >> notes"))
	d.kill()
	if got := d.shell("echo ran").Stdout; got != "ran\n" {
		t.Errorf("the shell printed %q", got)
	}
}
