package executor

import (
	"context"
	"errors"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
	"docket/forge"
)

// PlanRequest returns the steps that push dest's branch and open a request for
// it, or reuse the open one. The proposal's source is set from dest.
func (a *Actor) PlanRequest(ctx context.Context, dest Destination, proposal change.Proposal) ([]step.Step, error) {
	proposal.Source, proposal.SourceProject = dest.Branch, dest.Fork
	proposal.Title = strings.TrimSpace(proposal.Title)
	switch {
	case proposal.Title == "" || strings.ContainsAny(proposal.Title, "\r\n"):
		return nil, domain.Refuse("bad-title", "A request needs a title of one line. Write one.")
	case proposal.Source == proposal.Target && dest.Fork == "":
		return nil, domain.Refuse("same-branch", "A request cannot merge %s into itself. Move the work to a new branch, or name another target.", domain.OneLine(proposal.Source))
	}
	if err := a.CheckText(proposal.Title, proposal.Description); err != nil {
		return nil, err
	}
	client, err := a.Forge(ctx, dest.Repo)
	if err != nil {
		return nil, err
	}
	preview := client.Preview(proposal)
	proposal.Title, proposal.Description = preview.Title, preview.Description
	request := step.Request{Repo: dest.Repo, Proposal: proposal, Call: preview.Call}

	push, err := a.PlanPush(ctx, dest, proposal.Target)
	if err != nil {
		return nil, err
	}
	if request.Existing, err = a.existing(ctx, request, push.Commit); err != nil {
		return nil, err
	}
	if request.Existing == nil && push.OutgoingCount == 0 {
		return nil, refuseNoOutgoing(request)
	}
	return []step.Step{{Push: &push}, {Request: &request}}, nil
}

// CheckOutgoing refuses a push for the default branch that would bring it
// nothing. The likely cause is a request that has merged, which it then names.
func (a *Actor) CheckOutgoing(ctx context.Context, dest Destination, push step.Push) error {
	if push.OutgoingCount > 0 {
		return nil
	}
	request := step.Request{Repo: dest.Repo}
	request.Branches = change.Branches{SourceProject: dest.Fork, Source: dest.Branch, Target: dest.DefaultBranch}
	if open, err := a.existing(ctx, request, push.Commit); open != nil || err != nil {
		return err
	}
	return refuseNoOutgoing(request)
}

func refuseNoOutgoing(request step.Request) error {
	return domain.Refuse("no-outgoing", "The branch %s has no commits that %s lacks, so there is nothing to request. Commit first.",
		domain.OneLine(request.Source), domain.OneLine(request.Target))
}

// Forge returns the client for a repository.
func (a *Actor) Forge(ctx context.Context, repo change.Repo) (forge.Forge, error) {
	forges, err := a.engine.Forges()
	if err != nil {
		return nil, err
	}
	return forges.Forge(ctx, repo)
}

// RequestsFrom returns the open and merged requests of a branch, newest first.
func (a *Actor) RequestsFrom(ctx context.Context, branch string) ([]change.Request, error) {
	dest, err := a.Locate(ctx, branch)
	if err != nil {
		return nil, err
	}
	return a.Requests(ctx, dest)
}

// Requests is RequestsFrom for a branch that has been located.
func (a *Actor) Requests(ctx context.Context, dest Destination) ([]change.Request, error) {
	request := step.Request{Repo: dest.Repo}
	request.Branches = change.Branches{SourceProject: dest.Fork, Source: dest.Branch}
	return a.find(ctx, request)
}

func (a *Actor) find(ctx context.Context, request step.Request) ([]change.Request, error) {
	client, err := a.Forge(ctx, request.Repo)
	if err != nil {
		return nil, err
	}
	return client.Find(ctx, request.Branches)
}

// existing returns the open request for the same branches, if there is one,
// and refuses if the work up to head belongs to one that has merged.
func (a *Actor) existing(ctx context.Context, request step.Request, head string) (*change.Request, error) {
	requests, err := a.find(ctx, request)
	if err != nil {
		return nil, err
	}
	return step.Reusable(requests, request.Target, func(commit string) bool {
		contained, _ := a.Repo.IsAncestor(ctx, commit, head) // in doubt, push nothing
		return contained
	})
}

func (a *Actor) open(ctx context.Context, seq step.Sequence, _ Recorder) (step.Finished, error) {
	request := *seq.Current().Request
	if request.Existing != nil {
		return a.reuse(ctx, request, domain.Refuse("request-closed", "%s is no longer open. Propose a new request.", domain.OneLine(request.Existing.URL)))
	}
	client, err := a.Forge(ctx, request.Repo)
	if err != nil {
		return step.Finished{}, err
	}
	opened, err := client.Create(ctx, request.Proposal)
	switch {
	case errors.Is(err, forge.ErrDuplicate):
		return a.reuse(ctx, request, err)
	case unanswered(ctx, err):
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookTimeout)
		defer cancel()
		found, lookErr := a.lookForRequest(ctx, seq)
		return found, errors.Join(err, lookErr)
	case err != nil:
		return step.Finished{}, err
	}
	a.engine.NoteAccount(request.Repo, opened.Author)
	finished := step.Finished{Outcome: step.Done, Request: &opened}
	if request.Draft && !opened.Draft {
		finished.Detail = "This repository has no drafts, so the request was opened as ready for review."
	}
	return finished, nil
}

func (a *Actor) reuse(ctx context.Context, request step.Request, otherwise error) (step.Finished, error) {
	requests, err := a.find(ctx, request)
	if err != nil {
		return step.Finished{}, err
	}
	if open, _ := step.Reusable(requests, request.Target, func(string) bool { return true }); open != nil {
		return step.Finished{Outcome: step.Done, Request: open, Reused: true}, nil
	}
	return step.Finished{}, otherwise
}

// lookForRequest finds out whether a request whose reply never came was opened.
// A look that fails need not be repeated: the next plan finds an open request.
func (a *Actor) lookForRequest(ctx context.Context, seq step.Sequence) (step.Finished, error) {
	request := *seq.Current().Request
	requests, err := a.find(ctx, request)
	if err != nil {
		return step.Finished{Outcome: step.Unknown, Detail: err.Error()}, nil
	}
	if found := seq.Opened(requests); found != nil {
		return step.Finished{Outcome: step.Done, Request: found, Reused: request.Existing != nil}, nil
	}
	return step.Finished{Outcome: step.Failed}, nil
}
