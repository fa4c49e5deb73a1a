package answer

import (
	"context"
	"slices"
	"time"

	"docket/domain/lineage"
	"docket/projections/query"
)

// Clone is the repository that is asked about.
type Clone interface {
	// Present returns those of the commits that it has, and Prints their prints.
	Present(ctx context.Context, ids ...string) ([]lineage.Commit, error)
	Prints(ctx context.Context, ids ...string) ([]lineage.Print, error)
	// Rewrote reports whether it knows that a commit was made from another.
	Rewrote(ctx context.Context, commit string) bool
	IsAncestor(ctx context.Context, ancestor, descendant string) (bool, error)
	// Events picks those of the repository, on any machine.
	Events(ctx context.Context) (query.Filter, error)
}

// Descent is what a commit was made from.
type Descent struct {
	// From lists the earlier commits, oldest first.
	From []string `json:"from"`
	// Followed is how they were found, and Content how the commit's compares with theirs.
	Followed Followed `json:"followed"`
	Content  Content  `json:"content"`
}

// Followed is how a commit was traced to earlier ones.
type Followed string

// The ways, from the surest down.
const (
	// ByIDs is for a rewrite or a merge whose old and new ids Docket saw.
	ByIDs     Followed = "ids"
	ByContent Followed = "content"
	// ByAuthorship is for the author, date and subject or parent that an amend or a rebase keeps.
	ByAuthorship Followed = "authorship"
	// ByMessage is for a squash that lists the subjects of its parts, and holds more than they do.
	ByMessage Followed = "message"
)

// Content is how a commit's changes compare with those of its sources.
type Content string

// The results. Unchecked is for a commit that neither the log nor the clone can describe.
const (
	Same      Content = "same"
	Changed   Content = "changed"
	Unchecked Content = "unchecked"
)

// tracer follows commits back to the acts that made them. It asks about all of
// them at once, so that many take few more queries and processes than one.
type tracer struct {
	*records
	// clone is nil outside a repository.
	clone    Clone
	commits  map[string]lineage.Commit
	descents map[string]*Descent
	traced   map[string]bool
	accounts map[string]*Account
}

func newTracer(l *query.Log, clone Clone, known ...lineage.Commit) *tracer {
	t := &tracer{
		records: newRecords(l), clone: clone,
		commits: map[string]lineage.Commit{}, descents: map[string]*Descent{}, traced: map[string]bool{}, accounts: map[string]*Account{},
	}
	for _, c := range known {
		t.commits[c.ID] = c
	}
	return t
}

func (t *tracer) trace(ctx context.Context, ids ...string) error {
	for len(ids) > 0 {
		if err := t.load(ctx, query.Filter{}, ids...); err != nil {
			return err
		}
		copies := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			traced, m := t.traced[id], t.made[id]
			t.traced[id] = true
			return traced || m != nil && !m.replayed && len(m.replaces) == 0
		})
		if err := t.descend(ctx, copies); err != nil {
			return err
		}
		ids = nil
		for _, id := range copies {
			if d := t.descents[id]; d != nil {
				ids = append(ids, d.From...)
			}
		}
	}
	return nil
}

// descend tries each way of finding sources on the commits that have none yet.
func (t *tracer) descend(ctx context.Context, ids []string) error {
	for _, way := range []func(context.Context, []string) error{t.byRecord, t.byPatch, t.byNeighbours} {
		open := slices.DeleteFunc(slices.Clone(ids), t.settled)
		if len(open) == 0 {
			break
		} else if err := way(ctx, open); err != nil {
			return err
		}
	}
	return nil
}

// settled reports whether no better source can be found for a commit.
func (t *tracer) settled(id string) bool {
	m, d := t.made[id], t.descents[id]
	return len(t.commits[id].Parents) > 1 && m == nil || d != nil && (d.Content == Same || m != nil && !m.replayed)
}

// recorded returns the commits that the log says a commit was made from, oldest first.
func (t *tracer) recorded(id string) []string {
	if m := t.made[id]; m != nil {
		return m.replaces
	}
	r := t.mergedAs[id]
	if r == nil || r.head == id {
		return nil
	}
	from := slices.Clone(r.commits)
	slices.Reverse(from)
	if r.head != "" && !slices.Contains(from, r.head) {
		from = append(from, r.head)
	}
	return from
}

func (t *tracer) byRecord(ctx context.Context, ids []string) error {
	var sources []string
	for _, id := range ids {
		sources = append(sources, t.recorded(id)...)
	}
	if err := t.load(ctx, query.Filter{}, sources...); err != nil {
		return err
	} else if err := t.print(ctx, append(sources, ids...)); err != nil {
		return err
	}
	for _, id := range ids {
		if from := t.recorded(id); len(from) > 0 && !t.settled(id) {
			t.descents[id] = t.compare(id, from)
		}
	}
	return nil
}

// compare narrows a merge by rebasing down to the one commit that it copied.
func (t *tracer) compare(id string, from []string) *Descent {
	var parts []lineage.Print
	p, printed := t.prints[id]
	for _, source := range from {
		if part, ok := t.prints[source]; ok {
			parts = append(parts, part)
		}
	}
	whole := printed && len(parts) == len(from)
	if whole && p.Equals(parts...) {
		return &Descent{from, ByIDs, Same}
	} else if i := slices.IndexFunc(parts, func(part lineage.Print) bool { return p.Patch != "" && p.Equals(part) }); i >= 0 {
		return &Descent{[]string{parts[i].Commit}, ByIDs, Same}
	} else if whole {
		return &Descent{from, ByIDs, Changed}
	}
	return &Descent{from, ByIDs, Unchecked}
}

// print has git work out the prints that the log lacks.
func (t *tracer) print(ctx context.Context, ids []string) error {
	if t.clone == nil {
		return nil
	}
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool { return t.prints[id].Commit != "" })
	if unknown := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return t.commits[id].ID != "" }); len(unknown) > 0 {
		present, err := t.clone.Present(ctx, unknown...)
		if err != nil {
			return err
		}
		for _, c := range present {
			t.commits[c.ID] = c
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return t.commits[id].ID == "" })
	// Git reads a commit fastest just after its child.
	slices.SortStableFunc(ids, func(a, b string) int { return t.commits[b].Committed.Compare(t.commits[a].Committed) })
	prints, err := t.clone.Prints(ctx, ids...)
	t.notePrints(prints)
	return err
}

// found notes sources that have just the commit's content.
func (t *tracer) found(id string, from ...string) {
	followed := ByContent
	if recorded := t.recorded(id); slices.Contains(recorded, from[len(from)-1]) {
		followed = ByIDs
	}
	t.descents[id] = &Descent{from, followed, Same}
}

// authored returns when the work of a commit was first committed.
func (t *tracer) authored(id string) time.Time {
	if c, known := t.commits[id]; known || t.made[id] == nil {
		return c.Authored
	}
	return t.made[id].at.Time
}
