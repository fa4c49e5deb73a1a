package forgetest

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge/local/gittest"
)

var giteaRepos atomic.Int64

var giteaAccess = map[Account]api.AccessMode{Author: api.AccessModeWrite, Reviewer: api.AccessModeWrite, Outsider: api.AccessModeRead}

// gitea is one test's view of the shared Gitea.
type gitea struct {
	http.Handler
	*giteaServer
	tb testing.TB
}

func newGitea(tb testing.TB) *gitea {
	tb.Helper()
	if testing.Short() {
		tb.Skip("Gitea is slow")
	}
	gittest.Need(tb, "gitea")
	server := must(sharedGitea())(tb)
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("Gitea's log:\n%s", server.log())
		}
	})
	proxy := httputil.NewSingleHostReverseProxy(server.url)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return &gitea{Handler: proxy, giteaServer: server, tb: tb}
}

// check ends the test if the last of an SDK call's results is an error.
func (g *gitea) check(results ...any) {
	g.tb.Helper()
	if err, failed := results[len(results)-1].(error); failed {
		g.tb.Fatalf("Gitea: %v", err)
	}
}

func split(project string) (account, name string) { return path.Dir(project), path.Base(project) }

func (g *gitea) Token(who Account) string { return g.tokens[who] }

func (g *gitea) Create() string {
	name := fmt.Sprintf("project-%d", giteaRepos.Add(1))
	g.check(g.as(owner).CreateRepo(api.CreateRepoOption{Name: name, Private: true, AutoInit: true, Readme: "Default", DefaultBranch: "main"}))
	for who, mode := range giteaAccess {
		g.check(g.as(owner).AddCollaborator(owner, name, who, api.AddCollaboratorOption{Permission: &mode}))
	}
	return owner + "/" + name
}

func (g *gitea) Fork(project string) string {
	account, name := split(project)
	g.check(g.as(Author).CreateFork(account, name, api.CreateForkOption{}))
	return Author + "/" + name
}

func (g *gitea) Rename(project, to string) string {
	account, name := split(project)
	to = fmt.Sprintf("%s-%d", to, giteaRepos.Add(1)) // Tests share the owner.
	g.check(g.as(owner).EditRepo(account, name, api.EditRepoOption{Name: &to}))
	return account + "/" + to
}

func (g *gitea) Head(project, branch string) string {
	account, name := split(project)
	refs, resp, err := g.as(owner).GetRepoRefs(account, name, "heads/"+branch)
	if resp == nil || resp.StatusCode != http.StatusNotFound {
		g.check(err)
	}
	for _, ref := range refs {
		if ref.Ref == "refs/heads/"+branch {
			return ref.Object.SHA
		}
	}
	return ""
}

func (g *gitea) Numbers(project string) (numbers []int) {
	account, name := split(project)
	for page := 1; page != 0; {
		pulls, resp, err := g.as(owner).ListRepoPullRequests(account, name, api.ListPullRequestsOptions{State: api.StateAll, ListOptions: api.ListOptions{Page: page}})
		g.check(err)
		for _, pr := range pulls {
			numbers = append(numbers, int(pr.Index))
		}
		page = resp.NextPage
	}
	slices.Sort(numbers)
	return numbers
}

func (g *gitea) Open(project string, who Account, branch, target string, draft bool) (number int) {
	account, name := split(project)
	title := "Change " + branch
	if draft {
		title = "WIP: " + title
	}
	var pr *api.PullRequest
	var err error
	g.check(eventually(func() error {
		var resp *api.Response
		pr, resp, err = g.as(who).CreatePullRequest(account, name, api.CreatePullRequestOption{Head: branch, Base: target, Title: title})
		if resp != nil && resp.StatusCode == http.StatusNotFound {
			return err
		}
		return nil
	}))
	g.check(err)
	return int(pr.Index)
}

func (g *gitea) pull(project string, number int) *api.PullRequest {
	account, name := split(project)
	pr, _, err := g.as(owner).GetPullRequest(account, name, int64(number))
	g.check(err)
	return pr
}

func (g *gitea) edit(project string, number int, edit api.EditPullRequestOption) {
	account, name := split(project)
	g.check(g.as(owner).EditPullRequest(account, name, int64(number), edit))
}

func (g *gitea) SetDraft(project string, number int, draft bool) {
	title := strings.TrimPrefix(g.pull(project, number).Title, "WIP: ")
	if draft {
		title = "WIP: " + title
	}
	g.edit(project, number, api.EditPullRequestOption{Title: title})
}

func (g *gitea) Close(project string, number int) {
	g.edit(project, number, api.EditPullRequestOption{State: new(api.StateClosed)})
}

func (g *gitea) Reopen(project string, number int) {
	g.edit(project, number, api.EditPullRequestOption{State: new(api.StateOpen)})
}

func (g *gitea) Merge(project string, number int) {
	account, name := split(project)
	g.check(eventually(func() error {
		merged, _, err := g.as(owner).MergePullRequest(account, name, int64(number), api.MergePullRequestOption{Style: api.MergeStyleMerge})
		if err == nil && !merged {
			err = errors.New("the merge was refused")
		}
		return err
	}))
}

func (g *gitea) review(project string, number int, who Account, review api.CreatePullReviewOptions) {
	account, name := split(project)
	review.CommitID = g.pull(project, number).Head.Sha
	g.check(g.as(who).CreatePullReview(account, name, int64(number), review))
}

func (g *gitea) Review(project string, number int, who Account, verdict change.Verdict, body string) {
	states := map[change.Verdict]api.ReviewStateType{change.Approved: api.ReviewStateApproved, change.ChangesRequested: api.ReviewStateRequestChanges}
	g.review(project, number, who, api.CreatePullReviewOptions{State: states[verdict], Body: body})
}

func (g *gitea) Dismiss(project string, number int, who Account) {
	account, name := split(project)
	reviews, _, err := g.as(owner).ListPullReviews(account, name, int64(number), api.ListPullReviewsOptions{})
	g.check(err)
	for _, r := range reviews {
		if r.Reviewer.UserName == who && r.State == api.ReviewStateRequestChanges && !r.Dismissed {
			g.check(g.as(owner).DismissPullReview(account, name, int64(number), r.ID, api.DismissPullReviewOptions{}))
		}
	}
}

func (g *gitea) Comment(project string, number int, who Account, file string, line int, body string) {
	if file != "" {
		comments := []api.CreatePullReviewComment{{Path: file, NewLineNum: int64(line), Body: body}}
		g.review(project, number, who, api.CreatePullReviewOptions{State: api.ReviewStateComment, Comments: comments})
		return
	}
	account, name := split(project)
	g.check(g.as(who).CreateIssueComment(account, name, int64(number), api.CreateIssueCommentOption{Body: body}))
}

func (g *gitea) SetCheck(project, commit string, check change.Check) {
	account, name := split(project)
	states := map[change.CheckState]api.StatusState{change.Pending: api.StatusPending, change.Passed: api.StatusSuccess, change.Failed: api.StatusFailure}
	g.check(g.as(owner).CreateStatus(account, name, commit, api.CreateStatusOption{
		Context: check.Name, State: states[check.State], TargetURL: check.URL, Description: check.Summary,
	}))
}
