package plugin

import "context"

// Registered reports whether the agent's own settings have the plugin turned on.
func (in Installation) Registered() (bool, error) {
	if in.Agent == Codex {
		config, err := readCodex()
		return config.Plugins[id].Enabled, err
	}
	file, err := readClaude(userSettings())
	return file.EnabledPlugins[id] == true, err
}

// InUse reports whether the agent has Docket for a session in dir, if only as a hand-written hook.
func (in Installation) InUse(dir string) bool {
	registered, _ := in.Registered() // Without the files, a broken one is none of Docket's business.
	return in.Exists() || registered || in.Agent == Claude && handWritten(dir)
}

// Problems returns what would keep Docket from working in a session in dir, or would
// answer for the user there. Each says how to fix it.
func (in Installation) Problems(ctx context.Context, dir string) []string {
	if in.Agent == Codex {
		return codexProblems(ctx, dir)
	}
	return claudeProblems(dir, in.Exists())
}
