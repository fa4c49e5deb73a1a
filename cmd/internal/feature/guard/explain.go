package guard

import (
	"cmp"
	"context"
	"strings"

	"docket/cmd/internal/engine/executor"
	"docket/domain/change"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/forge/local/git"
)

// explain also looks up what only a person needs to know. What cannot be found
// out is left unsaid.
func (v *survey) explain(ctx context.Context) guard.Explanation {
	for i := range v.findings[:min(len(v.findings), mostSurveyed)] {
		f, repo := &v.findings[i], v.repoOf(i)
		if repo == nil || f.Operands.Vague {
			continue
		}
		if f.Operands.Replay != (classify.Replay{}) && f.Operands.Head == "" {
			f.Dropped, _ = repo.WouldDrop(ctx, f.Operands.Replay)
		}
		listCommits(ctx, repo, f)
	}
	return guard.Explain(v.findings, v.dir)
}

// listCommits goes by the tracking branches, as git status does, but for what is overwritten.
func listCommits(ctx context.Context, repo *git.Repo, f *guard.Finding) {
	remoteCtx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	var sources []string
	for _, update := range f.Push.Updates[:min(len(f.Push.Updates), mostSurveyed)] {
		from := update.From
		if f.Operands.Head != "" && from == "refs/heads/"+f.Operands.Head {
			if tip, _ := repo.Resolve(ctx, from); tip == "" { // The command makes the branch first.
				from = classify.Current
			}
		}
		branch, _ := update.Branch()
		tracking := "refs/remotes/" + f.Push.Remote + "/" + branch
		if from != "" && update.Forced && f.Dropped.Count == 0 {
			tip, _ := repo.PushTip(remoteCtx, f.Push.Remote, update.To) // It has the commits that nobody has fetched.
			f.Dropped, _ = repo.Beyond(ctx, cmp.Or(tip, tracking), from)
		}
		if from != "" && len(f.Push.Updates) == 1 {
			if known, _ := repo.Resolve(ctx, tracking); known != "" {
				f.Outgoing, _ = repo.Beyond(ctx, from, known)
				return
			}
		}
		if from != "" {
			sources = append(sources, from)
		}
	}
	if len(sources) > 0 {
		f.Outgoing, _ = repo.Unpushed(ctx, f.Push.Remote, sources...)
	}
}

// noteMerged asks the forge whether the branch that the command adds to is done with.
func (v *survey) noteMerged(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout/2)
	defer cancel()
	asked := map[string]bool{}
	for i := range v.findings {
		f, repo := &v.findings[i], v.repoOf(i)
		branch := addedTo(*f)
		if repo != nil && branch != "" && !change.IsTrunk(branch) && !asked[branch] {
			asked[branch] = true
			f.Merged = mergedRequest(ctx, executor.New(v.engine, repo), branch)
		}
	}
}

func addedTo(f guard.Finding) string {
	if f.Kind == classify.Commit {
		return f.Branch
	} else if len(f.Push.Updates) == 1 && f.Push.Updates[0].From != "" {
		return strings.TrimPrefix(f.Push.Updates[0].To, "refs/heads/")
	}
	return ""
}

func mergedRequest(ctx context.Context, actor *executor.Actor, branch string) (url string) {
	requests, _ := actor.RequestsFrom(ctx, branch)
	for _, request := range requests {
		if request.State == change.Open {
			return ""
		}
		// A branch that has taken in its own merge has started afresh.
		if afresh, _ := actor.Repo.IsAncestor(ctx, request.MergeCommit, "refs/heads/"+branch); url == "" && (!afresh || request.MergeCommit == request.Head) {
			url = request.Ref.URL()
		}
	}
	return url
}
