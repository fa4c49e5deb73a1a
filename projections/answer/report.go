package answer

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/lineage"
	"docket/projections"
	"docket/projections/query"
)

// Reported is one commit of a report. Its Subject and Author are untrusted.
type Reported struct {
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	// ByAgent says that an agent made it, or what it was made from.
	ByAgent bool `json:"byAgent"`
	Account
}

// Report accounts for some commits, in their order.
type Report []Reported

// ReportOn accounts for commits of the clone.
func ReportOn(ctx context.Context, l *query.Log, clone Clone, commits []lineage.Commit) (Report, error) {
	t, ids := newTracer(l, clone, commits...), make([]string, len(commits))
	for i, c := range commits {
		ids[i] = c.ID
	}
	if err := t.trace(ctx, ids...); err != nil {
		return nil, err
	}
	pruned, err := PrunedBefore(ctx, l)
	if err != nil {
		return nil, err
	}
	report := make(Report, len(commits))
	for i, c := range commits {
		a := t.account(c.ID)
		report[i] = Reported{Commit: c.ID, Time: c.Committed, Author: c.Author, Subject: c.Subject, ByAgent: a.Status != NoAgent, Account: *a}
		if a.Status == NoAgent && c.Authored.Before(pruned) {
			report[i].Status = Unknown
		}
	}
	return report, nil
}

// Totals counts a report's commits. Allowed, Changed and Unpermitted add up to ByAgents,
// of which Reviewed have a review. Unknown are not among those.
type Totals struct{ Commits, ByAgents, Allowed, Changed, Unpermitted, Reviewed, Unknown int }

// Totals returns the report's.
func (r Report) Totals() Totals {
	counts, reviewed := map[Status]int{}, 0
	for i := range r {
		counts[r[i].Status]++
		if r[i].ByAgent && len(r[i].Reviews) > 0 {
			reviewed++
		}
	}
	return Totals{len(r), len(r) - counts[NoAgent] - counts[Unknown], counts[Allowed], counts[Altered], counts[Unpermitted], reviewed, counts[Unknown]}
}

func (t Totals) String() string {
	if t.Unknown > 0 {
		return fmt.Sprintf("%s The log is too short to tell of %d, because it was pruned.", t.known(), t.Unknown)
	}
	return t.known()
}

func (t Totals) known() string {
	if t.ByAgents == 0 {
		return domain.Count(t.Commits, "commit") + ", none of them an agent's as far as the log shows."
	}
	return fmt.Sprintf("%s, %d by an agent: %d allowed, %d changed since, %d with no permission; %d reviewed.",
		domain.Count(t.Commits, "commit"), t.ByAgents, t.Allowed, t.Changed, t.Unpermitted, t.Reviewed)
}

// Details says, in inert lines, what the log has of the commit.
func (a Account) Details() (lines []string) {
	byAgent := a.Status != NoAgent && a.Status != Unknown
	if byAgent {
		permission := map[Status]string{Unpermitted: "with no permission", Altered: "and changed since, beyond any approval"}[a.Status]
		lines = append(lines, "by "+cmp.Or(projections.Worker(a.Agent, a.Model), "an agent")+", "+cmp.Or(permission, domain.Some(a.Approvals(), 3)))
	}
	if d := a.Descent; d != nil && byAgent {
		lines = append(lines, fmt.Sprintf("from %s, followed by %s; content %s", domain.SomeIDs(d.From), d.Followed, d.Content))
	}
	if a.Request != "" {
		lines = append(lines, domain.OneLine("in "+a.Request+", "+cmp.Or(a.Reviewers(), "with no review in the log")))
	}
	return lines
}

// Columns names the cells of Rows.
var Columns = strings.Fields("commit time author subject status agent model approved_by login how words approved_at made_from followed content request reviews")

// Rows yields each commit's cells for a table. Several values in one have a comma between them.
func (r Report) Rows() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for _, c := range r {
			if !yield(c.row(), nil) {
				return
			}
		}
	}
}

func (r Reported) row() []string {
	var users, logins, hows, words, times []string
	for _, a := range r.Approvals() {
		users, logins = append(users, projections.Name(a.User, "", a.Origin)), append(logins, a.Login)
		hows, words, times = append(hows, a.How), append(words, a.Words), append(times, a.Time.Format(time.RFC3339))
	}
	var d Descent
	if r.Descent != nil {
		d = *r.Descent
	}
	list := func(items []string) string { return strings.Trim(strings.Join(items, ", "), ", ") }
	return []string{
		r.Commit, r.Time.Format(time.RFC3339), r.Author, r.Subject, string(r.Status), r.Agent, r.Model,
		list(users), list(logins), list(hows), list(words), list(times), list(d.From), string(d.Followed), string(d.Content), r.Request, r.Reviewers(),
	}
}
