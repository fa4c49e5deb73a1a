package answer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/lineage"
	"docket/domain/step"
	"docket/projections"
	"docket/projections/query"
	"docket/projections/table"
)

// printed keeps the commits that can be looked for by content, and returns the filter for their repository.
func (t *tracer) printed(ctx context.Context, ids []string) (_ []lineage.Print, within query.Filter, err error) {
	var prints []lineage.Print
	for _, id := range ids {
		if p, ok := t.prints[id]; ok {
			prints = append(prints, p)
		}
	}
	if len(prints) == 0 {
		return nil, within, nil
	} else if t.clone != nil {
		within, err = t.clone.Events(ctx)
		return prints, within, err
	}
	for _, p := range prints {
		if m := t.made[p.Commit]; m != nil {
			within.Repos, within.Remotes = append(within.Repos, m.at.Repo), append(within.Remotes, m.at.Names()...)
		}
	}
	return prints, within, nil
}

// byPatch finds the commit that made the very same change, however long ago.
func (t *tracer) byPatch(ctx context.Context, ids []string) error {
	prints, within, err := t.printed(ctx, ids)
	if err != nil {
		return err
	}
	var patches []string
	for _, p := range prints {
		patches = append(patches, p.Patch)
	}
	err = t.load(ctx, within, patches...)
	for _, p := range prints {
		originals := slices.DeleteFunc(slices.Clone(t.patched[p.Patch]), func(id string) bool {
			return id == p.Commit || t.made[id].replayed || p.Precedes(t.prints[id])
		})
		if len(originals) > 0 {
			t.found(p.Commit, t.likeliest(p, originals))
		}
	}
	return err
}

// likeliest picks, among commits with one change, the one that p was made from.
func (t *tracer) likeliest(p lineage.Print, ids []string) string {
	slices.SortFunc(ids, func(a, b string) int { return projections.Chronologically(t.made[b].at, t.made[a].at) })
	return ids[max(slices.IndexFunc(ids, func(id string) bool { return p.Resembles(t.prints[id]) }), 0)]
}

// margin is how many events about commits are searched on either side of the time
// in which the wanted ones were authored.
const margin = 300

// byNeighbours searches the commits of about the same time for what no index can
// find: the parts of a squash, a commit that was changed, and one of format 1.
func (t *tracer) byNeighbours(ctx context.Context, ids []string) error {
	prints, within, err := t.printed(ctx, ids)
	if err != nil || len(prints) == 0 {
		return err
	}
	histories, err := t.historiesAround(ctx, within, lineage.IDs(prints))
	if err != nil {
		return err
	}
	byPatch, byBirth, byHeading := map[string]string{}, map[string][]lineage.Print{}, map[string][]lineage.Print{}
	for _, old := range slices.Concat(histories...) {
		if m := t.made[old.Commit]; !old.Replayed && (m == nil || !m.replayed) {
			byPatch[old.Patch], byHeading[old.Heading] = old.Commit, append(byHeading[old.Heading], old)
		}
		byBirth[old.Birth] = append(byBirth[old.Birth], old)
	}
	delete(byPatch, "")
	squashes := lineage.Squashes(prints, histories...)
	for _, p := range prints {
		parts := lineage.IDs(squashes[p.Commit])
		switch original := byPatch[p.Patch]; {
		case original != "" && original != p.Commit && !p.Precedes(t.prints[original]):
			t.found(p.Commit, original)
		case len(parts) > 0 && !slices.Contains(parts, p.Commit) && !p.Precedes(t.prints[parts[0]]):
			t.found(p.Commit, parts...)
		case t.descents[p.Commit] == nil:
			t.byAuthorship(ctx, p, byBirth[p.Birth])
		}
		if t.descents[p.Commit] == nil && t.made[p.Commit] == nil {
			t.byMessage(ctx, p, byHeading)
		}
	}
	return nil
}

// byAuthorship takes no new commit for a copy just because it was made in the same second.
func (t *tracer) byAuthorship(ctx context.Context, p lineage.Print, born []lineage.Print) {
	born = slices.DeleteFunc(slices.Clone(born), func(old lineage.Print) bool { return old.Commit == p.Commit })
	slices.Reverse(born)
	old := lineage.Resembling(p, born)
	if c := t.commits[p.Commit]; old == nil || t.made[p.Commit] == nil && c.Committed.Equal(c.Authored) && !t.clone.Rewrote(ctx, p.Commit) {
		return
	}
	t.descents[p.Commit] = &Descent{lineage.IDs(old), ByAuthorship, Changed}
	if p.Equals(old...) {
		t.descents[p.Commit].Content = Same
	}
}

// byMessage finds the agents' parts of a squash that holds somebody else's too, so that it does not pass
// for theirs alone. A commit that is already in its history is only being mentioned.
func (t *tracer) byMessage(ctx context.Context, p lineage.Print, byHeading map[string][]lineage.Print) {
	var parts []string
	for _, heading := range t.commits[p.Commit].Headings() {
		earlier := slices.DeleteFunc(slices.Clone(byHeading[heading]), func(old lineage.Print) bool { return old.Date > p.Date })
		if len(earlier) == 0 {
			continue
		}
		part := earlier[len(earlier)-1].Commit
		if landed, err := t.clone.IsAncestor(ctx, part, p.Commit); err == nil && !landed && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) > 0 {
		slices.SortStableFunc(parts, func(a, b string) int { return cmp.Compare(t.prints[a].Date, t.prints[b].Date) })
		t.descents[p.Commit] = &Descent{parts, ByMessage, Changed}
	}
}

// historiesAround returns, for each working tree, the agents' commits around those.
func (t *tracer) historiesAround(ctx context.Context, within query.Filter, ids []string) (histories [][]lineage.Print, _ error) {
	var times []time.Time
	for _, id := range ids {
		times = append(times, t.authored(id))
	}
	within.AnyOf = []string{table.PrintLabel, table.TypeLabel(step.Built{}.Type()), table.TypeLabel(guard.Finished{}.Type()), table.TypeLabel(journal.Unpermitted{}.Type())}
	entries, err := t.log.Around(ctx, within, slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare), margin)
	if err != nil {
		return nil, err
	}
	var all []string
	made := map[string][]string{}
	for _, entry := range entries {
		ids, prints := madeBy(entry)
		t.notePrints(prints)
		tree := entry.Origin + "\x00" + entry.Repo
		made[tree], all = append(made[tree], ids...), append(all, ids...)
	}
	err = t.print(ctx, all)
	for _, tree := range slices.Sorted(maps.Keys(made)) {
		var history []lineage.Print
		for _, id := range slices.Compact(made[tree]) {
			if p, ok := t.prints[id]; ok {
				history = append(history, p)
			}
		}
		histories = append(histories, history)
	}
	return histories, err
}

// madeBy returns the commits that an event says an agent made, and the prints that it has of them.
func madeBy(e projections.Entry) ([]string, []lineage.Print) {
	switch event := e.Event().(type) {
	case step.Built:
		return []string{event.Commit}, nil
	case step.Finished:
		return lineage.IDs(event.Prints), event.Prints
	case guard.Finished:
		return event.Commits, event.Prints
	case journal.Stepped:
		return lineage.IDs(event.Prints), event.Prints
	case journal.Unpermitted:
		return event.Commits, event.Prints
	}
	return nil, nil
}
