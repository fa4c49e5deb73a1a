package executor

import (
	"context"
	"errors"
	"slices"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
	"docket/forge"
)

// OpenRequest reads the open request from dest's branch into target. It returns nil if there is none.
func (a *Actor) OpenRequest(ctx context.Context, dest Destination, target string) (*change.Snapshot, error) {
	requests, err := a.Requests(ctx, dest)
	for _, request := range requests {
		if request.State == change.Open && request.TargetBranch == target {
			read, err := a.read(ctx, request.Ref)
			return &read, err
		}
	}
	return nil, err
}

func (a *Actor) read(ctx context.Context, ref change.Ref) (change.Snapshot, error) {
	client, err := a.Forge(ctx, ref.Repo)
	if err != nil {
		return change.Snapshot{}, err
	}
	return client.Snapshot(ctx, ref.Number)
}

// PlanEdits returns the steps that fulfil a wish once the request step has run. It
// refuses now what the forge would refuse after the user's yes.
func (a *Actor) PlanEdits(ctx context.Context, request step.Request, wish step.Wish) ([]step.Step, error) {
	edits, err := a.editsFor(ctx, request, wish)
	if err != nil {
		return nil, err
	}
	var reviewers, labels []string
	for _, edit := range edits {
		if edit.AskReview != nil {
			reviewers = edit.AskReview.Reviewers
		} else if edit.Label != nil {
			labels = edit.Label.Labels
		}
	}
	client, err := a.Forge(ctx, request.Repo)
	if err == nil {
		err = client.Vet(ctx, reviewers, labels)
	}
	if errors.Is(err, forge.ErrRefused) {
		err = domain.Refuse("unknown-name", "%v. Correct the name or leave it out, and propose again.", err)
	}
	return edits, err
}

func (a *Actor) editsFor(ctx context.Context, request step.Request, wish step.Wish) ([]step.Step, error) {
	if err := a.CheckText(append(slices.Clip(wish.Reviewers), wish.Labels...)...); err != nil {
		return nil, err
	} else if request.Existing == nil {
		var opened change.Snapshot
		opened.Ref.Repo, wish.Title, wish.Description = request.Repo, "", ""
		return wish.Edits(opened), nil
	}
	client, err := a.Forge(ctx, request.Repo)
	if err != nil {
		return nil, err
	}
	sent := client.Preview(change.Proposal{Title: wish.Title, Description: wish.Description})
	wish.Title, wish.Description = sent.Title, sent.Description
	now, err := client.Snapshot(ctx, request.Existing.Ref.Number)
	return wish.Edits(now), err
}
