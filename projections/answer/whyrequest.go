package answer

import (
	"context"
	"slices"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
	"docket/projections/query"
)

// WhyRequest tells the story of a request and its commits.
func WhyRequest(ctx context.Context, l *query.Log, ref change.Ref) (Story, error) {
	t := newTelling(l)
	if err := t.addRequest(ctx, ref, true); err != nil {
		return Story{}, err
	} else if len(t.events) == 0 {
		return Story{}, domain.Refuse("no-record", "Docket has no record of %s. It neither opened nor watched it.", ref.URL())
	}
	return t.conclude(), nil
}

// addRequest adds a request's opening, reviews and end, and if whole, the making
// of all its commits too.
func (t *telling) addRequest(ctx context.Context, ref change.Ref, whole bool) error {
	episodes, err := t.log.RequestEpisodes(ctx, ref, "")
	if err != nil {
		return err
	}
	commits := map[string]bool{}
	for _, episode := range episodes {
		for _, id := range t.addRequestEpisode(episode, whole) {
			commits[id] = whole && id != ""
		}
	}
	for id, wanted := range commits {
		if !wanted || id == t.Commit {
			continue
		}
		mentions, _, err := t.mentions(ctx, id)
		if err == nil {
			_, err = t.addCommit(ctx, id, slices.DeleteFunc(mentions, func(e projections.Entry) bool { return !makesCommit(e) }))
		}
		if err != nil {
			return err
		}
	}
	t.answerForRequest(ref, episodes)
	return nil
}

func makesCommit(e projections.Entry) bool {
	return e.Type == step.Built{}.Type() || e.In(guard.Machine.Kind) || e.In(journal.Machine.Kind)
}

// addRequestEpisode returns the commits that the episode put in the request.
func (t *telling) addRequestEpisode(episode []projections.Entry, whole bool) (commits []string) {
	var plan step.Sequence
	for _, entry := range episode {
		plan = prflow.Follow(plan, entry.Event())
		if (entry.Proposal() == "" || isEdit(plan)) && shapesRequest(entry) {
			t.add(entry)
			commits = append(commits, commitsOf(entry)...)
		}
	}
	for _, p := range proposalsOf(episode) {
		if outgoing, pushed := p.outgoing(); p.opened() || whole && pushed {
			t.add(p.events...)
			commits = append(commits, outgoing...)
		}
	}
	return commits
}

func shapesRequest(e projections.Entry) bool {
	switch e.Event().(type) {
	case prflow.Observed, prflow.Worked, prflow.Reported, prflow.Relayed, prflow.Switched, prflow.Declined, watch.Stalled, watch.Paused, watch.Resumed:
		return false
	}
	return e.In(prflow.Machine.Kind) || e.In(watch.Machine.Kind) || e.In(guard.Machine.Kind) || e.Ending() != ""
}

func requestIn(entries []projections.Entry) (request *change.Request) {
	for _, entry := range entries {
		if named := entry.Request(); named != nil {
			request = named
		}
	}
	return request
}
