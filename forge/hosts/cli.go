package hosts

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"docket/domain/change"
	"docket/forge/cliconfig"
	"docket/forge/internal/wire"
)

const programTimeout = 20 * time.Second

// cliHost is a host's entry in the settings of gh or glab.
type cliHost struct {
	Protocol  string `yaml:"api_protocol"`
	APIHost   string `yaml:"api_host"`
	Subfolder string `yaml:"subfolder"`
	User      string `yaml:"user"`
	OAuth     string `yaml:"is_oauth2"`
}

type glabConfig struct {
	Host  string             `yaml:"host"`
	Hosts map[string]cliHost `yaml:"hosts"`
}

// readYAML takes another program's missing or broken settings for no login.
func readYAML[T any](path string) (value T) {
	if data, err := os.ReadFile(path); err == nil {
		_ = yaml.Unmarshal(data, &value)
	}
	return value
}

func (e environment) glabConfig() glabConfig {
	return readYAML[glabConfig](cliconfig.Env(e.get).GlabConfig())
}

func (e environment) glabDefaultHost() string {
	if root := parseRoot(e.glabConfig().Host); root != nil {
		return root.Host
	}
	return ""
}

func (e environment) cliHosts(kind change.Kind) map[string]cliHost {
	switch kind {
	case change.GitHub:
		return readYAML[map[string]cliHost](cliconfig.Env(e.get).Gh("hosts.yml"))
	case change.GitLab:
		return e.glabConfig().Hosts
	default:
		return nil
	}
}

// cliSites returns the hosts that gh or glab has been set up for.
func (e environment) cliSites(kind change.Kind) (sites []site) {
	hosts := e.cliHosts(kind)
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		h := hosts[name]
		if root := parseRoot(cmp.Or(h.Protocol, "https") + "://" + cmp.Or(h.APIHost, name) + "/" + strings.Trim(h.Subfolder, "/")); root != nil {
			sites = append(sites, site{kind: kind, root: root, alias: name, trusted: true})
		}
	}
	return sites
}

// cliLogin asks gh or glab for the token that it has stored for the site.
func (e environment) cliLogin(ctx context.Context, s site) wire.Login {
	stored, ok := find(e.cliSites(s.kind), func(stored site) bool { return stored.host() == s.host() || stored.alias == s.host() })
	switch {
	case !ok:
		return e.keyringLogin(ctx, s)
	case s.kind == change.GitHub:
		return wire.Bearer(e.run(ctx, "", "gh", "auth", "token", "--hostname", stored.alias), "gh")
	case e.cliHosts(s.kind)[stored.alias].OAuth == "true":
		// Only the credential helper renews an OAuth token that has expired.
		reply := e.run(ctx, "protocol=https\nhost="+stored.alias+"\n\n", "glab", "auth", "git-credential", "get")
		return wire.Bearer(field(reply, "password="), "glab")
	}
	return e.glabLogin(ctx, stored.alias)
}

func (e environment) glabLogin(ctx context.Context, host string) wire.Login {
	return wire.Bearer(e.run(ctx, "", "glab", "config", "get", "token", "--host", host), "glab")
}

// keyringLogin finds a token that glab put in the keyring without an entry for
// the host. A token that glab would give for any host is bound to none.
func (e environment) keyringLogin(ctx context.Context, s site) wire.Login {
	if _, err := os.Stat(cliconfig.Env(e.get).GlabConfig()); err != nil || s.kind != change.GitLab || !s.trusted && s.root.Scheme != "https" {
		return wire.Login{}
	}
	login := e.glabLogin(ctx, s.host())
	if login == (wire.Login{}) || login == e.glabLogin(ctx, "no-login.invalid") {
		return wire.Login{}
	}
	return login
}

// field returns the rest of the first line that has the prefix.
func field(text, prefix string) string {
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// run returns a program's output, or "" if it is missing or fails. The program
// runs outside any repository, and without the token variables, which gh and
// glab would hand out for any host at all.
func (e environment) run(ctx context.Context, input, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	hidden := slices.Concat(tokenVariables(change.GitHub), tokenVariables(change.GitLab), []string{"OAUTH_TOKEN", "CI_JOB_TOKEN", "GIT_DIR"})
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(hidden, name)
	})
	cmd.Env = append(cmd.Env, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false")
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = "/", strings.NewReader(input), time.Second
	output, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(output)
}
