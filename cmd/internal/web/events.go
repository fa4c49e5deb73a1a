package web

import (
	"context"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/table"
	"docket/projections/view"
)

// filesShown is how many of a hit's files are named.
const filesShown = 12

// event is a row of a timeline, with what a search shows of its commits and files.
type event struct {
	view.Row
	Hits []hit

	entry projections.Entry
}

type hit struct {
	Message string
	// Files has those that were searched for first, and leaves out More.
	Files []domain.Path
	More  int
}

func eventsOf(entries []projections.Entry) (events []event) {
	timeline := view.Timeline{AsHappened: true}
	for _, entry := range entries {
		events = append(events, event{Row: timeline.Row(entry), entry: entry})
	}
	return events
}

// stretches groups a timeline's rows. The first of each group has the heading.
func stretches(events []event) (all [][]event) {
	for _, e := range events {
		if e.Heading != nil {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], e)
	}
	return all
}

func timelineOf(entries []projections.Entry) [][]event {
	return stretches(eventsOf(projections.AsHappened(entries)))
}

func newestFirst(entries []projections.Entry) []projections.Entry {
	entries = projections.AsHappened(entries)
	slices.Reverse(entries)
	return entries
}

// addCommits gives each commit's message and files to the first event that is about it.
func (s *site) addCommits(ctx context.Context, events []event, words string) {
	shown, plans := map[step.Position]bool{}, map[string][]step.Step{}
	for i := range events {
		e, id := &events[i], events[i].entry.Proposal()
		at, isStep := e.entry.Step()
		switch recorded := e.entry.Event().(type) {
		case journal.Stepped:
			e.Hits = []hit{hitOf("", pathsOf(recorded.Files, func(c journal.Change) domain.Path { return c.Path }), words)}
		case herald.Proposed:
			plans[id] = recorded.Steps
		case prflow.Planned:
			plans[id] = recorded.Steps
		default:
			if !isStep {
				continue
			} else if _, known := plans[id]; !known {
				plans[id] = s.planOf(ctx, id)
			}
		}
		for index, planned := range plans[id] {
			if position := (step.Position{Proposal: id, Index: index}); !shown[position] && (!isStep || at.Index == index) {
				shown[position], e.Hits = true, append(e.Hits, hitsIn(planned, words)...)
			}
		}
	}
}

// planOf returns nothing for a proposal that cannot be read, as after it was pruned.
func (s *site) planOf(ctx context.Context, proposal string) []step.Step {
	if found, _ := answer.Show(ctx, s.log, proposal, 0); found.Proposal != nil {
		return found.Proposal.Steps
	}
	return nil
}

func hitsIn(planned step.Step, words string) (hits []hit) {
	if r := planned.Request; r != nil {
		return []hit{{Message: strings.TrimSpace(r.Title + "\n\n" + r.Description)}}
	}
	for _, commit := range step.CommitsOf([]step.Step{planned}) {
		hits = append(hits, hitOf(commit.Message, pathsOf(commit.Files, func(f step.File) domain.Path { return f.Path }), words))
	}
	return hits
}

func pathsOf[T any](items []T, path func(T) domain.Path) (paths []domain.Path) {
	for _, item := range items {
		paths = append(paths, path(item))
	}
	return paths
}

func hitOf(message string, files []domain.Path, words string) hit {
	slices.SortStableFunc(files, func(a, b domain.Path) int { return missing(words, string(a)) - missing(words, string(b)) })
	shown := min(len(files), filesShown)
	return hit{Message: strings.TrimSpace(message), Files: files[:shown], More: len(files) - shown}
}

// missing counts the words that text lacks.
func missing(words, text string) (count int) {
	text = strings.ToLower(text)
	table.EachWord(words, func(word string) {
		if !strings.Contains(text, word) {
			count++
		}
	})
	return count
}
