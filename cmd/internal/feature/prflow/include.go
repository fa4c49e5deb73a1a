package prflow

import (
	"context"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/local/git"
)

// include publishes the user's own changes, in the files that they name or in all.
func (k *Keeper) include(ctx context.Context, s agent.Session, given string) error {
	f := k.inHand(ctx)
	if f == nil || !s.HasUI {
		return domain.Refuse("no-flow", "/pr-flow include needs a running PR flow, and a UI to ask in.")
	}
	actor, err := f.enter(ctx, f.scope.Repo)
	if err != nil {
		return err
	}
	paths, err := f.includable(ctx, s, actor.Repo, given)
	if err != nil {
		return err
	}
	if included, err := f.offerToInclude(ctx, actor.Repo, paths); !included {
		return err
	}
	if err := f.alone(ctx, func() error { return f.publish(ctx, s, arguments{}) }); err != nil {
		return err
	}
	f.host.Notify(agent.Info, f.takeNotes())
	return nil
}

func (f *Flow) includable(ctx context.Context, s agent.Session, repo *git.Repo, given string) ([]domain.Path, error) {
	words := strings.Fields(given)
	if exists(s.Dir+"/"+given) && given != "" {
		words = []string{given}
	}
	chosen, err := namesIn(repo, s, words)
	if err != nil {
		return nil, err
	}
	work, err := f.workIn(ctx, repo)
	paths := slices.DeleteFunc(work.Others, func(path domain.Path) bool { return len(chosen) > 0 && !chosen.cover(path) })
	if err == nil && len(paths) == 0 {
		err = domain.Refuse("no-change", "There are no uncommitted changes of yours to include%s.", map[bool]string{true: " in " + domain.OneLine(given)}[given != ""])
	}
	return paths, err
}

// offerToInclude asks for the user's changes to the files, as they are while the question is open.
func (f *Flow) offerToInclude(ctx context.Context, repo *git.Repo, paths []domain.Path) (bool, error) {
	const include, keep = "Include them", "Keep them out"
	before, err := repo.Changed(ctx)
	if err != nil {
		return false, err
	}
	choice, err := f.choose(ctx, agent.Question{
		Title:   "Publish your own changes to " + prflow.SomeOf(paths) + " with the agent's, on " + f.state().Grant.Branch + "?",
		Detail:  "All uncommitted changes in these files are committed and pushed, and merge with the request:\n" + domain.Some(paths, len(paths)),
		Options: []agent.Option{{Label: include, Approves: true}, {Label: keep}},
	}, keep)
	if err != nil || choice != include {
		return false, err
	}
	after, err := repo.Changed(ctx)
	if err == nil && slices.ContainsFunc(paths, func(path domain.Path) bool { return before[path] != after[path] }) {
		err = domain.Refuse("changed", "The files changed while the question was open, so nothing was included. Ask again.")
	}
	if err == nil {
		err = f.journal.Give(ctx, repo.Top, paths)
	}
	if err == nil {
		_, err = f.do(ctx, prflow.Leave{Taken: paths})
	}
	return err == nil, err
}
