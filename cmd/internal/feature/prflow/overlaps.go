package prflow

import (
	"context"
	"slices"

	"docket/cmd/internal/engine/executor"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge"
)

// overlaps is what the forge has said about a head's commits. That takes a call
// for each commit, so it is asked once.
type overlaps struct {
	head, target string
	commits      []string
	requests     []change.Overlap
}

// overlapsOf looks at the other requests that bear on merging this one.
func (f *Flow) overlapsOf(ctx context.Context, actor *executor.Actor, client forge.Forge, state prflow.State, read change.Snapshot) (s prflow.Stack, err error) {
	if read.Draft || state.Owner != "" {
		return state.Work.Stack, nil
	}
	var known overlaps
	f.locked(func() { known = f.overlaps })
	moved, commits := known.head != read.Head || known.target != read.TargetBranch, known.commits
	if moved || len(state.Work.Beneath) > 0 { // The target can gain the shared commits some other way.
		if commits, err = actor.Repo.Added(ctx, read.Head, read.TargetBranch); err != nil {
			return s, err
		}
	}
	if moved || !slices.Equal(commits, known.commits) {
		known = overlaps{head: read.Head, target: read.TargetBranch, commits: commits}
		if known.requests, err = client.Holding(ctx, commits); err != nil {
			return s, err
		}
		f.locked(func() { f.overlaps = known })
	}
	if s.Beneath, err = unmerged(ctx, actor, client, state.Grant, state.Under(known.requests, known.commits)); err != nil {
		return s, err
	}
	s.Landed, err = landed(ctx, actor, client, state, read)
	return s, err
}

// unmerged leaves out the requests that have merged with all the commits that they share with the flow's.
func unmerged(ctx context.Context, actor *executor.Actor, client forge.Poller, g *prflow.Granted, under []prflow.Beneath) (left []prflow.Beneath, _ error) {
	for _, other := range under {
		found, err := client.Poll(ctx, []int{other.Request.Number})
		if err != nil {
			return nil, err
		}
		request := found[other.Request.Number]
		if request.State == change.Merged {
			if kept, err := covers(ctx, actor, g, request.Head, other.Newest); err != nil {
				return nil, err
			} else if kept {
				continue
			}
		}
		other.Dropped = request.State == change.Merged
		other.Closed = request.State != change.Open && !other.Dropped
		left = append(left, other)
	}
	return left, nil
}

// landed returns the request by which the target has itself merged. A target
// that was worked on after that, before the change began, is a lasting branch.
func landed(ctx context.Context, actor *executor.Actor, client forge.Opener, state prflow.State, read change.Snapshot) (*prflow.Landed, error) {
	if change.IsTrunk(read.TargetBranch) {
		return nil, nil
	}
	dest, err := actor.Locate(ctx, state.Grant.Branch)
	if err != nil || dest.DefaultBranch == read.TargetBranch {
		return nil, err
	}
	requests, err := client.Find(ctx, change.Branches{Source: read.TargetBranch})
	if err != nil || len(requests) == 0 || firstOpen(requests) != nil {
		return nil, err
	}
	merged := requests[0]
	base, err := actor.Repo.ForkPoint(ctx, read.Head, read.TargetBranch)
	if lasting, _ := actor.Repo.IsAncestor(ctx, merged.Head, base); err != nil || lasting && base != merged.Head {
		return nil, err
	}
	return &prflow.Landed{Request: merged.Ref, Into: merged.TargetBranch}, nil
}
