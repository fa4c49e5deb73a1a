package hosts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jdx/go-netrc"

	"docket/domain/change"
	"docket/forge/github"
	"docket/forge/internal/wire"
)

// Login says how Docket would log in to a host.
type Login struct {
	Host string      `json:"host"`
	Kind change.Kind `json:"kind"`
	// Source is where the token is, such as "$GH_TOKEN", or empty if there is none.
	Source string `json:"source,omitempty"`
	// Hint says how to log in, if there is no token.
	Hint string `json:"hint,omitempty"`
}

// Logins lists the hosts that the user has set up or has a token for. It calls no forge.
func (r *Registry) Logins(ctx context.Context) []Login {
	var logins []Login
	own := r.sites()
	for i, listed := range append(own, site{root: parseRoot("github.com")}, site{root: parseRoot("gitlab.com")}) {
		s, _ := r.known(listed.host())
		if slices.ContainsFunc(logins, func(l Login) bool { return l.Host == s.host() }) {
			continue
		}
		if source := r.login(ctx, s).Source; source != "" {
			logins = append(logins, Login{Host: s.host(), Kind: s.kind, Source: source})
		} else if i < len(own) {
			logins = append(logins, Login{Host: s.host(), Kind: s.kind, Hint: s.loginHint()})
		}
	}
	return logins
}

// Secrets returns the tokens that config.toml names and those found so far,
// for removal from whatever is stored.
func (r *Registry) Secrets() []string {
	r.mu.Lock()
	secrets := maps.Clone(r.secrets)
	r.mu.Unlock()
	for _, s := range r.configured {
		secrets[r.env.login(s.kind, s.tokenEnv).Secret] = true
	}
	delete(secrets, "")
	return slices.Sorted(maps.Keys(secrets))
}

func (r *Registry) login(ctx context.Context, s site) wire.Login {
	login := r.findLogin(ctx, s)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secrets[login.Secret] = true
	return login
}

func (r *Registry) findLogin(ctx context.Context, s site) wire.Login {
	switch {
	case s.tokenEnv != "":
		// No fallback: another source could be another account.
		return r.env.login(s.kind, s.tokenEnv)
	case s.kind == change.Gerrit:
		return r.env.netrcLogin(s)
	case !s.trusted:
		return r.env.keyringLogin(ctx, s)
	}
	for _, variable := range tokenVariables(s.kind) {
		if login := r.env.login(s.kind, variable); login.Secret != "" && r.hostOf(variable) == s.host() {
			return login
		}
	}
	return r.env.cliLogin(ctx, s)
}

func (e environment) login(kind change.Kind, variable string) wire.Login {
	if kind == change.Gerrit {
		user, password, _ := strings.Cut(e.get(variable), ":")
		return wire.Basic(user, password, "$"+variable)
	}
	return wire.Bearer(e.get(variable), "$"+variable)
}

// tokenVariables lists the conventional variables in order of precedence.
func tokenVariables(kind change.Kind) []string {
	return map[change.Kind][]string{
		change.GitHub: {"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"},
		change.GitLab: {"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"},
		change.Gitea:  {"GITEA_TOKEN"},
	}[kind]
}

// hostOf returns the one host that a conventional variable belongs to, or "".
func (r *Registry) hostOf(variable string) string {
	if s, ok := find(r.configured, func(s site) bool { return s.tokenEnv == variable }); ok {
		return s.host()
	}
	named := func(kind change.Kind) string {
		if s, ok := find(r.env.namedSites(), func(s site) bool { return s.kind == kind }); ok {
			return s.host()
		}
		return ""
	}
	gh := named(change.GitHub)
	switch variable {
	case "GH_TOKEN", "GITHUB_TOKEN":
		if workflow := parseRoot(r.env.get("GITHUB_SERVER_URL")); workflow != nil {
			return workflow.Host
		} else if github.Hosted(gh) {
			return gh
		}
		return "github.com"
	case "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN":
		if gh != "" && !github.Hosted(gh) {
			return gh
		}
		return r.onlyPrivate(change.GitHub)
	case "GITEA_TOKEN":
		return cmp.Or(named(change.Gitea), r.onlyPrivate(change.Gitea))
	}
	return cmp.Or(named(change.GitLab), r.env.glabDefaultHost(), "gitlab.com")
}

// onlyPrivate returns the host if config.toml has just one of this kind that
// GitHub does not run.
func (r *Registry) onlyPrivate(kind change.Kind) (host string) {
	for _, s := range r.configured {
		if s.kind == kind && !github.Hosted(s.host()) && s.host() != host {
			if host != "" {
				return ""
			}
			host = s.host()
		}
	}
	return host
}

// namedSites returns the hosts that the forges' own tools are pointed at.
func (e environment) namedSites() (sites []site) {
	add := func(kind change.Kind, address string) {
		if root := parseRoot(address); root != nil {
			sites = append(sites, site{kind: kind, root: root, trusted: true})
		}
	}
	add(change.GitHub, e.get("GH_HOST"))
	add(change.GitLab, cmp.Or(e.get("GITLAB_HOST"), e.get("GITLAB_URI"), e.get("GL_HOST")))
	add(change.Gitea, e.get("GITEA_INSTANCE_URL"))
	return sites
}

// netrcLogin uses only an entry for this very machine, never the default one.
// An entry names no scheme or port, so those must be the usual ones or the user's.
func (e environment) netrcLogin(s site) wire.Login {
	if !s.trusted && (s.root.Scheme != "https" || s.root.Port() != "") {
		return wire.Login{}
	}
	data, _ := os.ReadFile(cmp.Or(e.get("NETRC"), e.home(".netrc"))) // No file, no entries.
	file, err := netrc.ParseString(strings.TrimPrefix(string(data), "\ufeff"))
	if err != nil {
		return wire.Login{}
	}
	for _, machine := range file.Machines() {
		if !machine.IsDefault && strings.EqualFold(machine.Name, s.root.Hostname()) {
			return wire.Basic(machine.Get("login"), machine.Get("password"), ".netrc")
		}
	}
	return wire.Login{}
}

// home returns a path in the home folder, or "" if there is no such folder.
func (e environment) home(path string) string { return within(e.get("HOME"), path) }

// within never returns a relative path, which a repository could supply.
func within(folder, path string) string {
	if !filepath.IsAbs(folder) {
		return ""
	}
	return filepath.Join(folder, path)
}

func (s site) loginHint() string {
	entry := fmt.Sprintf("[hosts.%q] with kind = %q and token_env to config.toml", cmp.Or(s.alias, s.host()), s.kind)
	switch {
	case s.tokenEnv != "" && s.kind == change.Gerrit:
		return "Set $" + s.tokenEnv + " to USER:HTTP_PASSWORD and start again"
	case s.tokenEnv != "":
		return "Set $" + s.tokenEnv + " to a valid token and start again"
	case s.kind == change.GitHub:
		return "Run `gh auth login --hostname " + s.host() + "`, or add " + entry
	case s.kind == change.GitLab:
		return "Run `glab auth login --hostname " + s.host() + "`, or add " + entry
	case s.kind == change.Gerrit:
		return "Put your HTTP password in ~/.netrc under `machine " + s.root.Hostname() + "`, or add " + entry
	}
	return "Add " + entry
}
