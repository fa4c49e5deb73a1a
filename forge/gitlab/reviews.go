package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// Snapshot implements forge.Reviews.
func (c *Client) Snapshot(ctx context.Context, number int) (change.Snapshot, error) {
	mr, err := c.get(ctx, number)
	if err != nil {
		return change.Snapshot{}, err
	}
	snapshot := change.Snapshot{Request: c.request(&mr.BasicMergeRequest), Description: mr.Description}
	// The train's pipeline starts after a request has joined, and outlasts its leaving.
	snapshot.Queued = mr.MergeWhenPipelineSucceeds
	snapshot.MustResolve = !mr.BlockingDiscussionsResolved
	snapshot.Mergeability, snapshot.Blocker = mergeability(mr)
	if snapshot.Checks, err = c.checks(ctx, mr); err != nil {
		return change.Snapshot{}, err
	}
	if mr.DetailedMergeStatus == "ci_must_pass" && len(snapshot.Checks) == 0 {
		snapshot.RequiredChecks = []string{wholePipeline}
	}
	snapshot.Labels = append(snapshot.Labels, mr.Labels...)
	for range 2 { // A verdict that comes between the calls lacks its note, and would later pass for another.
		var history []*api.Note
		if snapshot.Comments, history, err = c.notes(ctx, mr); err == nil {
			err = c.addReviews(ctx, &snapshot, mr, history)
		}
		if err != nil {
			return change.Snapshot{}, err
		} else if !slices.ContainsFunc(snapshot.Reviews, func(r change.Review) bool { return r.Time.IsZero() }) {
			break
		}
	}
	return snapshot, nil
}

// notes returns what people wrote and what GitLab noted, each oldest first.
func (c *Client) notes(ctx context.Context, mr *api.MergeRequest) (comments []change.Comment, history []*api.Note, _ error) {
	discussions, err := all(ctx, c, func(page ...api.RequestOptionFunc) ([]*api.Discussion, *api.Response, error) {
		return c.api.Discussions.ListMergeRequestDiscussions(mr.ProjectID, mr.IID, &api.ListMergeRequestDiscussionsOptions{ListOptions: fullPages}, page...)
	})
	for _, discussion := range discussions {
		for _, note := range discussion.Notes {
			if note.System {
				history = append(history, note)
			} else {
				comments = append(comments, noteComment(mr, discussion, note))
			}
		}
	}
	wire.SortComments(comments)
	slices.SortFunc(history, func(a, b *api.Note) int { return cmp.Compare(a.ID, b.ID) })
	return comments, history, err
}

func noteComment(mr *api.MergeRequest, discussion *api.Discussion, note *api.Note) change.Comment {
	p := change.Comment{
		ID: "note-" + strconv.FormatInt(note.ID, 10), Author: author(note), Body: note.Body,
		URL: fmt.Sprintf("%s#note_%d", mr.WebURL, note.ID), Resolved: note.Resolved, Time: when(note.CreatedAt),
	}
	if note.Resolved {
		p.ResolvedBy = change.User{ID: note.ResolvedBy.ID, Login: note.ResolvedBy.Username}
	}
	// A reply would turn a lone comment into an unresolved thread, which can block the merge.
	if !discussion.IndividualNote {
		p.Thread = discussion.ID
	}
	if at := note.Position; at != nil {
		p.Path, p.Line = cmp.Or(at.NewPath, at.OldPath), int(cmp.Or(at.NewLine, -at.OldLine))
	}
	return p
}

func author(note *api.Note) change.User {
	return change.User{ID: note.Author.ID, Login: note.Author.Username}
}

func when(t *time.Time) time.Time { return *cmp.Or(t, &time.Time{}) }

// Answer implements forge.Reviews.
func (c *Client) Answer(ctx context.Context, number int, comment change.Comment, body string) error {
	project, err := c.id(ctx, c.repo.Project)
	if err != nil {
		return err
	}
	body = inert(body)
	var posted *api.Note
	if comment.Thread == "" {
		posted, _, err = c.api.Notes.CreateMergeRequestNote(project, int64(number), &api.CreateMergeRequestNoteOptions{Body: &body}, api.WithContext(ctx))
	} else {
		posted, _, err = c.api.Discussions.AddMergeRequestDiscussionNote(project, int64(number), comment.Thread,
			&api.AddMergeRequestDiscussionNoteOptions{Body: &body}, api.WithContext(ctx))
	}
	if err == nil && (posted == nil || posted.ID == 0) {
		err = wire.ErrIncomplete
	}
	return c.conn.WriteError(ctx, err)
}

func user(u *api.BasicUser) change.User {
	if u == nil {
		return change.User{}
	}
	return change.User{ID: u.ID, Login: u.Username}
}
