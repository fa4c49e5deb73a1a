//go:build ship

package forge_test

import (
	"path"
	"slices"
	"testing"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestGiteaCodeOwnerOfOtherFilesIsAskedByName(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	r.Push(reviewer, "main", "CODEOWNERS", "# .* @reviewer\r\ndocs/.* @reviewer\r\n!.*\\\\.md  @Outsider # all but text\r\n")
	n := r.Open("topic").Number
	r.RequestReview(author, n, reviewer)
	equal(t, "awaited", awaited(t, r.Request(n)), []string{"*outsider by author", "reviewer by author"})
}

func TestGiteaWriterInAHiddenTeam(t *testing.T) {
	t.Parallel()
	r := forgetest.NewInOrganization(t)
	client, n := r.Client(), r.Open("topic").Number
	access := func() (answers []change.Confirmation) {
		for _, comment := range reader(t, client, n)().Comments {
			answers = append(answers, must(client.Access(t.Context(), comment.Author))(t).Write)
		}
		return answers
	}
	r.Comment(reviewer, n, "Wait.")
	equal(t, "after a comment", access(), []change.Confirmation{change.Unconfirmed})
	r.RequestChanges(reviewer, n, "No.")
	equal(t, "after a verdict", access(), []change.Confirmation{change.Yes, change.Yes})
	r.RequestChanges(outsider, n, "No.")
	equal(t, "a reader stays unconfirmed", slices.Contains(access(), change.Unconfirmed), true)
}

func TestGiteaRefusalRevealsANeededApproval(t *testing.T) {
	t.Parallel()
	r := forgetest.New(t, change.Gitea)
	done(giteaAs(t, r, "owner").CreateBranchProtection("owner", path.Base(r.Project), api.CreateBranchProtectionOption{RuleName: "main", BlockOnOfficialReviewRequests: true}))(t)
	client, n, head := r.Client(), r.Open("topic").Number, r.Head("topic")
	read := reader(t, client, n)
	r.RequestReview(author, n, reviewer)
	equal(t, "needs approval, as far as can be read", read().NeedsApproval, false)
	fails(client.Merge(t.Context(), n, head, change.MethodSquash))(t, forge.ErrTransient)
	equal(t, "needs approval", read().NeedsApproval, true)
	fails(client.Merge(t.Context(), n, head, change.MethodSquash))(t, forge.ErrRefused)
	r.Approve(reviewer, n)
	equal(t, "once approved", read().NeedsApproval, false)
}
