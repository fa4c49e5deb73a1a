package hosts

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/forge/github"
)

// Host is one entry of the hosts table in config.toml.
type Host struct {
	Kind change.Kind `toml:"kind"`
	// URL is the forge's root, where that is not https://HOST.
	URL string `toml:"url"`
	// TokenEnv names the variable that holds the token, or for Gerrit USER:PASSWORD.
	TokenEnv string `toml:"token_env"`
}

// site is one installation of a forge.
type site struct {
	kind change.Kind
	root *url.URL
	// alias is the host as remotes spell it, where that differs from root's.
	alias    string
	tokenEnv string
	// trusted says that root came from the user or is built in.
	trusted bool
}

func (s site) host() string { return s.root.Host }

// withoutRoot removes the site's relative root from the front of a path.
func (s site) withoutRoot(path string) string {
	return strings.TrimPrefix(path, strings.TrimPrefix(s.root.Path+"/", "/"))
}

func (h Host) site(name string) (site, error) {
	refuse := func(problem string) (site, error) {
		return site{}, domain.Refuse("bad-host", "In config.toml, [hosts.%q] %s.", name, problem)
	}
	kind := change.Kind(strings.ToLower(strings.TrimSpace(string(h.Kind))))
	named, root := parseRoot(name), parseRoot(cmp.Or(h.URL, name))
	if named == nil {
		return refuse("must be named after a host, such as git.example.com")
	}
	if kind == "forgejo" {
		kind = change.Gitea
	}
	s := site{kind: cmp.Or(kind, publicKind(named.Host)), root: root, alias: named.Host, tokenEnv: strings.TrimPrefix(strings.TrimSpace(h.TokenEnv), "$"), trusted: true}
	switch {
	case !s.kind.Valid():
		return refuse(`needs a kind of "github", "gitlab", "gitea" or "gerrit"`)
	case root == nil:
		return refuse("needs a url such as https://git.example.com, with no user or password in it")
	case !variableName(s.tokenEnv):
		return refuse("needs the name of an environment variable as token_env, not the token itself")
	}
	return s, nil
}

// variableName also turns down what looks like a token, since names are shown.
func variableName(name string) bool {
	const upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return strings.Trim(name, upper) == "" || len(name) < 30 && strings.Trim(strings.ToUpper(name), upper) == ""
}

// parseRoot reads a host or a web address, and returns nil if it is neither.
func parseRoot(text string) *url.URL {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return nil
	}
	return &url.URL{Scheme: u.Scheme, Host: change.Host(u), Path: strings.TrimRight(u.Path, "/")}
}

// publicKind returns the kind of a well-known host, or "".
func publicKind(host string) change.Kind {
	if github.Hosted(host) {
		return change.GitHub
	}
	return map[string]change.Kind{"gitlab.com": change.GitLab, "codeberg.org": change.Gitea, "gitea.com": change.Gitea}[host]
}

// sites lists the hosts that the user has set up, in order of precedence. The
// logins are read afresh, so that one made a moment ago counts.
func (r *Registry) sites() []site {
	return slices.Concat(r.configured, r.env.namedSites(), r.env.cliSites(change.GitHub), r.env.cliSites(change.GitLab))
}

// known returns the site at a host, if that can be told without a probe.
func (r *Registry) known(host string) (site, bool) {
	matches := func(s site) bool { return s.alias == host || s.host() == host }
	// Several entries may lead to one forge; the one with a token speaks for it.
	if s, ok := find(r.configured, matches); ok {
		withToken, ok := find(r.configured, func(other site) bool { return other.tokenEnv != "" && *other.root == *s.root })
		if ok && s.tokenEnv == "" {
			s.tokenEnv = withToken.tokenEnv
		}
		return s, true
	}
	if kind := publicKind(host); kind != "" {
		return site{kind: kind, root: &url.URL{Scheme: "https", Host: host}, trusted: true}, true
	}
	return find(r.sites(), matches)
}

func find(sites []site, matches func(site) bool) (site, bool) {
	if i := slices.IndexFunc(sites, matches); i >= 0 {
		return sites[i], true
	}
	return site{}, false
}
