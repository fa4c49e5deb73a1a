package prflow

import (
	"context"
	"sync"
	"time"

	"docket/cmd/internal/engine/rules"
	"docket/domain/policy"
	"docket/forge"
)

// forgeRules follows the rules on a forge's default branch, for all the flows of one working tree.
type forgeRules struct {
	// mu is held while they are read, so that the flows share one read.
	mu    sync.Mutex
	rules []policy.Rule
	// tip is the commit that they are from, as the forge named it at asked.
	tip   string
	asked time.Time
}

func (f *Flow) forgeRules() *forgeRules {
	g := f.state().Grant
	known, _ := f.rulesByClone.LoadOrStore(g.Top+"\n"+g.Repo.Key(), new(forgeRules))
	return known.(*forgeRules)
}

// recentRules returns the default branch's rules as they were at most maxAge ago. It starts git only
// if that branch has moved. A failure leaves the earlier ones, which termsForMerging never relies on.
func (f *Flow) recentRules(ctx context.Context, maxAge time.Duration) []policy.Rule {
	known := f.forgeRules()
	known.mu.Lock()
	defer known.mu.Unlock()
	if age := f.now().Sub(known.asked); age >= 0 && age < maxAge {
		return known.rules
	}
	known.asked = f.now()
	if tip := f.defaultTip(ctx); tip == "" || tip != known.tip {
		if latest, err := f.latestRules(ctx); err != nil {
			f.engine.Log().Warn("the default branch's rules could not be read", "error", err)
		} else {
			known.rules, known.tip = latest, tip
		}
	}
	return known.rules
}

// defaultTip is empty if the forge will not say.
func (f *Flow) defaultTip(ctx context.Context) (tip string) {
	client, branch, err := f.defaultBranch(ctx)
	if err == nil {
		tip, _ = client.Tip(ctx, branch)
	}
	return tip
}

// defaultBranch asks each time, since another can be made the default.
func (f *Flow) defaultBranch(ctx context.Context) (forge.Opener, string, error) {
	client, err := f.forge(ctx, f.state().Grant.Repo)
	if err != nil {
		return nil, "", err
	}
	described, err := client.Describe(ctx)
	return client, described.DefaultBranch, err
}

func (f *Flow) latestRules(ctx context.Context) ([]policy.Rule, error) {
	grant := f.state().Grant
	actor, err := f.enter(ctx, grant.Top)
	if err != nil {
		return nil, err
	}
	on, err := targetOf(ctx, actor, grant)
	if err != nil {
		return nil, err
	} else if _, on.Branch, err = f.defaultBranch(ctx); err != nil {
		return nil, err
	}
	return rules.Latest(ctx, actor.Repo, on)
}

// lastRules returns them as they were last read.
func (f *Flow) lastRules() []policy.Rule {
	known := f.forgeRules()
	known.mu.Lock()
	defer known.mu.Unlock()
	return known.rules
}

func (f *Flow) terms(ctx context.Context) (policy.Terms, error) {
	grant := f.state().Grant
	actor, err := f.enter(ctx, grant.Top)
	if err != nil {
		return policy.Terms{}, err
	}
	return actor.Terms(ctx, grant.Branch, f.lastRules()...), nil
}

// termsForMerging has the default branch's rules as git finds them at this moment, or fails.
func (f *Flow) termsForMerging(ctx context.Context) (policy.Terms, error) {
	latest, err := f.latestRules(ctx)
	if err != nil {
		return policy.Terms{}, err
	}
	known := f.forgeRules()
	known.mu.Lock()
	known.rules = latest
	known.mu.Unlock()
	return f.terms(ctx)
}
