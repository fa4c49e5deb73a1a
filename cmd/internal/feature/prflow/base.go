package prflow

import (
	"cmp"
	"context"
	"slices"

	"docket/cmd/internal/engine/executor"
	"docket/domain/prflow"
)

// baseOf returns the Base, Dropped and Rebased of a head's Stack. Lower is the head of the request beneath, if there is one.
// A merge cannot take out what a forced push has dropped from that, which would then land with this request.
func baseOf(ctx context.Context, actor *executor.Actor, flow prflow.Flow, head, lower string) (s prflow.Stack, err error) {
	s.Base = flow.Work.Base
	if flow.Grant.Into == "" || flow.Base() == lower {
		return s, nil
	} else if lower == "" && len(flow.Restacks) == 0 && !flow.Work.Dropped { // All beneath has merged, and is taken in.
		return s, nil
	}
	kept, rebased, err := keptBeneath(ctx, actor, flow, lower)
	if err != nil {
		return s, err
	} else if !kept {
		s.Dropped, err = stillHas(ctx, actor, flow, head)
		return s, err
	} else if lower != "" {
		if taken, err := actor.Repo.IsAncestor(ctx, lower, head); taken || err != nil {
			return prflow.Stack{Base: lower}, err
		}
	}
	s.Rebased = rebased
	return s, nil
}

// keptBeneath reports whether the request beneath, or else the last one to merge, has the flow's base.
// It may have it through others that have merged in between, if it has kept what those gave it.
func keptBeneath(ctx context.Context, actor *executor.Actor, flow prflow.Flow, lower string) (kept, rebased bool, err error) {
	way := flow.Restacks
	if lower != "" {
		way = append(slices.Clip(way), prflow.Restacked{Head: lower})
	}
	for i, next := range slices.Backward(way) {
		if kept, err = covers(ctx, actor, flow.Grant, next.Head, flow.Base()); kept {
			held, err := actor.Repo.IsAncestor(ctx, flow.Base(), next.Head)
			return true, !held, err
		} else if i == 0 || err != nil {
			break
		} else if kept, err = covers(ctx, actor, flow.Grant, next.Head, cmp.Or(way[i-1].Commit, way[i-1].Head)); !kept {
			break
		}
	}
	return false, false, err
}

// covers reports whether another request's head, which it fetches, has all the work of a commit.
// If the forge no longer has the head, it is not known to.
func covers(ctx context.Context, actor *executor.Actor, g *prflow.Granted, head, commit string) (bool, error) {
	if held, _ := actor.Repo.IsAncestor(ctx, commit, head); held { // It fails for a head that is not here.
		return true, nil
	}
	target, err := targetOf(ctx, actor, g)
	if err != nil {
		return false, err
	} else if there, err := actor.Repo.Obtain(ctx, target, head); !there {
		return false, err
	}
	return actor.Repo.Covers(ctx, head, commit)
}

// stillHas reports whether a head has the flow's base, which a mere update of the change does not rid it of.
func stillHas(ctx context.Context, actor *executor.Actor, flow prflow.Flow, head string) (bool, error) {
	for _, same := range append([]string{head}, flow.Head.Same...) {
		if has, err := actor.Repo.IsAncestor(ctx, flow.Base(), same); has || err != nil {
			return has, err
		}
	}
	return false, nil
}
