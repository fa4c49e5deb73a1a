package hosts_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/hosts"
	"docket/forge/local/gittest"
)

type config = map[string]hosts.Host

func registry(t *testing.T, c config, env ...string) *hosts.Registry {
	t.Helper()
	r, err := hosts.New(c, append(env, "PATH="+os.Getenv("PATH")))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func write(t *testing.T, dir, name, content string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRemotesInEverySpelling(t *testing.T) {
	r := registry(t, config{
		"Git.Example.com ":        {Kind: "GitLab", URL: "https://git.example.com/lab/"},
		"ssh.example.com:2222":    {Kind: "forgejo", URL: "http://web.example.com:3000"},
		"https://cr.example.com/": {Kind: change.Gerrit},
	})
	for want, remotes := range map[string]string{
		"https://github.com/o/r/pull/1": `https://github.com/o/r https://user:secret@GitHub.com:443/o/r.git/ http://www.github.com/o/r git@github.com:o/r.git
			github.com:/o/r ssh://git@github.com:22/o/r git+ssh://git@ssh.github.com:443/o/r.git git://github.com/o/r.git`,
		"https://tenant.ghe.com/o/r/pull/1":                    "tenant@tenant.ghe.com:o/r.git",
		"https://gitlab.com/g/sub/my.p/-/merge_requests/1":     "git@gitlab.com:g/sub/my.p.git ssh://git@altssh.gitlab.com:443/g/sub/my.p",
		"https://git.example.com/lab/lab/p/-/merge_requests/1": "https://git.example.com/lab/lab/p.git ssh://git@git.example.com:2200/lab/p.git",
		"http://web.example.com:3000/o/r/pulls/1":              "ssh://git@ssh.example.com:2222/o/r.git http://web.example.com:3000/o/r git@web.example.com:o/r",
		"https://cr.example.com/c/tools/+/1":                   "https://cr.example.com/a/tools ssh://me@cr.example.com:29418/tools",
	} {
		for remote := range strings.FieldsSeq(remotes) {
			repo, err := r.Discover(t.Context(), remote)
			if err != nil || repo.Ref(1).URL() != want {
				t.Errorf("Discover(%s) = %+v, %v; want %s", remote, repo, err, want)
			}
			link, _ := change.ParseLink(want)
			if got := r.Resolve(r.Resolve(link)); got != repo.Ref(1) {
				t.Errorf("%s resolves to %+v, but %s to %+v", want, got, remote, repo)
			}
		}
	}
}

func TestRemotesThatNameNoRepository(t *testing.T) {
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	for remote, want := range map[string]string{
		"/srv/git/r.git": "no-forge", "../a:b": "no-forge", "file:///srv/r": "no-forge", "": "no-forge", "-oProxyCommand=x:o/r": "no-forge",
		"https://github.com/o": "bad-project", "git@github.com:o/../r": "bad-project", stranger.URL + "/o/r": "unknown-forge",
	} {
		if _, err := registry(t, nil).Discover(t.Context(), remote); domain.RefusalCode(err) != want {
			t.Errorf("Discover(%q) = %v, want the code %s", remote, err, want)
		}
	}
}

func TestSSHHostAlias(t *testing.T) {
	// ssh finds its settings through the password file, whatever HOME says.
	dir := t.TempDir()
	settings := write(t, dir, "config", "Host work\n  HostName github.com\n", 0o600)
	write(t, dir, "ssh", "#!/bin/sh\nexec '"+gittest.Need(t, "ssh")+"' -F '"+settings+"' \"$@\"\n", 0o700)
	t.Setenv("PATH", dir)
	if repo, err := registry(t, nil).Discover(t.Context(), "work:o/r.git"); repo.String() != "github.com/o/r" {
		t.Errorf("got %+v, %v", repo, err)
	}
}

func TestProbeKnowsEachForge(t *testing.T) {
	forgetest.EachWatched(t, func(t *testing.T, f *forgetest.Repo) {
		r := registry(t, nil)
		if repo, err := r.Discover(t.Context(), f.Remote); repo != f.Repo {
			t.Errorf("got %+v, %v; want %+v", repo, err, f.Repo)
		}
		calls := len(f.Calls())
		if _, err := r.Discover(t.Context(), f.Remote); err != nil || len(f.Calls()) != calls {
			t.Errorf("the second time gave %v after the calls %q", err, f.Calls())
		}
	})
}

func TestAPIAddresses(t *testing.T) {
	for host, want := range map[string]string{
		"github.com": "https://api.github.com/", "tenant.ghe.com": "https://api.tenant.ghe.com/", "code.example.com": "https://code.example.com/api/v3/",
	} {
		r := registry(t, config{host: {Kind: change.GitHub, TokenEnv: "TOKEN"}}, "TOKEN=secret")
		client, err := r.Forge(t.Context(), change.Repo{Kind: change.GitHub, Host: host, Project: "o/r", Base: "http://" + host})
		if err != nil {
			t.Fatal(err)
		}
		if call := client.Preview(change.Proposal{}).Call; !strings.HasPrefix(call, "POST "+want+"repos/o/r/pulls ") {
			t.Errorf("%s: %s", host, call)
		}
	}
}

func TestClientsThatCannotBe(t *testing.T) {
	for repo, want := range map[change.Repo]string{
		{Kind: change.Gerrit, Host: "cr.example.com", Project: "p"}:   "watch-only",
		{Kind: change.Gitea, Host: "github.com", Project: "o/r"}:      "wrong-forge",
		{Kind: change.GitHub, Host: "github.com", Project: "../user"}: "bad-project",
	} {
		if _, err := registry(t, nil).Forge(t.Context(), repo); domain.RefusalCode(err) != want {
			t.Errorf("%+v: got %v, want the code %s", repo, err, want)
		}
	}
}

func TestBadSettingsAreNamedWithoutSecrets(t *testing.T) {
	const secret = "ghp_0123456789abcdefghijklmnopqrstuvwxyz"
	for want, host := range map[string]hosts.Host{
		"needs a kind":  {Kind: "bitbucket"},
		"needs a url":   {Kind: change.Gitea, URL: "https://me:" + secret + "@git.example.com"},
		"not the token": {Kind: change.Gitea, TokenEnv: secret},
	} {
		_, err := hosts.New(config{"git.example.com": host}, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
