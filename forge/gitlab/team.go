package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
	"docket/forge"
)

const rereviewMutation = `mutation Rereview($path: ID!, $iid: String!, $user: UserID!) {
  mergeRequestReviewerRereview(input: {projectPath: $path, iid: $iid, userId: $user}) { errors }
}`

// Resolve implements forge.Reviews.
func (c *Client) Resolve(ctx context.Context, number int, comment change.Comment) error {
	project, err := c.id(ctx, c.repo.Project)
	if err != nil {
		return err
	}
	_, _, err = c.api.Discussions.ResolveMergeRequestDiscussion(project, int64(number), comment.Thread,
		&api.ResolveMergeRequestDiscussionOptions{Resolved: new(true)}, api.WithContext(ctx))
	return c.conn.WriteError(ctx, err)
}

// AskReview implements forge.Reviews. A call replaces the reviewers, so it names those there are too.
func (c *Client) AskReview(ctx context.Context, number int, logins []string) error {
	mr, err := c.get(ctx, number)
	if err != nil {
		return err
	}
	var present, added, again []int64
	for _, reviewer := range mr.Reviewers {
		present = append(present, user(reviewer).ID)
	}
	for _, login := range logins {
		if id, err := c.userID(ctx, login); err != nil {
			return err
		} else if slices.Contains(present, id) {
			again = append(again, id)
		} else {
			added = append(added, id)
		}
	}
	if len(added) > 0 {
		err = c.setReviewers(ctx, mr, append(present, added...))
	}
	for i := 0; i < len(again) && err == nil; i++ {
		err = c.askAgain(ctx, mr, again[i])
	}
	return err
}

// Vet implements forge.Opener. GitLab takes any label.
func (c *Client) Vet(ctx context.Context, reviewers, _ []string) error {
	for _, login := range reviewers {
		if _, err := c.userID(ctx, login); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) userID(ctx context.Context, login string) (int64, error) {
	users, _, err := c.api.Users.ListUsers(&api.ListUsersOptions{Username: &login}, api.WithContext(ctx))
	if err != nil {
		return 0, c.conn.ReadError(ctx, err)
	} else if len(users) != 1 {
		return 0, c.conn.Fail(forge.ErrRefused, fmt.Sprintf("there is no user %q, and only users can be reviewers", login))
	}
	return users[0].ID, nil
}

// setReviewers reads the reply, because GitLab leaves out in silence whom it does not take.
func (c *Client) setReviewers(ctx context.Context, mr *api.MergeRequest, ids []int64) error {
	after, _, err := c.api.MergeRequests.UpdateMergeRequest(mr.ProjectID, mr.IID, &api.UpdateMergeRequestOptions{ReviewerIDs: &ids}, api.WithContext(ctx))
	if err = completed(after, err); err == nil && len(after.Reviewers) < len(ids) {
		return c.conn.Fail(forge.ErrRefused, "it took only some of the reviewers. Each must be able to see the project, and the free tier allows one")
	}
	return c.conn.WriteError(ctx, err)
}

func (c *Client) askAgain(ctx context.Context, mr *api.MergeRequest, reviewer int64) error {
	project, err := c.project(ctx, mr.ProjectID)
	if err != nil {
		return err
	}
	var reply struct {
		Errors []struct{ Message string }
		Data   struct {
			MergeRequestReviewerRereview struct{ Errors []string }
		}
	}
	variables := map[string]string{"path": project.PathWithNamespace, "iid": fmt.Sprint(mr.IID), "user": fmt.Sprint("gid://gitlab/User/", reviewer)}
	if err := c.graphQL(ctx, rereviewMutation, variables, &reply); err != nil {
		return c.conn.WriteError(ctx, err)
	}
	reasons := reply.Data.MergeRequestReviewerRereview.Errors
	for _, failure := range reply.Errors {
		reasons = append(reasons, failure.Message)
	}
	if len(reasons) > 0 {
		return c.conn.Report(ctx, forge.ErrRefused, strings.Join(reasons, "; "))
	}
	return nil
}

// AddLabels implements forge.Finisher.
func (c *Client) AddLabels(ctx context.Context, number int, labels []string) error {
	return c.update(ctx, number, &api.UpdateMergeRequestOptions{AddLabels: new(api.LabelOptions(labels))})
}

// Retarget implements forge.Finisher.
func (c *Client) Retarget(ctx context.Context, number int, target string) error {
	return c.update(ctx, number, &api.UpdateMergeRequestOptions{TargetBranch: &target})
}

func (c *Client) update(ctx context.Context, number int, edit *api.UpdateMergeRequestOptions) error {
	project, err := c.id(ctx, c.repo.Project)
	if err != nil {
		return err
	}
	_, _, err = c.api.MergeRequests.UpdateMergeRequest(project, int64(number), edit, api.WithContext(ctx))
	return c.conn.WriteError(ctx, err)
}

// Onto implements forge.Opener.
func (c *Client) Onto(ctx context.Context, branch string) (requests []change.Request, _ error) {
	listed, err := c.list(ctx, api.ListProjectMergeRequestsOptions{TargetBranch: &branch, State: new("opened")})
	for _, mr := range listed {
		requests = append(requests, c.request(mr))
	}
	return requests, err
}
