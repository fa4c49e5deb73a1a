package prflow

import (
	"cmp"
	"context"
	"slices"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/local/git"
)

func (k *Keeper) makeOffer(ctx context.Context, repo *git.Repo, before string, work work) (o prflow.Offer, err error) {
	actor, err := k.enter(ctx, repo.Top)
	if err != nil {
		return o, err
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return o, err
	} else if head.Commit == "" {
		return o, domain.Refuse("no-commits", "The repository has no commits, so there is nothing to merge into. Commit and push a first one.")
	}
	o.Top, o.Start, o.Settings = repo.Top, head.Commit, k.chosen().Settings
	o.Journaled, o.Changed, o.Kept = true, work.Paths, work.Users
	var topic string
	k.locked(func() { topic = cmp.Or(k.topic, prflow.Topic(o.Changed)) })
	if err := chooseBranches(ctx, actor, head, topic, &o); err != nil {
		return o, err
	}
	o = o.Within(actor.Terms(ctx, o.Branch))
	if o.Fresh {
		return o, nil
	}
	o.Unpushed, err = repo.CountUnpushed(ctx, cmp.Or(before, head.Commit))
	if err != nil || o.Existing {
		return o, err
	}
	own, err := repo.MadeHere(ctx, head.Commit, "refs/remotes/"+o.Remote+"/"+o.Target, o.Target)
	o.Shared = !own
	return o, err
}

// chooseBranches keeps the branch that is checked out, unless it is one that
// work is merged into or one that has merged.
func chooseBranches(ctx context.Context, actor *executor.Actor, head git.Head, topic string, o *prflow.Offer) error {
	dest, err := actor.Locate(ctx, head.Branch)
	if err != nil {
		return err
	}
	o.Target = dest.DefaultBranch
	if change.IsTrunk(head.Branch) && isPublished(ctx, actor.Repo, dest) {
		o.Target = head.Branch
	}
	o.NewBranch = head.Branch == "" || head.Branch == o.Target
	if !o.NewBranch {
		err = followRequests(ctx, actor, dest, o)
	}
	if o.NewBranch && err == nil {
		dest, err = actor.Locate(ctx, "docket/"+engine.NewID(topic))
	}
	if err != nil {
		return err
	}
	return route(ctx, actor, dest, o)
}

// route names in the offer where the branch goes.
func route(ctx context.Context, actor *executor.Actor, dest executor.Destination, o *prflow.Offer) error {
	route, err := actor.Repo.Route(ctx, dest.Branch)
	o.Branch, o.Remote, o.URLs, o.Repo, o.Default = dest.Branch, dest.Remote, route.Push.PushURLs, dest.Repo, dest.DefaultBranch
	o.Clone = actor.Repo.LinkedTo()
	o.Sources = slices.Compact([]string{route.Push.URL, route.Target.URL})
	return err
}

func isPublished(ctx context.Context, repo *git.Repo, dest executor.Destination) bool {
	id, _ := repo.Resolve(ctx, "refs/remotes/"+dest.Remote+"/"+dest.Branch)
	return id != ""
}

// followRequests takes the target from the branch's requests. After a merge the
// next change starts afresh from the target, unless the branch has gained commits
// since, which is refused.
func followRequests(ctx context.Context, actor *executor.Actor, dest executor.Destination, o *prflow.Offer) error {
	requests, err := actor.Requests(ctx, dest)
	if len(requests) == 0 || err != nil {
		return err
	}
	if open := firstOpen(requests); open != nil {
		o.Target, o.Existing = open.TargetBranch, true
		client, err := actor.Forge(ctx, dest.Repo)
		if err != nil {
			return err
		}
		self, err := client.Self(ctx)
		o.Owner = prflow.OwnerOf(*open, self)
		return err
	}
	merged := requests[0]
	if merged.Head == o.Start {
		push, err := actor.PlanPush(ctx, dest, merged.TargetBranch)
		o.Target, o.Start, o.NewBranch, o.Fresh = merged.TargetBranch, push.Target, true, true
		return err
	}
	if change.IsTrunk(merged.TargetBranch) {
		o.Target = merged.TargetBranch
	}
	_, err = step.Reusable(requests, o.Target, func(commit string) bool {
		contained, _ := actor.Repo.IsAncestor(ctx, commit, o.Start)
		return contained
	})
	return err
}

func firstOpen(requests []change.Request) *change.Request {
	if i := slices.IndexFunc(requests, func(r change.Request) bool { return r.State == change.Open }); i >= 0 {
		return &requests[i]
	}
	return nil
}
