package hosts

import (
	"context"
	"strings"

	"docket/domain/change"
)

// Name returns what every spelling of a remote's URL has in common, such as
// "github.com/acme/app", or "" for a local path. It calls no forge. The port is
// left out, because SSH and the web differ in it.
func (r *Registry) Name(ctx context.Context, remoteURL string) string {
	remote := parseRemote(strings.TrimSpace(remoteURL))
	if remote == nil {
		return ""
	}
	if s, ok := r.siteBehind(ctx, remote); ok {
		remote.Host, remote.Path = s.root.Host, s.project(remote)
	}
	return strings.ToLower(remote.Hostname() + "/" + remote.Path)
}

// NoteAccount remembers whose a forge has said that the token is.
func (r *Registry) NoteAccount(repo change.Repo, self change.User) {
	if root := parseRoot(repo.Root()); root != nil && self.Login != "" {
		r.accounts.Store(root.Hostname(), self.Login)
	}
}

// Account returns the user's login on the host of a Name, as the forge has told
// it or else as gh or glab has it. It is "" if neither has, and calls no forge.
func (r *Registry) Account(name string) string {
	host, _, _ := strings.Cut(name, "/")
	if login, known := r.accounts.Load(host); known {
		return login.(string)
	}
	for _, kind := range []change.Kind{change.GitHub, change.GitLab} {
		if login := r.env.cliHosts(kind)[host].User; login != "" {
			return login
		}
	}
	return ""
}
