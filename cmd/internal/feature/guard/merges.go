package guard

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
)

// merged reads from the forge each request that the command was to merge.
func (w *watched) merged(ctx context.Context, eng *engine.Engine, succeeded bool) (all []guard.Merged) {
	ctx, cancel := context.WithTimeout(ctx, 2*remoteTimeout)
	defer cancel()
	for _, f := range w.merges[:min(len(w.merges), mostSurveyed)] {
		read, err := readRequest(ctx, executor.New(eng, w.repo), f)
		if err != nil {
			eng.Log().Warn("cannot read the request that a command was to merge", "request", f.Request, "error", err)
			continue
		}
		known := slices.ContainsFunc(all, func(m guard.Merged) bool { return m.Request.Ref == read.Ref })
		if !known && (read.State == change.Merged || read.State == change.Open && succeeded) {
			all = append(all, guard.Merged{Request: read.Request, Commits: w.commitsOf(ctx, read.Request), Reviews: change.Standing(read.Reviews)})
		}
	}
	return all
}

func (w *watched) commitsOf(ctx context.Context, request change.Request) []string {
	var targets []string
	for name, tip := range w.tracking {
		if strings.HasSuffix(name, "/"+request.TargetBranch) {
			targets = append(targets, tip)
		}
	}
	if len(targets) == 0 {
		return nil
	}
	return w.repo.Between(ctx, request.Head, targets...)
}

func readRequest(ctx context.Context, actor *executor.Actor, f guard.Finding) (change.Snapshot, error) {
	ref, err := requestOf(ctx, actor, f)
	if err != nil {
		return change.Snapshot{}, err
	}
	client, err := actor.Forge(ctx, ref.Repo)
	if err != nil {
		return change.Snapshot{}, err
	}
	return client.Snapshot(ctx, ref.Number)
}

// requestOf finds the request that a command names by its number, link or branch,
// on the clone's own forge.
func requestOf(ctx context.Context, actor *executor.Actor, f guard.Finding) (change.Ref, error) {
	dest, err := actor.Locate(ctx, f.Branch)
	if err != nil {
		return change.Ref{}, err
	}
	if link, err := change.ParseLink(f.Request); err == nil && link.Host == dest.Repo.Host {
		dest.Repo.Project = link.Project
		return dest.Repo.Ref(link.Number), nil
	}
	if f.Repository != "" {
		dest.Repo.Project = strings.TrimPrefix(strings.TrimPrefix(f.Repository, dest.Repo.Root()+"/"), dest.Repo.Host+"/")
	}
	if number, err := strconv.Atoi(strings.TrimLeft(f.Request, "#!")); err == nil {
		return dest.Repo.Ref(number), nil
	}
	dest.Branch = f.Request
	requests, err := actor.Requests(ctx, dest)
	if err != nil {
		return change.Ref{}, err
	} else if len(requests) == 0 {
		return change.Ref{}, domain.Refuse("no-request", "The branch %s has no request.", domain.OneLine(f.Request))
	}
	return requests[0].Ref, nil
}
