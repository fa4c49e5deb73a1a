package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/pelletier/go-toml/v2"

	"docket/domain"
)

// codexConfig is what Docket reads of Codex's config.toml.
type codexConfig struct {
	Plugins map[string]struct{ Enabled bool }
	// Approval is a word, or a table of the kinds of question.
	Approval any `toml:"approval_policy"`
}

func codexFile() string { return filepath.Join(Codex.home(), "config.toml") }

func readCodex() (config codexConfig, _ error) {
	text, err := os.ReadFile(codexFile())
	if err == nil {
		err = toml.Unmarshal(text, &config)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config, fmt.Errorf("%s: %w", codexFile(), err)
	}
	return config, nil
}

// declines reports whether Codex answers every dialog with no.
func (c codexConfig) declines() bool {
	table, _ := c.Approval.(map[string]any)
	kinds, granular := table["granular"].(map[string]any)
	return c.Approval == "never" || granular && kinds["mcp_elicitations"] != true
}

func codexProblems(ctx context.Context, dir string) (problems []string) {
	if config, _ := readCodex(); config.declines() { // Registered reports a broken file.
		problems = append(problems, "approval_policy in "+codexFile()+` declines every dialog for you; set it to "on-request", or turn mcp_elicitations on`)
	}
	hooks, err := codexHooks(ctx, dir)
	if err != nil {
		return append(problems, "cannot ask Codex about its hooks: "+err.Error())
	}
	own, idle := 0, 0
	for _, hook := range hooks {
		if hook.PluginID == id {
			own++
			if !hook.Enabled || hook.TrustStatus != "trusted" && hook.TrustStatus != "managed" {
				idle++
			}
		}
	}
	if own == 0 {
		problems = append(problems, "Codex loads none of Docket's hooks, so nothing is guarded; turn its hooks and plugins features on")
	} else if idle > 0 {
		problems = append(problems, "Codex skips "+domain.Count(idle, "hook")+" of Docket's as untrusted or disabled, so nothing is guarded; start Codex and trust them, or use /hooks")
	}
	return problems
}

type codexHook struct {
	PluginID, TrustStatus string
	Enabled               bool
}

// codexHooks asks Codex itself, since only it knows whether a hook is still the one that was trusted.
func codexHooks(ctx context.Context, dir string) ([]codexHook, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	server := exec.CommandContext(ctx, Codex.Name, "app-server")
	in, _ := server.StdinPipe() // Start reports what would fail here.
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return nil, err
	}
	defer func() { _, _ = in.Close(), server.Wait() }()
	requests := json.NewEncoder(in)
	err := errors.Join(
		requests.Encode(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": Name, "version": "1"}}}),
		requests.Encode(object{"method": "initialized"}),
		requests.Encode(object{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{dir}}}))
	for replies := json.NewDecoder(out); err == nil; {
		var reply struct {
			ID     any
			Error  struct{ Message string }
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		err = replies.Decode(&reply)
		if reply.ID == 2.0 && len(reply.Result.Data) > 0 {
			return reply.Result.Data[0].Hooks, nil
		} else if reply.ID == 2.0 {
			err = errors.New(reply.Error.Message)
		}
	}
	return nil, err
}
