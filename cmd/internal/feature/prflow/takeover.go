package prflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/feature/watch"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/local/git"
	"docket/projections/query"
)

// others returns the live flows of other sessions in a working tree, oldest first.
func (k *Keeper) others(ctx context.Context, top string) (flows []*Flow, _ error) {
	if top == "" || !k.engine.HasLog() {
		return nil, nil
	}
	store, err := k.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	live, err := query.LiveFlows(ctx, store)
	for _, at := range live {
		if f := k.open(at); at.Top == top && f.visiting() {
			if s, err := f.log.Load(ctx); err != nil {
				return nil, err
			} else if f.running(s) && !s.Expired(k.now()) {
				flows = append(flows, f)
			}
		}
	}
	return flows, err
}

// waiting returns those of them whose sessions are closed.
func (k *Keeper) waiting(ctx context.Context, top string) ([]*Flow, error) {
	flows, err := k.others(ctx, top)
	return slices.DeleteFunc(flows, func(f *Flow) bool { return !f.abandoned(ctx) }), err
}

// tidyAfterOthers visits the flows that merged in the clone with no session open, and whose branches are still there.
func (k *Keeper) tidyAfterOthers(ctx context.Context, top string) error {
	if top == "" || !k.engine.HasLog() {
		return nil
	}
	store, err := k.engine.Store(ctx)
	if err != nil {
		return err
	}
	ended, err := query.EndedFlows(ctx, store, top)
	for _, at := range ended {
		if s, err := k.open(at).log.Load(ctx); err != nil {
			return err
		} else if s.CleanUpDue() {
			f, err := k.keep(ctx, at)
			if err != nil {
				return err
			}
			f.pollSoon()
		}
	}
	return err
}

// greet names the flows that wait in a new session's clone, and offers to take them over.
func (k *Keeper) greet(ctx context.Context, s agent.Session) error {
	if s.HasUI {
		if err := k.tidyAfterOthers(ctx, git.TopAround(s.Dir)); err != nil {
			return err
		}
	}
	flows, err := k.waiting(ctx, git.TopAround(s.Dir))
	if own := k.own.State(); len(flows) == 0 || err != nil || own.Switch != nil && !own.Switch.On {
		return err
	}
	k.host.Notify(agent.Info, "PR flow: "+domain.Count(len(flows), "flow")+" in this clone, left by a closed session. To go on here, type /pr-flow take.\n"+domain.Visible(draw(flows)))
	if s.HasUI && !s.DialogsOnly {
		_, err = k.offerToTake(ctx, s, flows)
	}
	return err
}

// take is /pr-flow take.
func (k *Keeper) take(ctx context.Context, s agent.Session, given string) error {
	flows, err := k.waiting(ctx, git.TopAround(s.Dir))
	if given != "" {
		flows = stackOf(flows, func(s prflow.State) bool { return s.GoesBy(given) })
	}
	if err != nil {
		return err
	} else if len(flows) == 0 {
		return domain.Refuse("no-flow", "No such PR flow waits in this clone. One stays with its session for as long as that is open.")
	}
	taken, err := k.offerToTake(ctx, s, flows)
	if taken {
		k.host.Notify(agent.Info, k.status(domain.Visible))
	}
	return err
}

// stackOf returns the flow that passes the test, with those beneath and above it.
func stackOf(flows []*Flow, test func(prflow.State) bool) []*Flow {
	i := slices.IndexFunc(flows, func(f *Flow) bool { return test(f.state()) })
	if i < 0 {
		return nil
	}
	chosen := flows[i].state().Grant
	return slices.DeleteFunc(slices.Clone(flows), func(f *Flow) bool {
		g := f.state().Grant
		return g.Branch != chosen.Branch && !g.StandsOn(chosen.Branch) && !chosen.StandsOn(g.Branch)
	})
}

// inherit keeps a branch from getting a second flow. It returns the one that another session had
// on the branch that is checked out, now this session's, or nil if there is none.
func (k *Keeper) inherit(ctx context.Context, s agent.Session, top string) (*Flow, error) {
	flows, err := k.others(ctx, top)
	if len(flows) == 0 || err != nil {
		return nil, err
	}
	branch := k.checkedOut(ctx, top)
	onBranch := func(s prflow.State) bool { return s.Grant.Branch == branch }
	if slices.ContainsFunc(flows, func(f *Flow) bool { return onBranch(f.state()) && f.attended(ctx) }) {
		return nil, domain.Refuse("flow-elsewhere", "Another session, which is still open, has a PR flow on %s. Go on there, close it, or switch to another branch.", domain.OneLine(branch))
	}
	flows = stackOf(slices.DeleteFunc(flows, func(f *Flow) bool { return !f.abandoned(ctx) }), onBranch)
	if len(flows) == 0 {
		return nil, nil
	} else if taken, err := k.offerToTake(ctx, s, flows); !taken {
		return nil, cmp.Or(err, domain.Refuse("not-taken", "The branch %s has another session's PR flow, which the user has not let this one take over. Leave the changes uncommitted.", domain.OneLine(branch)))
	}
	return k.atWorkIn(ctx, top), nil
}

// offerToTake asks, and reports whether the flows are now this session's. With no UI the flag answers.
func (k *Keeper) offerToTake(ctx context.Context, s agent.Session, flows []*Flow) (bool, error) {
	const take, leave = "Take over", "Leave waiting"
	by := "flag"
	if s.HasUI {
		question := takeOverQuestion(flows)
		question.Options = []agent.Option{{Label: take, Approves: true}, {Label: leave}}
		if choice, err := k.choose(ctx, question, leave); choice != take {
			return false, err
		}
		by = "dialog"
	} else if !flagged(s) {
		return false, domain.Refuse("no-ui", "With no UI, only the flag --pr-flow takes a flow over.")
	}
	defer k.offerTool(s)
	err := each(flows, func(f *Flow) error {
		// The answer to another question may have brought it here already.
		if err := k.takeOver(ctx, f, by); !errors.Is(err, errGone) || f.state().Session != k.session.ID {
			return err
		}
		return nil
	})
	return err == nil, err
}

func takeOverQuestion(flows []*Flow) agent.Question {
	var terms []string
	for _, f := range flows {
		terms = append(terms, domain.OneLine(f.state().Allows()))
	}
	return agent.Question{
		Title: "Take over " + domain.Count(len(flows), "waiting PR flow") + " in this clone, and go on without asking again?",
		Detail: draw(flows) + "\n\n" + strings.Join(terms, "\n") +
			"\nThis agent answers the reviews, and what the earlier one left uncommitted counts as its work.",
	}
}

// takeOver looks once more, under the flow's lock, that its session is closed.
func (k *Keeper) takeOver(ctx context.Context, theirs *Flow, by string) error {
	return theirs.exclusively(ctx, func() error {
		f, err := k.keep(ctx, query.Flow{ID: theirs.id, Session: k.session.ID, Top: theirs.scope.Repo})
		if err != nil {
			return err
		}
		state, err := f.do(ctx, prflow.TakeOver{TakenOver: prflow.TakenOver{Session: k.session.ID, From: theirs.scope.Session, By: by}, Now: k.now()})
		f.pollSoon()
		if err != nil || state.Request == nil {
			return err
		}
		return watch.Follow(ctx, k.engine, f.scope, state.Request.Ref)
	})
}
