package shim

import (
	"context"
	"os"
	"slices"
	"strings"

	"docket/domain/command/classify"
	"docket/forge/local/gitcli"
	"docket/forge/local/locate"
)

// redirectors are the variables that send git to another repository than that around its folder.
var redirectors = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"}

// place returns the working tree at which the git command is aimed, and notes whether
// the session has no part in that. Otherwise it fills it in for the acts whose folder is not known.
func (q *Question) place(program, sessionDir string) (top string) {
	options := classify.GitOptions(q.Args[1:])
	git, plain := gitcli.Git{Program: program}, gitcli.Git{Program: program, Env: slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(redirectors, name)
	})}
	redirected := len(plain.Env) < len(os.Environ())
	find := func(git gitcli.Git, dir string, options ...string) (commonDir, top string) {
		if tree, found := locate.Around(dir); found && !redirected && len(options) == 0 && !strings.HasPrefix(dir+"/", tree.CommonDir+"/") {
			return tree.CommonDir, tree.Top
		}
		return git.Locate(context.Background(), append([]string{"-C", dir}, options...)...)
	}
	here, _ := os.Getwd() // Git will complain if there is none.
	home, _ := find(plain, sessionDir)
	target, top := find(git, here, options...)
	q.Elsewhere = (home == "" || !strings.HasPrefix(target+"/", home+"/")) && !q.publishesFromElsewhere(git, plain, sessionDir)
	if redirected && !q.Elsewhere { // Git sets them for the hooks of a linked worktree, to no effect.
		plainTarget, plainTop := find(plain, here, options...)
		redirected = plainTarget != target || plainTop != top
	}
	for i, act := range q.Acts {
		if (act.Dir == "" || redirected) && !q.Elsewhere {
			q.Acts[i].Dir, q.Acts[i].Paths, q.Acts[i].Plain = top, nil, false
		}
	}
	return top
}

// publishesFromElsewhere reports whether a push from another repository, such as a fresh clone,
// leaves this machine or goes to one of the session's remotes. That of a test suite does neither.
func (q *Question) publishesFromElsewhere(git, plain gitcli.Git, sessionDir string) bool {
	i := slices.IndexFunc(q.Acts, classify.Act.Publishes)
	if i < 0 {
		return false
	}
	ctx, remote := context.Background(), q.Acts[i].Remote
	remotes, own := git.PushURLs(ctx, classify.GitOptions(q.Args[1:])...), plain.PushURLs(ctx, "-C", sessionDir)
	destinations := remotes[remote]
	if remote == "" {
		destinations = allOf(remotes)
	} else if destinations == nil {
		destinations = []string{remote}
	}
	return slices.ContainsFunc(destinations, func(address string) bool {
		return !isLocal(address) || slices.ContainsFunc(allOf(own), func(other string) bool { return spelling(other) == spelling(address) })
	})
}

func allOf(remotes map[string][]string) (all []string) {
	for _, addresses := range remotes {
		all = append(all, addresses...)
	}
	return all
}

// spelling evens out the ways of writing an address on this machine.
func spelling(address string) string {
	host, path := splitAddress(address)
	if host == "" {
		path = locate.Real(path)
	}
	return host + strings.TrimSuffix(strings.TrimRight(path, "/"), ".git")
}

// isLocal reports whether a remote's address is a folder, or a server on loopback.
func isLocal(address string) bool {
	host, _ := splitAddress(address)
	name, _, _ := strings.Cut(host, ":")
	isLoopback := strings.HasPrefix(name, "127.") && strings.Trim(name, "0123456789.") == "" || strings.HasPrefix(host, "[::1]")
	return host == "" || name == "localhost" || isLoopback
}

// splitAddress does without package net/url, which would make package early wait for net.
func splitAddress(address string) (host, path string) {
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		host, path, _ = strings.Cut(rest, "/")
		path = "/" + path
	} else if before, after, found := strings.Cut(address, ":"); found && !strings.Contains(before, "/") {
		host, path = before, after
	} else {
		path = address
	}
	return host[strings.LastIndexByte(host, '@')+1:], path
}
