package engine

// HookEnv returns, as NAME=value, the variables for a git command of Docket's own
// that runs a repository's hooks.
type HookEnv func(top string, args []string) []string

// WatchHooks is how a guard gets to see what those hooks do.
func (e *Engine) WatchHooks(env HookEnv) { e.hookEnv.Store(&env) }

// HookEnv is the one that WatchHooks was given. Until then it returns nothing.
func (e *Engine) HookEnv(top string, args []string) []string {
	if env := e.hookEnv.Load(); env != nil {
		return (*env)(top, args)
	}
	return nil
}
