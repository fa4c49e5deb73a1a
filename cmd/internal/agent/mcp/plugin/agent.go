// Package plugin holds the plugin that connects Claude Code or Codex to a sidecar,
// installs it, and checks that the agent lets it work.
package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/command/shell"
)

const (
	// Name is that of the plugin, of its marketplace and of its server.
	Name = "docket"
	id   = Name + "@" + Name
	// Introduction is the tool through which Codex tells a server its session.
	Introduction = "docket_session"
)

// Agent is one that takes the plugin.
type Agent struct {
	// Name is that of its program, and Title what people call it.
	Name, Title string
	// Sign begins a command.
	Sign string
	// Restart tells the user how to get the sidecar back.
	Restart string
	// Oldest is the oldest version that Docket is tested with.
	Oldest string

	// homeVariable overrides homeFolder, which holds its settings.
	homeVariable, homeFolder string
	// sidecarVariable holds, in its shells, what their sidecar is known by.
	sidecarVariable string
	// events are those of its own that the sidecar needs.
	events []string
}

// The agents.
var (
	Claude = &Agent{
		Name: "claude", Title: "Claude Code", Sign: "/", Oldest: "2.1", Restart: "Reconnect docket under /mcp, or run `docket doctor`.",
		homeVariable: "CLAUDE_CONFIG_DIR", homeFolder: ".claude", sidecarVariable: "CLAUDE_PID",
		events: []string{"PostToolUseFailure", "PostToolBatch", "StopFailure", "ElicitationResult"},
	}
	Codex = &Agent{
		Name: "codex", Title: "Codex", Sign: "$", Oldest: "0.177", Restart: "Quit Codex and resume the session, or run `docket doctor`.",
		homeVariable: "CODEX_HOME", homeFolder: ".codex", sidecarVariable: "CODEX_SESSION_ID",
		events: []string{"Interrupt"},
	}
	Agents = []*Agent{Claude, Codex}
)

func (a *Agent) home() string {
	home, _ := os.UserHomeDir() // The agent has none either.
	return cmp.Or(os.Getenv(a.homeVariable), filepath.Join(home, a.homeFolder))
}

// Present reports whether the agent's program is on the PATH.
func (a *Agent) Present() bool {
	_, err := exec.LookPath(a.Name)
	return err == nil
}

// loader is the script that finds a shell the variables of its session. Sidecars keep
// those in sessions, which is beside the plugins.
func (a *Agent) loader(sessions string) string {
	return filepath.Join(filepath.Dir(sessions), a.Name, "shims.sh")
}

// Prefix is what makes a command run with the shims.
func (a *Agent) Prefix(sessions string) string {
	return shell.Quote([]string{".", a.loader(sessions)}) + "; "
}

// Run runs the agent's program and returns what it printed.
func (a *Agent) Run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, a.Name, args...)
	command.Dir, command.WaitDelay = string(filepath.Separator), time.Second // away from any project's settings
	if home, err := filepath.Abs(a.home()); err == nil && os.Getenv(a.homeVariable) != "" {
		command.Env = append(os.Environ(), a.homeVariable+"="+home)
	}
	output, err := command.CombinedOutput()
	printed := domain.Visible(strings.TrimSpace(string(output[max(0, len(output)-1000):])))
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not on PATH; install %s first", a.Name, a.Title)
	} else if err != nil {
		return "", fmt.Errorf("`%s %s` failed (%w); Docket needs %s %s or later. It printed:\n%s", a.Name, shell.Quote(args), err, a.Title, a.Oldest, printed)
	}
	return printed, nil
}
