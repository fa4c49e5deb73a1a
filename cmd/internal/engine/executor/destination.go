package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"docket/domain/change"
	"docket/domain/step"
	"docket/forge"
	"docket/forge/local/git"
)

// Destination is where a branch's work goes.
type Destination struct {
	Branch string
	// Remote is the name of the remote that the branch is pushed to.
	Remote string
	// Repo takes the request. DefaultBranch is its own.
	Repo          change.Repo
	DefaultBranch string
	// Fork is the project that is pushed to, if that is not Repo.
	Fork string
	// Upstream is the remote's name or the URL by which git reaches Repo.
	Upstream string
	// MayReplace lets a rewritten branch replace its old commits there.
	MayReplace bool
}

// Locate finds the forge for a branch and proves the login with a read.
func (a *Actor) Locate(ctx context.Context, branch string) (Destination, error) {
	route, err := a.Repo.Route(ctx, branch)
	if err != nil {
		return Destination{}, err
	}
	source, err := a.discover(ctx, route.Push, route.Push.PushURLs...)
	if err != nil {
		return Destination{}, err
	}
	dest := Destination{Branch: branch, Remote: route.Push.Name, Repo: source, Upstream: route.Push.Name}
	// An upstream on another host can take no request from here.
	if target, err := a.discover(ctx, route.Target); err == nil && target.Host == source.Host && target.Key() != source.Key() {
		dest.Repo, dest.Fork, dest.Upstream = target, source.Project, route.Target.Name
	}
	described, err := a.describe(ctx, dest.Repo)
	if err != nil {
		return Destination{}, err
	}
	// A fork's requests go upstream, unless `gh repo set-default` chose the fork itself.
	if parent := described.Parent; parent != nil && dest.Fork == "" && a.Repo.RemoteSetting(ctx, route.Push.Name, "gh-resolved") != "base" {
		dest.Fork, dest.Upstream = described.Project, a.sibling(ctx, route.Push, source, parent.Project)
		described = *parent
	}
	dest.Repo.Project, dest.DefaultBranch = described.Project, described.DefaultBranch
	return dest, nil
}

// PlanPush works out the push of dest's branch, for merging into target.
func (a *Actor) PlanPush(ctx context.Context, dest Destination, target string) (step.Push, error) {
	return a.Repo.PlanPush(ctx, dest.Remote, dest.Branch, git.Target{Remote: dest.Upstream, Branch: target, MayReplace: dest.MayReplace})
}

// discover tries the preferred URLs, then the remote's own. That comes also
// as it was written, because insteadOf may lead to a mirror with no API.
func (a *Actor) discover(ctx context.Context, remote git.Remote, preferred ...string) (change.Repo, error) {
	forges, err := a.engine.Forges()
	if err != nil {
		return change.Repo{}, err
	}
	var first error
	for _, url := range slices.Concat(preferred, []string{remote.URL, a.Repo.RemoteSetting(ctx, remote.Name, "url")}) {
		repo, err := forges.Discover(ctx, url)
		if err == nil || errors.Is(err, context.Canceled) {
			return repo, err
		}
		first = cmp.Or(first, err)
	}
	return change.Repo{}, first
}

func (a *Actor) describe(ctx context.Context, repo change.Repo) (forge.Repository, error) {
	if known, ok := a.described.Load(repo.Key()); ok {
		return known.(forge.Repository), nil
	}
	client, err := a.Forge(ctx, repo)
	if err != nil {
		return forge.Repository{}, err
	}
	described, err := client.Describe(ctx)
	if err == nil {
		a.described.Store(repo.Key(), described)
	}
	return described, err
}

// sibling returns the URL of another project on the remote's host, by the same
// transport. SSH needs the user's name, which remote.URL lacks.
func (a *Actor) sibling(ctx context.Context, remote git.Remote, repo change.Repo, project string) string {
	url := remote.URL
	if !strings.HasPrefix(url, "http") {
		url = a.Repo.RemoteSetting(ctx, remote.Name, "url")
	}
	if at := strings.LastIndex(url, repo.Project); at >= 0 {
		return url[:at] + project + url[at+len(repo.Project):]
	}
	return repo.Root() + "/" + project + ".git"
}
