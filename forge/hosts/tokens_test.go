package hosts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/hosts"
	"docket/forge/local/gittest"
)

func logins(t *testing.T, r *hosts.Registry) string {
	var found []string
	for _, login := range r.Logins(t.Context()) {
		if login.Source != "" {
			found = append(found, login.Host+"="+login.Source)
		} else if login.Hint == "" {
			t.Errorf("%s has neither a login nor a hint", login.Host)
		}
	}
	return strings.Join(found, " ")
}

func TestEachVariableBelongsToOneHost(t *testing.T) {
	github, gitlab, gitea := hosts.Host{Kind: change.GitHub}, hosts.Host{Kind: change.GitLab}, hosts.Host{Kind: change.Gitea}
	for _, c := range []struct {
		config    config
		env, want string
	}{
		{nil, "OAUTH_TOKEN=x GH_ENTERPRISE_TOKEN=x GITEA_TOKEN=x", ""},
		{config{"t.ghe.com": github, "a.test": github, "b.test": gitlab}, "GITHUB_TOKEN=x GH_TOKEN=x GITLAB_TOKEN=x", "github.com=$GH_TOKEN gitlab.com=$GITLAB_TOKEN"},
		{nil, "GH_HOST=t.ghe.com GH_TOKEN=x", "t.ghe.com=$GH_TOKEN"},
		{nil, "GH_HOST=a.test GH_TOKEN=x GH_ENTERPRISE_TOKEN=x", "a.test=$GH_ENTERPRISE_TOKEN github.com=$GH_TOKEN"},
		{config{"a.test": github}, "GITHUB_SERVER_URL=https://a.test GITHUB_TOKEN=x", "a.test=$GITHUB_TOKEN"},
		{config{"a.test": github, "b.test": gitea}, "GH_ENTERPRISE_TOKEN=x GITEA_TOKEN=x", "a.test=$GH_ENTERPRISE_TOKEN b.test=$GITEA_TOKEN"},
		{config{"a.test": github, "b.test": github}, "GH_ENTERPRISE_TOKEN=x", ""},
		{nil, "GITLAB_HOST=https://a.test GITLAB_ACCESS_TOKEN=x", "a.test=$GITLAB_ACCESS_TOKEN"},
		{config{"a.test": {Kind: change.GitLab, TokenEnv: "GITLAB_TOKEN"}}, "GITLAB_TOKEN=x", "a.test=$GITLAB_TOKEN"},
		{config{"github.com": {TokenEnv: "UNSET"}}, "GH_TOKEN=x", ""},
		{config{"a.test": gitea, "ssh.a.test": {Kind: change.Gitea, URL: "a.test", TokenEnv: "MINE"}}, "MINE=x", "a.test=$MINE"},
	} {
		if got := logins(t, registry(t, c.config, strings.Fields(c.env)...)); got != c.want {
			t.Errorf("%v with %s: got %q, want %q", c.config, c.env, got, c.want)
		}
	}
}

// sees reports whether the registry's login can see a new change in f.
func sees(t *testing.T, r *hosts.Registry, f *forgetest.Repo) bool {
	t.Helper()
	number := f.OpenMany(1)[0].Number
	poller, err := r.Poller(t.Context(), f.Repo)
	if err != nil {
		t.Fatal(err)
	}
	found, err := poller.Poll(t.Context(), []int{number})
	return err == nil && len(found) == 1
}

// Left in their environment, these would be what gh and glab give for any host.
var otherHostsTokens = []string{"GITLAB_TOKEN=wrong", "OAUTH_TOKEN=wrong", "GH_TOKEN=wrong", "GH_ENTERPRISE_TOKEN=wrong", "GH_HOST=elsewhere.invalid"}

func TestLoginOfGh(t *testing.T) {
	gittest.Need(t, "gh")
	f, home := forgetest.New(t, change.GitHub), t.TempDir()
	r := registry(t, config{f.Host: {Kind: change.GitHub, URL: f.Root()}}, append(otherHostsTokens, "HOME="+home)...)
	if sees(t, r, f) {
		t.Error("saw a private repository before logging in")
	}
	write(t, home, ".config/gh/config.yml", "version: 1\n", 0o600)
	write(t, home, ".config/gh/hosts.yml", fmt.Sprintf("%q:\n  user: author\n  oauth_token: %s\n", f.Host, f.Token()), 0o600)
	if !sees(t, r, f) || !strings.Contains(logins(t, r), f.Host+"=gh") || !slices.Contains(r.Secrets(), f.Token()) {
		t.Errorf("the login was not used: %s", logins(t, r))
	}
}

func TestLoginOfGlab(t *testing.T) {
	gittest.Need(t, "glab")
	for name, extra := range map[string]string{
		"access token": "",
		"OAuth":        "    is_oauth2: \"true\"\n    oauth2_refresh_token: unused\n    oauth2_expiry_date: 01 Jan 60 00:00 UTC\n    client_id: docket\n",
	} {
		t.Run(name, func(t *testing.T) {
			f, home := forgetest.New(t, change.GitLab), t.TempDir()
			const layout = "check_update: false\ntelemetry: false\nhosts:\n  %q:\n    user: author\n    token: %s\n    api_protocol: http\n    subfolder: gitlab\n%s"
			write(t, home, ".config/glab-cli/config.yml", fmt.Sprintf(layout, f.Host, f.Token(), extra), 0o600)
			r := registry(t, nil, append(otherHostsTokens, "HOME="+home)...)
			if repo, err := r.Discover(t.Context(), f.Remote); repo != f.Repo || len(f.Calls()) > 0 {
				t.Errorf("got %+v, %v after the calls %q", repo, err, f.Calls())
			}
			if !sees(t, r, f) {
				t.Errorf("the login was not used: %s", logins(t, r))
			}
		})
	}
}

func TestNetrcForGerrit(t *testing.T) {
	f := forgetest.New(t, change.Gerrit)
	known, entry := config{f.Host: {Kind: change.Gerrit, URL: f.Root()}}, " login author password "+f.Token()
	for name, c := range map[string]struct {
		config config
		netrc  string
		want   bool
	}{
		"its machine":           {known, "machine other.test login a password b\nmachine 127.0.0.1" + entry + "\n", true},
		"saved on Windows":      {known, "\ufeffmachine 127.0.0.1\r\n  login author\r\n  password " + f.Token() + "\r\n", true},
		"no last line end":      {known, "# Gerrit\nmachine 127.0.0.1" + entry, true},
		"the default entry":     {known, "default" + entry + "\n", false},
		"cut short":             {known, "machine 127.0.0.1 login", false},
		"plain HTTP, by a link": {nil, "machine 127.0.0.1" + entry + "\n", false},
	} {
		home := t.TempDir()
		write(t, home, ".netrc", c.netrc, 0o600)
		if got := sees(t, registry(t, c.config, "HOME="+home), f); got != c.want {
			t.Errorf("%s: logged in is %t", name, got)
		}
	}
}
