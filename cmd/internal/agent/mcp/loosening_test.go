package mcp_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// spares reports whether Docket answers the agent's own question about a call.
func (d *double) spares(call args) bool {
	return strings.Contains(d.hook("PreToolUse", call)+d.hook("PermissionRequest", call), `"behavior":"allow"`)
}

func TestAnAnswerCoversOneRetryOfWhatWasShown(t *testing.T) {
	d := start(t)
	d.chooses("Allow for this session") // The guard then asks no more, and only the agent would.
	const command = "sh build.sh && git commit --allow-empty -m One"
	fails := func(call args) (spared bool) {
		defer d.hook("PostToolUseFailure", call)
		return d.spares(call)
	}
	allowed, elsewhere := d.bash(command), d.bash(command)
	d.Repo.Write("sub/build.sh", "")
	elsewhere["cwd"] = d.Repo.Path("sub")
	if !d.spares(allowed) || d.spares(d.newCall("mcp__other__deploy", args{"command": command})) {
		t.Error("the answer is not for just the tool that was asked about")
	}
	d.hook("PostToolUseFailure", allowed)
	if inAnotherFolder, once, twice := fails(elsewhere), fails(d.bash(command)), fails(d.bash(command)); inAnotherFolder || !once || twice {
		t.Errorf("spared in another folder: %t, at the first retry: %t, at the second: %t", inAnotherFolder, once, twice)
	}
}

func TestARunningFlowsSettingsChangeOnlyInTheDialog(t *testing.T) {
	t.Parallel()
	w, forge := testkit.NewWithoutPi(t), forgetest.New(t, change.GitHub)
	w.Repo, w.Env = gittest.At(t, forge.Clone()), append(w.Env, forge.Env()...)
	w.WriteFile(w.Paths.Config, forge.Config())
	d := newDouble(t, w)
	turnOn := func(answer string) int {
		d.chooses(answer)
		d.hook("UserPromptSubmit", args{"prompt": "/pr-flow on", "prompt_id": answer})
		return len(d.Events("prflow.configured"))
	}
	turnOn("Allow")
	d.writes("a.txt", "a\n")
	if turnOn("Nothing is asked") != 0 || d.asked.Load() != 1 || len(d.Events("prflow.granted")) != 1 {
		t.Fatalf("a grant and the same settings took %d dialogs", d.asked.Load())
	}
	d.Configure(args{"prFlow": args{"reviewMinutes": 0, "waitForChecks": false}})
	if kept, changed := turnOn("Keep its settings"), turnOn("Use the new settings"); kept != 0 || changed != 1 {
		t.Errorf("the settings changed %d times after a no, and %d after a yes", kept, changed)
	}
}
