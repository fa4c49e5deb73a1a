package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Remote is a named remote. Its URLs have insteadOf and pushInsteadOf applied,
// and no user information.
type Remote struct {
	Name     string
	URL      string
	PushURLs []string

	// fetchFrom and pushTo are the URLs as git uses them, credentials included.
	fetchFrom string
	pushTo    []string
}

// Remotes lists the repository's remotes by name.
func (r *Repo) Remotes(ctx context.Context) ([]Remote, error) { return r.remotesWith(ctx) }

func (r *Repo) remotesWith(ctx context.Context, options ...string) ([]Remote, error) {
	out, err := r.Output(ctx, raw.Command{Args: append(options, "remote", "--verbose"), Env: []string{inEnglish}})
	var remotes []Remote
	for _, line := range lines(out) {
		name, rest, _ := strings.Cut(line, "\t")
		if len(remotes) == 0 || remotes[len(remotes)-1].Name != name {
			remotes = append(remotes, Remote{Name: name})
		}
		remote := &remotes[len(remotes)-1]
		if url, ok := strings.CutSuffix(rest, " (push)"); ok {
			remote.pushTo, remote.PushURLs = append(remote.pushTo, url), append(remote.PushURLs, publicURL(url))
		} else if url, _, ok := strings.Cut(rest, " (fetch)"); ok {
			remote.fetchFrom, remote.URL = url, publicURL(url)
		}
	}
	return slices.DeleteFunc(remotes, func(remote Remote) bool { return len(remote.pushTo) == 0 }), err
}

// RemoteSetting returns one of a remote's settings as it was written, or "".
func (r *Repo) RemoteSetting(ctx context.Context, remote, name string) string {
	value, _ := r.git(ctx, "config", "--get", "remote."+remote+"."+name)
	return value
}

// publicURL drops the user from a URL, or from the scp-like user@host:path.
func publicURL(url string) string {
	if host, _, scp := strings.Cut(url, ":"); scp && !strings.Contains(url, "://") && !strings.Contains(host, "/") {
		return url[strings.LastIndex(host, "@")+1:]
	}
	return withoutUserInfo(url)
}

// pushAddresses returns what to give git to read from the places a push goes
// to. The remote's name brings its settings along, but means its fetch URL.
func (remote Remote) pushAddresses() []string {
	if slices.Equal(remote.pushTo, []string{remote.fetchFrom}) {
		return []string{remote.Name}
	}
	return remote.pushTo
}

func (r *Repo) remote(ctx context.Context, name string) (Remote, error) {
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return Remote{}, err
	}
	return findRemote(remotes, name)
}

func findRemote(remotes []Remote, name string) (Remote, error) {
	if i := slices.IndexFunc(remotes, func(remote Remote) bool { return remote.Name == name }); i >= 0 {
		return remotes[i], nil
	}
	return Remote{}, domain.Refuse("no-remote", "This repository has no remote named %s. Add it with git remote add, or name another in remote.pushDefault.", domain.OneLine(publicURL(name)))
}

// Route says where a branch's work goes. In a fork the two remotes differ.
type Route struct {
	// Push is the remote that the branch is pushed to.
	Push Remote
	// Target is the remote whose repository takes the request.
	Target Remote
}

// Route works out a branch's remotes. Pushes follow git's settings, except that
// a branch which merely started from another remote's branch goes to origin.
// The target is the remote chosen with gh repo set-default, or else upstream,
// the remote that the branch started from, origin or the push remote.
func (r *Repo) Route(ctx context.Context, branch string) (Route, error) {
	c, err := r.config(ctx)
	if err != nil {
		return Route{}, err
	}
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return Route{}, err
	}
	existing := func(name string) string {
		remote, _ := findRemote(remotes, name) // A missing one has no name.
		return remote.Name
	}
	var own, startedFrom, only, chosen string
	if tracked := c.get("branch." + branch + ".remote"); c.tracksNamesake(branch) && tracked != "." {
		own = tracked
	} else {
		startedFrom = existing(tracked)
	}
	for _, remote := range remotes {
		if len(remotes) == 1 {
			only = remote.Name
		}
		if c.get("remote."+remote.Name+".gh-resolved") == "base" {
			chosen = remote.Name
		}
	}
	push, err := findRemote(remotes, cmp.Or(c.pushRemote(branch), own, existing("origin"), startedFrom, only, "origin"))
	if err != nil {
		return Route{}, err
	}
	target, err := findRemote(remotes, cmp.Or(chosen, existing("upstream"), startedFrom, existing("origin"), push.Name))
	return Route{Push: push, Target: target}, err
}

func (c config) pushRemote(branch string) string {
	return cmp.Or(c.get("branch."+branch+".pushremote"), c.get("remote.pushdefault"))
}

func (c config) tracksNamesake(branch string) bool {
	return c.get("branch."+branch+".merge") == step.BranchRef(branch)
}

// wantsTracking is false for a branch that tracks its namesake already, and
// for one that is set up to pull from one place and push to another.
func (c config) wantsTracking(branch string) bool {
	return c.get("branch."+branch+".merge") == "" || !c.tracksNamesake(branch) && c.pushRemote(branch) == ""
}

// remoteTip asks a remote, given by name or URL, for a branch's commit. It is
// "" if there is no such branch.
func (r *Repo) remoteTip(ctx context.Context, address, branch string) (string, error) {
	ref := step.BranchRef(branch)
	out, err := r.git(ctx, "ls-remote", "--heads", "--", address, ref)
	for _, line := range lines(out) {
		if id, found := strings.CutSuffix(line, "\t"+ref); found {
			return id, err
		}
	}
	return "", err
}

// fetchTip is remoteTip, and also fetches the commit if it is missing. No ref
// changes, so that the user's own leases stay as safe as they were.
func (r *Repo) fetchTip(ctx context.Context, address, branch string) (string, error) {
	tip, err := r.remoteTip(ctx, address, branch)
	if tip == "" || err != nil {
		return "", err
	}
	if have, err := r.Resolve(ctx, tip+"^{commit}"); have != "" || err != nil {
		return tip, err
	}
	_, err = r.Run(ctx, raw.Command{Args: []string{
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=",
		"--", address, step.BranchRef(branch),
	}})
	return tip, err
}
