package hosts

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"docket/domain"
	"docket/domain/change"
)

// Discover returns the repository that a remote's URL names. The caller has
// already applied git's insteadOf rules.
func (r *Registry) Discover(ctx context.Context, remoteURL string) (change.Repo, error) {
	remote := parseRemote(strings.TrimSpace(remoteURL))
	if remote == nil {
		return change.Repo{}, domain.Refuse("no-forge", "The remote is not on a forge: its URL is a local path or cannot be read. Point it at the repository's https or ssh address.")
	}
	s, ok := r.siteBehind(ctx, remote)
	if !ok {
		s, ok = r.probe(ctx, remote)
	}
	if !ok {
		return change.Repo{}, cmp.Or(ctx.Err(), domain.Refuse("unknown-forge",
			"Docket cannot tell which kind of forge %[1]q is, or cannot reach it. Add [hosts.%[1]q] to config.toml with its kind: github, gitlab, gitea or gerrit.", remote.Host))
	}
	repo := change.Repo{Kind: s.kind, Project: s.project(remote)}.At(s.root)
	if !change.ValidProject(repo.Kind, repo.Project) {
		return change.Repo{}, domain.Refuse("bad-project",
			"%q is not the path of a %s repository. Check the remote's URL, or give the host a url in config.toml.", repo.Project, s.kind.Name())
	}
	return repo, nil
}

// parseRemote returns the scheme, host and bare path of a remote, or nil if it has no host.
func parseRemote(text string) *url.URL {
	if !strings.Contains(text, "://") {
		// As for git, [user@]host:path needs its colon before any slash.
		bracket := strings.Index(text, "]") + 1
		colon := strings.Index(text[bracket:], ":")
		if colon < 0 || strings.Contains(text[:bracket+colon], "/") {
			return nil
		}
		text = "ssh://" + text[:bracket+colon] + "/" + text[bracket+colon+1:]
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme == "file" || strings.HasPrefix(u.Host, "-") {
		return nil
	}
	if strings.Contains(u.Scheme, "ssh") {
		u.Scheme = "ssh"
	}
	return &url.URL{Scheme: u.Scheme, Host: change.Host(u), Path: strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")}
}

func onWeb(remote *url.URL) bool { return remote.Scheme == "https" || remote.Scheme == "http" }

// siteBehind replaces an SSH alias in remote with the host that it stands for.
func (r *Registry) siteBehind(ctx context.Context, remote *url.URL) (site, bool) {
	if s, ok := r.siteOfRemote(remote); ok || remote.Scheme != "ssh" {
		return s, ok
	}
	remote.Host = cmp.Or(r.env.sshHostname(ctx, remote.Hostname()), remote.Host)
	return r.siteOfRemote(remote)
}

func (r *Registry) siteOfRemote(remote *url.URL) (site, bool) {
	twins := map[string]string{"www.github.com": "github.com", "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
	name := remote.Hostname()
	if s, ok := r.known(cmp.Or(twins[name], remote.Host)); ok || onWeb(remote) {
		return s, ok
	}
	// The port for SSH says nothing about the port for the web.
	if s, ok := r.known(name); ok {
		return s, true
	}
	return find(r.sites(), func(s site) bool { return s.root.Hostname() == name })
}

// project returns the remote's path below the site's root. Paths over SSH never hold that root.
func (s site) project(remote *url.URL) string {
	if !onWeb(remote) {
		return remote.Path
	}
	if s.kind == change.Gerrit {
		return strings.TrimPrefix(s.withoutRoot(remote.Path), "a/")
	}
	return s.withoutRoot(remote.Path)
}

// sshHostname returns the host behind an alias in the user's SSH settings. It does not connect.
func (e environment) sshHostname(ctx context.Context, alias string) string {
	return field(e.run(ctx, "", "ssh", "-G", "--", alias), "hostname ")
}
