package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// config holds every value of each of git's settings. A key's section and name
// are in lower case.
type config map[string][]string

func (r *Repo) config(ctx context.Context) (config, error) {
	out, err := r.Output(ctx, raw.Command{Args: []string{"config", "-z", "--list"}})
	c := config{}
	for _, record := range split(out, nul) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		c[key] = append(c[key], value)
	}
	return c, err
}

func (c config) get(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c config) enabled(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c.get(key)))
}

// hasHook reports whether a hook is declared in the settings, as newer
// versions of git allow.
func (c config) hasHook(name string) bool {
	for key, events := range c {
		if strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".event") && slices.Contains(events, name) {
			return true
		}
	}
	return false
}

func (r *Repo) hookFolder(ctx context.Context) (string, error) {
	return r.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// installed returns those of the named hooks that git would run.
func (r *Repo) installed(ctx context.Context, c config, names ...string) (hooks []string, err error) {
	folder := filepath.Join(r.CommonDir, "hooks")
	if _, moved := c["core.hookspath"]; moved {
		folder, err = r.hookFolder(ctx)
	}
	for _, name := range names {
		if executable(filepath.Join(folder, name)) || c.hasHook(name) {
			hooks = append(hooks, name)
		}
	}
	return hooks, err
}

func executable(file string) bool { return unix.Access(file, unix.X_OK) == nil }

// commitSetup is how the repository wants its commits made.
type commitSetup struct {
	sign, forceUTF8 bool
	hooks           []string
	config          config
}

// checkSetup refuses unless the setup is as it was for a proposal.
func (r *Repo) checkSetup(ctx context.Context, sign bool, hooks []string, moreHooks ...string) error {
	if s, err := r.commitSetup(ctx, moreHooks...); err != nil || s.sign == sign && slices.Equal(s.hooks, hooks) {
		return err
	}
	return domain.Refuse("setup-changed", "The repository's hooks or signing setting changed after the proposal. Propose again.")
}

func (r *Repo) commitSetup(ctx context.Context, moreHooks ...string) (commitSetup, error) {
	c, err := r.config(ctx)
	if err != nil {
		return commitSetup{}, err
	}
	hooks, err := r.installed(ctx, c, append([]string{step.PreCommit, step.PrepareCommitMsg, step.CommitMsg, step.PostCommit}, moreHooks...)...)
	return commitSetup{sign: c.enabled("commit.gpgsign"), forceUTF8: !slices.Contains([]string{"", "utf-8", "utf8"}, strings.ToLower(c.get("i18n.commitencoding"))), hooks: hooks, config: c}, err
}
