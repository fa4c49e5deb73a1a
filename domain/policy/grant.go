package policy

import (
	"slices"
	"strconv"
	"strings"

	"docket/domain/change"
	"docket/domain/command/classify"
)

// Grant is what a person gave away by turning the PR flow on: commits, merges
// from the target branch, fast-forward pushes and one request, all on one branch.
type Grant struct {
	// Top is the top folder of the working tree.
	Top string
	// Branch is pushed to URLs, and to nowhere else whatever its remote is called.
	Branch string
	URLs   []string
	// Target is merged into, and is fetched from one of the Sources.
	Target  string
	Sources []string
	// Absorbing, if set, is the id of a commit of Docket's that may be merged in Target's place.
	Absorbing string
	// Request is the flow's request. Its Number is 0 until it is opened.
	Request change.Ref
	// MayMerge says that Docket merges once its gate is passed. A merge by the
	// agent is not covered either way.
	MayMerge bool
	// PushOnly says that the request is somebody else's, which leaves commits and pushes.
	PushOnly bool
	// Merged says that the request has merged, which leaves only the removal of Branch.
	Merged bool
	// UsersCommits says that Branch has unpushed commits of the user's, which the agent's push would take along.
	UsersCommits bool
}

func (g *Grant) covers(act Act) bool {
	if g == nil || g.Branch == "" || g.Branch == g.Target || act.Top != g.Top || !act.Plain {
		return false
	}
	onBranch := slices.Equal(act.Branches, []string{g.Branch})
	removes := act.Step != nil && (act.Step.Return != nil || act.Step.Delete != nil)
	switch {
	case g.Merged || removes:
		return g.Merged && removes && onBranch && (act.Step.Return != nil || slices.Equal(act.URLs, g.URLs))
	case act.Kind == classify.MergeRequest && act.Step != nil:
		return g.MayMerge && !g.PushOnly && g.isRequest(act)
	case act.Step != nil && act.Step.Pull != nil:
		return onBranch
	case len(act.grave()) > 0:
		return false
	case act.Kind == classify.Commit:
		return onBranch
	case act.Kind == classify.Push:
		return onBranch && slices.Equal(act.URLs, g.URLs) && !g.UsersCommits
	case g.PushOnly && (act.Step == nil || act.Step.Request == nil || act.Step.Request.Existing == nil):
		return false
	case act.Kind == classify.Rewrite && g.Absorbing != "" && act.Merges == g.Absorbing:
		return onBranch
	case act.Kind == classify.Rewrite:
		return onBranch && act.Brings.Name == g.Target && slices.Contains(g.Sources, act.Brings.URL)
	case act.Kind == classify.CreateRequest && act.Step != nil:
		return onBranch && act.Forge == g.Request.Repo.Key()
	case act.Kind == classify.CreateRequest, act.Kind == classify.UpdateRequest:
		return g.isRequest(act) && (act.Step != nil || slices.Equal(act.URLs, g.URLs))
	}
	return false
}

func (g *Grant) isRequest(act Act) bool {
	names := []string{g.Branch}
	if number := strconv.Itoa(g.Request.Number); g.Request.Number != 0 {
		names = append(names, number, "#"+number, "!"+number, g.Request.URL())
	}
	repositories := []string{"", g.Request.Project, g.Request.Host + "/" + g.Request.Project}
	return (slices.Contains(names, act.Request) || act.Request == "" && slices.Equal(act.Branches, []string{g.Branch})) &&
		slices.ContainsFunc(repositories, func(name string) bool { return strings.EqualFold(name, act.Repository) })
}
