package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Identity is whose a clone is, and what it is a clone of.
type Identity struct {
	// Name and Email are those that git's settings give to an author.
	Name, Email string
	// URLs are those of all remotes, origin's first. Each comes as it is used
	// and as it was written, because insteadOf may lead to a mirror.
	URLs []string
}

// Identity reads it from git's settings. Outside a repository there are no URLs.
func (r *Repo) Identity(ctx context.Context) (Identity, error) {
	c, err := r.config(ctx)
	id := Identity{Name: cmp.Or(c.get("author.name"), c.get("user.name")), Email: cmp.Or(c.get("author.email"), c.get("user.email"))}
	remotes, _ := r.Remotes(ctx) // It fails outside a repository.
	for _, remote := range remotes {
		urls := append([]string{remote.URL, publicURL(c.get("remote." + remote.Name + ".url"))}, remote.PushURLs...)
		if remote.Name == "origin" {
			id.URLs = append(urls, id.URLs...)
		} else {
			id.URLs = append(id.URLs, urls...)
		}
	}
	id.URLs = slices.DeleteFunc(id.URLs, func(url string) bool { return url == "" })
	return id, err
}

// Root returns the first commit of the history that is checked out, or "" if there is none.
func (r *Repo) Root(ctx context.Context) string {
	out, _ := r.git(ctx, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
	return strings.TrimSpace(out)
}
