package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/rules"
	"docket/domain"
	"docket/domain/policy"
	"docket/forge/local/git"
)

const (
	keepAll     = "Keep them all"
	revokeAll   = "Revoke them all"
	keepRules   = "Keep the earlier rules"
	acceptRules = "Accept the change"
)

// showAllowed is /docket allowed, and /docket allowed revoke NUMBER or all.
func (g *Guard) showAllowed(ctx context.Context, s agent.Session, args string) error {
	held, err := g.permissions(ctx)
	if err != nil {
		return err
	}
	if verb, which, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(args)), " "), " "); verb == "revoke" {
		return g.revoke(ctx, held, which)
	} else if verb != "" {
		return domain.Refuse("usage", "Use /docket allowed, or /docket allowed revoke with a number or all.")
	}
	_, err = g.rules.Note(ctx, false)
	g.host.Notify(agent.Info, g.listAllowed(ctx, s, held))
	if !s.HasUI || err != nil {
		return err
	}
	waiting, err := g.rules.Held(ctx)
	for _, path := range slices.Sorted(maps.Keys(waiting)) {
		_, askErr := g.offerLoosening(ctx, path, waiting[path])
		err = errors.Join(err, askErr)
	}
	return errors.Join(err, g.offerRevoking(ctx, held))
}

func (g *Guard) listAllowed(ctx context.Context, s agent.Session, held []policy.Permission) string {
	lines := []string{"Allowed for this session:"}
	if len(held) == 0 {
		lines = []string{"Nothing is allowed for this session."}
	}
	for i, permission := range held {
		lines = append(lines, fmt.Sprintf("  %d. %s", i+1, permission))
	}
	if grant, _ := g.flow.Grant(ctx); grant != nil {
		lines = append(lines, "The PR flow may work on "+domain.OneLine(grant.Branch)+", until /pr-flow off.")
	}
	repo, _ := git.Open(ctx, s.Dir) // The user's own rules need none.
	found := g.rules.In(ctx, repo)
	if len(found.Rules) > 0 {
		lines = append(lines, "Rules:")
	}
	for i, rule := range found.Rules {
		if !slices.ContainsFunc(found.Rules[:i], rule.Equal) {
			lines = append(lines, "  "+rule.String())
		}
	}
	return strings.Join(append(lines, found.Problems...), "\n")
}

func (g *Guard) offerRevoking(ctx context.Context, held []policy.Permission) error {
	if len(held) == 0 {
		return nil
	}
	labels := []string{keepAll}
	for _, permission := range held {
		labels = append(labels, "Revoke "+permission.String())
	}
	reply, err := g.host.Ask(ctx, agent.Question{Title: "Revoke what is allowed for this session?", Options: agent.Choices(append(labels, revokeAll)...)})
	if i := slices.Index(labels, reply.Choice); i > 0 {
		return g.revoke(ctx, held, strconv.Itoa(i))
	} else if reply.Choice == revokeAll {
		return g.revoke(ctx, held, "all")
	}
	return err
}

func (g *Guard) revoke(ctx context.Context, held []policy.Permission, which string) error {
	n, _ := strconv.Atoi(which)
	switch {
	case len(held) == 0:
		return domain.Refuse("nothing-allowed", "Nothing is allowed for this session, so there is nothing to revoke.")
	case n >= 1 && n <= len(held):
		held = held[n-1 : n]
	case which != "all" && which != "":
		return domain.Refuse("usage", "There is no permission %q. /docket allowed lists them by number.", which)
	}
	_, _, err := g.allowed.Do(ctx, policy.Revoked{Permissions: held})
	if err == nil {
		g.host.Notify(agent.Info, "Docket asks again about: "+domain.Some(held, len(held)))
	}
	return err
}

// confirmLoosenings asks about what a call has loosened in the changed files, and
// returns a note for the model if that does not count.
func (g *Guard) confirmLoosenings(ctx context.Context, s agent.Session, changed []string) (note string, err error) {
	if len(changed) == 0 || g.mode != policy.Guarding {
		return "", nil
	}
	waiting, err := g.rules.Held(ctx)
	for _, path := range changed {
		if !matters(ctx, path, waiting[path]) {
			continue
		}
		accepted := false
		if s.HasUI && err == nil {
			accepted, err = g.offerLoosening(ctx, path, waiting[path])
		}
		if !accepted {
			note = "Docket's rules in " + domain.OneLine(path) + " were loosened during this call. That does not count until the user accepts it."
			g.host.Notify(agent.Warning, note+" /docket allowed asks again.")
		}
	}
	return note, err
}

// matters is false for a rule that has left the working copy but is still committed.
func matters(ctx context.Context, path string, held policy.Loosening) bool {
	if len(held.Removed) > 0 {
		if repo, err := git.Open(ctx, filepath.Dir(path)); err == nil {
			held = held.Beside(rules.Committed(ctx, repo).Rules)
		}
	}
	return !held.Empty()
}

func (g *Guard) offerLoosening(ctx context.Context, path string, held policy.Loosening) (accepted bool, _ error) {
	reply, err := g.askPerson(ctx, agent.Question{
		Title:    "Docket's rules were loosened while the agent was running a command. Accept that only if you meant it.",
		Warnings: held.Lines(), Detail: domain.OneLine(path),
		Options: []agent.Option{{Label: keepRules}, {Label: acceptRules, Approves: true}},
	})
	if err != nil || reply.Choice != acceptRules {
		return false, err
	}
	return true, g.rules.Accept(ctx, path, held)
}
