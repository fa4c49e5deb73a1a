package answer

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/projections"
)

// Account says whether an agent made a commit, who allowed that and who reviewed it.
type Account struct {
	Status Status `json:"status"`
	// Agent and Model are empty in logs of format 1.
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	// Approval covers the commit. A squash may rest on More of them too.
	Approval *Approval  `json:"approval,omitempty"`
	More     []Approval `json:"moreApprovals,omitempty"`
	Descent  *Descent   `json:"descent,omitempty"`
	// Request is the link of the one that it was in, and Merge what allowed an agent to merge that.
	Request string    `json:"request,omitempty"`
	Reviews []Review  `json:"reviews,omitempty"`
	Merge   *Approval `json:"mergeApproval,omitempty"`

	// made is the event of its newest part that an agent made, and in its request.
	made *projections.Entry
	in   *request
}

// Status sums an account up.
type Status string

// The statuses.
const (
	// NoAgent means that the log has no agent making the commit, or what it was made from.
	NoAgent Status = "no-agent"
	Allowed Status = "allowed"
	// Altered is an agent's commit that was allowed, and that somebody else has changed since.
	Altered     Status = "changed"
	Unpermitted Status = "unpermitted"
	// Unknown is NoAgent for a commit of a time from which the log has been pruned.
	Unknown Status = "unknown"
)

// Review is a reviewer's last verdict, given once the commit was in the request.
type Review struct {
	Login   string         `json:"login"`
	Verdict change.Verdict `json:"verdict"`
}

// Approvals returns all that it rests on.
func (a Account) Approvals() []Approval {
	if a.Approval == nil {
		return nil
	}
	return append([]Approval{*a.Approval}, a.More...)
}

// Reviewers lists the reviews in an inert phrase.
func (a Account) Reviewers() string {
	var parts []string
	for _, r := range a.Reviews {
		parts = append(parts, domain.OneLine(strings.ReplaceAll(string(r.Verdict), "-", " ")+" by "+r.Login))
	}
	return strings.Join(parts, ", ")
}

// account sums up a commit that has been traced.
func (t *tracer) account(id string) *Account {
	if t.accounts[id] != nil {
		return t.accounts[id]
	}
	a := &Account{Status: NoAgent, Descent: t.descents[id]}
	t.accounts[id] = a // A commit that leads back to itself adds nothing.
	own, merged := t.made[id], t.mergedAs[id]
	var sources Account
	if a.Descent != nil {
		sources = t.sumOf(a.Descent.From)
	}
	if sources.made != nil && slices.ContainsFunc(a.Descent.From, t.isOthers) {
		a.Descent.Content = Changed
	}
	if own == nil && merged != nil && merged.head != id {
		own = merged.merge
	}
	switch {
	case t.made[id] != nil && !own.replayed, own != nil && len(t.commits[id].Parents) > 1:
		a.madeBy(own)
	case sources.made == nil:
	case a.Descent.Content != Changed || sources.Status == Unpermitted:
		sources.Descent = a.Descent
		*a = sources
	case own != nil:
		a.madeBy(own)
	default:
		a.Status, a.Agent, a.Model, a.made = Altered, sources.Agent, sources.Model, sources.made
	}
	a.in = cmp.Or(merged, t.requestOf[id])
	if a.in == nil && a.Descent != nil && a.Descent.Content != Changed {
		a.in = sources.in
	}
	a.noteRequest()
	return a
}

// isOthers reports whether a commit may hold changes that no agent made, and so no approval saw.
func (t *tracer) isOthers(id string) bool {
	p, printed := t.prints[id]
	return t.account(id).made == nil && (!printed || p.Patch != "")
}

func (a *Account) madeBy(m *making) {
	a.Status, a.Agent, a.Model, a.Approval, a.made = Allowed, m.at.Agent, m.at.Model, m.approval, &m.at
	if m.approval == nil {
		a.Status = Unpermitted
	}
}

// sumOf is as bad as the worst of the parts.
func (t *tracer) sumOf(ids []string) (sum Account) {
	var approvals []Approval
	order := []Status{"", NoAgent, Allowed, Altered, Unpermitted}
	for _, id := range ids {
		part := t.account(id)
		sum.Status = order[max(slices.Index(order, sum.Status), slices.Index(order, part.Status))]
		sum.in = cmp.Or(part.in, sum.in)
		if part.made != nil {
			sum.Agent, sum.Model, sum.made = part.Agent, part.Model, part.made
		}
		for _, approval := range part.Approvals() {
			if !slices.ContainsFunc(approvals, func(a Approval) bool { return a.Origin == approval.Origin && a.Seq == approval.Seq }) {
				approvals = append(approvals, approval)
			}
		}
	}
	if sum.Status == Allowed {
		sum.Approval, sum.More = &approvals[0], approvals[1:]
	}
	return sum
}

// noteRequest leaves out the reviews from before the commit existed.
func (a *Account) noteRequest() {
	if a.in == nil {
		return
	}
	a.Request = a.in.url
	if a.in.merge != nil {
		a.Merge = a.in.merge.approval
	}
	var given []change.Review
	for _, r := range a.in.reviews {
		if a.made == nil || a.in.merge != nil && a.made == &a.in.merge.at || r.follows(*a.made, a.in.head) {
			given = append(given, r.Review)
		}
	}
	for _, r := range change.Standing(given) {
		a.Reviews = append(a.Reviews, Review{r.Author.Login, r.Verdict})
	}
}

// follows reports whether the review can have seen what an event made. One that
// no flow saw arrive counts if it was of the last head, or came later.
func (r review) follows(made projections.Entry, head string) bool {
	if !r.at.In(prflow.Machine.Kind) && r.Commit != head && !r.Time.IsZero() {
		return r.Time.After(made.Time)
	}
	return projections.Chronologically(made, r.at) < 0
}
