package hosts

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

const probeTimeout = 5 * time.Second

// probe asks an unknown host what it is, without credentials: first at its
// top, then below the first folder of a web remote, which may be a relative root.
func (r *Registry) probe(ctx context.Context, remote *url.URL) (site, bool) {
	roots := []*url.URL{{Scheme: "https", Host: strings.TrimSuffix(remote.Host, ":"+remote.Port())}}
	if onWeb(remote) {
		folder, _, _ := strings.Cut(remote.Path, "/")
		roots = []*url.URL{{Scheme: remote.Scheme, Host: remote.Host}, {Scheme: remote.Scheme, Host: remote.Host, Path: "/" + folder}}
	}
	for _, root := range roots {
		if kind, ok := r.probed.Load(*root); ok {
			return site{kind: kind.(change.Kind), root: root}, true
		}
	}
	for _, root := range roots {
		if kind := identify(ctx, root); kind != "" {
			r.probed.Store(*root, kind)
			return site{kind: kind, root: root}, true
		}
	}
	return site{}, false
}

// identify knows each forge by how it answers a stranger, or turns one away.
func identify(ctx context.Context, root *url.URL) change.Kind {
	conn := &wire.Conn{Host: root.Host, API: root.JoinPath("/"), Timeout: probeTimeout}
	for _, sign := range []struct {
		kind                  change.Kind
		path, answer, refusal string
	}{
		{change.Gitea, "api/v1/version", `{"version":`, "only signed in user"},
		{change.GitHub, "api/v3/meta", `"verifiable_password_authentication"`, "must authenticate to access this api"},
		{change.Gerrit, "config/server/version", ")]}'", "authentication required"},
		{change.GitLab, "api/v4/version", `"revision":`, "401 unauthorized"},
	} {
		body, err := conn.Get(ctx, sign.path)
		if strings.Contains(string(body), sign.answer) || wire.Says(err, sign.refusal) {
			return sign.kind
		}
		if errors.Is(err, forge.ErrTransient) && wire.Status(err) == 0 {
			break // Nobody is there.
		}
	}
	return ""
}
