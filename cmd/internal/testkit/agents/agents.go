// Package agents runs the built Docket inside the pinned Claude Code and Codex, against
// a scripted model, in a network namespace that has only loopback.
package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/release"
	"docket/forge/local/gittest"
)

// The agents, by the names of their programs.
const (
	Claude = "claude"
	Codex  = "codex"
)

const key = "a-key-for-the-scripted-model"

// World is a machine with both agents, of which neither has Docket yet.
type World struct {
	*testkit.World
	// Home holds their settings.
	Home string

	tb  testing.TB
	url string
}

// New returns a world whose environment has nothing of this process's. Call it inside Isolated.
func New(tb testing.TB) *World {
	tb.Helper()
	if os.Getenv(stageVariable) != inside {
		tb.Fatal("the agents run only inside agents.Isolated")
	}
	w := &World{World: testkit.NewWithoutPi(tb), Home: tb.TempDir(), tb: tb}
	w.url = serve(tb, w.Model)
	tb.Cleanup(w.explain)
	temp, err := os.MkdirTemp("", "agent") // A test's own folder can be too long for the address of a socket.
	w.check(err)
	tb.Cleanup(func() { _ = os.RemoveAll(temp) })
	w.Env = append(slices.DeleteFunc(w.Env, func(pair string) bool {
		return !strings.HasPrefix(pair, "GIT_CONFIG_") && !strings.HasPrefix(pair, "DOCKET_HOME=") && !strings.HasPrefix(pair, "PI_CODING_AGENT_DIR=")
	}), "HOME="+w.Home, "PATH="+w.programs()+":/usr/bin:/bin", "TMPDIR="+temp, "XDG_RUNTIME_DIR="+temp, "LANG=C.UTF-8", "SHELL=/bin/bash",
		"ANTHROPIC_BASE_URL="+w.url, "ANTHROPIC_API_KEY="+key, "CLAUDE_CONFIG_DIR="+w.path(".claude"), "CLAUDE_CODE_TMPDIR="+temp,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
		"CODEX_HOME="+w.path(".codex"), "SCRIPTED_KEY="+key)
	return w
}

// explain logs, for a test that has failed, the last that the model was told.
func (w *World) explain() {
	if requests := w.Model.Requests(); w.tb.Failed() && len(requests) > 0 {
		text := requests[len(requests)-1].Text()
		w.tb.Log("the model was told:\n" + text[max(0, len(text)-2500):])
	}
}

func (w *World) path(parts ...string) string { return filepath.Join(w.Home, filepath.Join(parts...)) }

// programs returns a folder with the pinned agents, and the test's own git.
func (w *World) programs() string {
	bin := w.path("bin")
	w.check(os.Mkdir(bin, 0o700))
	w.check(os.Symlink(gittest.Need(w.tb, "git"), filepath.Join(bin, "git")))
	for name, program := range pinned(w.tb) {
		w.check(os.Symlink(program, filepath.Join(bin, name)))
	}
	return bin
}

// pinned installs the agents, unless they are there, and returns their native programs.
func pinned(tb testing.TB) map[string]string {
	tb.Helper()
	modules := testkit.NodeModules(tb, filepath.Join(testkit.Root(), "testdata", "agents"))
	programs := map[string]string{}
	for name, pattern := range map[string]string{Claude: "@anthropic-ai/claude-code-*/claude", Codex: "@openai/codex-*/vendor/*/bin/codex"} {
		found, _ := filepath.Glob(filepath.Join(modules, pattern))
		if len(found) == 0 {
			gittest.Lack(tb, "a "+name+" for this system")
		}
		programs[name] = found[0]
	}
	return programs
}

// Settings is the file of an agent's settings.
func (w *World) Settings(agent string) string {
	return map[string]string{Claude: w.path(".claude", "settings.json"), Codex: w.path(".codex", "config.toml")}[agent]
}

// SetUp gives both agents the settings of a user who has logged in and trusts the repository.
func (w *World) SetUp() {
	w.tb.Helper()
	state, err := json.Marshal(testkit.Args{
		"hasCompletedOnboarding": true, "customApiKeyResponses": testkit.Args{"approved": []string{key[len(key)-20:]}},
		"projects": testkit.Args{w.Repo.Dir: testkit.Args{"hasTrustDialogAccepted": true}},
	})
	w.check(err)
	w.WriteFile(w.path(".claude", ".claude.json"), string(state))
	w.WriteFile(w.Settings(Claude), `{"skipDangerousModePermissionPrompt": true}`)
	w.WriteFile(w.Settings(Codex), fmt.Sprintf(`# The user's own comment.
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.scripted = { name = "scripted", base_url = %q, env_key = "SCRIPTED_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
`, w.url+"/v1", w.Repo.Dir))
}

// Install runs docket install for an agent.
func (w *World) Install(agent string) {
	w.tb.Helper()
	if result := w.Docket("install", agent); result.Status != 0 {
		w.tb.Fatalf("docket install %s: %s", agent, result.Stderr)
	}
}

// InstallRelease is Install from a release archive.
func (w *World) InstallRelease(agent string) {
	w.tb.Helper()
	release.Install(w.tb, w.World, os.Getenv(releaseVariable), agent)
}

// Agent runs one of the agents' own commands.
func (w *World) Agent(agent string, args ...string) testkit.Result {
	w.tb.Helper()
	return w.Run(w.Command(w.path("bin", agent), args...))
}

// Headless gives the agent one prompt with no UI, and leaves all permissions to Docket.
func (w *World) Headless(agent, prompt string, args ...string) {
	w.tb.Helper()
	first := map[string][]string{
		Claude: {"-p", prompt, "--permission-mode", "manual", "--allowedTools", "Bash,Write,Monitor"},
		Codex:  {"exec", "--dangerously-bypass-hook-trust"},
	}[agent]
	if agent == Codex {
		args = append(slices.Clip(args), prompt)
	}
	if result := w.Agent(agent, append(first, args...)...); result.Status != 0 {
		w.tb.Fatalf("%s ended with %d:\n%s%s", agent, result.Status, result.Stdout, result.Stderr)
	}
}

func (w *World) check(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}
