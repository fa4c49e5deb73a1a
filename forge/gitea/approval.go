package gitea

import (
	"fmt"
	"slices"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge/internal/wire"
)

// approvalNeed is whether a request needs an approval, for as long as its basis is unchanged.
type approvalNeed struct {
	basis  string
	needed bool
}

// needsApproval counts the approvals, unless Gitea has refused to merge on these very ones.
func (c *Client) needsApproval(snapshot *change.Snapshot, branch *api.Branch, reviews []*api.PullReview) bool {
	approvals := slices.DeleteFunc(slices.Clone(reviews), func(r *api.PullReview) bool {
		return r.State != api.ReviewStateApproved || !r.Official || r.Dismissed
	})
	need := approvalNeed{
		basis:  fmt.Sprint(snapshot.Head, snapshot.Reviews, snapshot.Awaited, branch.Name, branch.Protected, branch.RequiredApprovals),
		needed: int64(len(approvals)) < branch.RequiredApprovals,
	}
	if last, ok := c.needs.Load(snapshot.Ref.Number); ok && last.(approvalNeed).basis == need.basis {
		need.needed = need.needed || last.(approvalNeed).needed
	}
	c.needs.Store(snapshot.Ref.Number, need)
	return need.needed
}

// learnNeed reports whether a refused merge is the first sign that an approval is
// needed. Only admins can read that a branch ignores stale approvals, or waits
// for the reviewers who were asked.
func (c *Client) learnNeed(number int, refusal error) bool {
	last, ok := c.needs.Load(number)
	if !ok || last.(approvalNeed).needed || !wire.Says(refusal, "enough approvals", "official review requests") {
		return false
	}
	c.needs.Store(number, approvalNeed{last.(approvalNeed).basis, true})
	return true
}
