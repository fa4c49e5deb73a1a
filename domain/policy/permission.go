package policy

import (
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/classify"
)

// Permission is one thing that "Allow for this session" has allowed: a kind of
// act in one clone.
type Permission struct {
	Act  Name   `json:"act"`
	Repo string `json:"repo" log:"name"`
	// Subcommand is that of a write to a forge, and Repository the one that it
	// names in place of the clone's own.
	Subcommand string `json:"subcommand,omitempty" log:"name"`
	Repository string `json:"repository,omitempty" log:"text"`
	// Branch and URLs are a push's destination.
	Branch string   `json:"branch,omitempty" log:"name"`
	URLs   []string `json:"urls,omitempty" log:"name"`
}

// Equal reports whether both allow the same.
func (p Permission) Equal(other Permission) bool {
	return p.Act == other.Act && p.Repo == other.Repo && p.Subcommand == other.Subcommand && p.Repository == other.Repository &&
		p.Branch == other.Branch && slices.Equal(p.URLs, other.URLs)
}

// What names the acts that it allows, in an inert phrase.
func (p Permission) What() string {
	what := map[Name]string{
		Commit: "commits", Discard: "discarding changes that can be undone", Rewrite: "merges, rebases and other moves of branches",
		Push: "pushes of " + p.Branch + " to " + strings.Join(p.URLs, " and "),
	}[p.Act]
	if p.Subcommand != "" {
		what = p.Subcommand
	}
	if p.Repository != "" {
		what += " for " + p.Repository
	}
	return domain.OneLine(what)
}

func (p Permission) String() string { return p.What() + ", in " + domain.OneLine(p.Repo) }

// permissionsFor returns those that together cover the act, or none if none can.
func permissionsFor(act Act) (needed []Permission) {
	if act.Repo == "" || len(act.grave()) > 0 {
		return nil
	}
	p := Permission{Act: act.names()[0], Repo: act.Repo, Subcommand: act.Subcommand, Repository: act.Repository}
	switch act.Kind {
	case classify.Push:
		for _, branch := range act.Branches {
			p.Branch, p.URLs = branch, act.URLs
			needed = append(needed, p)
		}
		return needed
	case classify.CreateRequest, classify.UpdateRequest, classify.ForgeWrite:
		// A bare call of the API can do anything, anywhere.
		if act.Subcommand == "" || strings.HasSuffix(act.Subcommand, " api") {
			return nil
		}
		return []Permission{p}
	default:
		return []Permission{p}
	}
}
