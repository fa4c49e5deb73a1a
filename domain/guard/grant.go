package guard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"docket/domain/change"
	"docket/domain/command/argv"
	"docket/domain/command/classify"
)

// Grant is what a person gave away by turning the PR flow on: commits, merges
// from the target branch, fast-forward pushes and one request, all on one branch.
type Grant struct {
	// Repo is the top folder of the working tree.
	Repo string
	// Branch is the flow's branch, and Remote the name of its push remote.
	Branch, Remote string
	// DefaultBranch is never covered, even if Branch names it.
	DefaultBranch string
	// Request is the flow's request. Its Number is 0 until it is opened.
	Request change.Ref
	// MayMerge says that Docket merges once its gate is passed. A merge by the
	// agent is not covered either way.
	MayMerge bool
	// Dirty says that the working tree holds edits that the grant leaves out, so
	// that no commit is covered.
	Dirty bool
}

// Checkout is the state of the working tree in which an act would run.
type Checkout struct {
	Top, Branch string
	// Config holds git's settings, keyed as "git config --list" prints them.
	Config map[string]string
}

// Covers reports whether the grant lets the act run in the checkout unasked.
func (g *Grant) Covers(act classify.Act, at Checkout) bool {
	if g == nil || !act.Plain || g.Branch == "" || g.Branch == g.DefaultBranch || at.Top != g.Repo || at.Branch != g.Branch {
		return false
	}
	switch act.Kind {
	case classify.Commit:
		return !g.Dirty
	case classify.Push:
		return g.coversPush(act, at)
	case classify.Rewrite:
		remote, isTarget := strings.CutSuffix(act.Merges, "/"+g.DefaultBranch)
		return isTarget && at.Config["remote."+remote+".url"] != ""
	case classify.CreateRequest, classify.UpdateRequest:
		return g.coversRequest(act)
	}
	return false
}

func (g *Grant) coversPush(act classify.Act, at Checkout) bool {
	branch, ref := "branch."+g.Branch, "refs/heads/"+g.Branch
	remote := cmp.Or(act.Remote, at.Config[branch+".pushremote"], at.Config["remote.pushdefault"], at.Config[branch+".remote"], "origin")
	if remote != g.Remote || at.widensPushes(remote, g.Branch) {
		return false
	}
	return !slices.ContainsFunc(act.Refspecs, func(refspec string) bool {
		source, target, explicit := strings.Cut(refspec, ":")
		return !slices.Contains([]string{"HEAD", "@", g.Branch, ref}, source) || explicit && target != g.Branch && target != ref
	})
}

// widensPushes reports whether git is set up to push more than the branch, or
// to push it under another name.
func (c Checkout) widensPushes(remote, branch string) bool {
	for _, key := range []string{"remote." + remote + ".push", "remote." + remote + ".mirror", "push.followtags", "push.recursesubmodules"} {
		if value := strings.ToLower(c.Config[key]); value != "" && !argv.In(value, "false no off 0 check") {
			return true
		}
	}
	style, upstream := c.Config["push.default"], c.Config["branch."+branch+".merge"]
	return style == "matching" || argv.In(style, "upstream tracking") && upstream != "" && upstream != "refs/heads/"+branch
}

func (g *Grant) coversRequest(act classify.Act) bool {
	names := []string{"", g.Branch}
	if number := strconv.Itoa(g.Request.Number); g.Request.Number != 0 {
		names = append(names, number, "#"+number, "!"+number, g.Request.URL())
	}
	repositories := []string{"", g.Request.Project, g.Request.Host + "/" + g.Request.Project}
	return slices.Contains(names, act.Request) &&
		slices.ContainsFunc(repositories, func(name string) bool { return strings.EqualFold(name, act.Repository) })
}
