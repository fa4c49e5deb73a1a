package answer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
	"docket/projections/query"
)

// Story is the chain of events behind a commit or a request.
type Story struct {
	Commit string `json:"commit,omitempty"`
	// Subject is the first line of the commit's message, if the log has it.
	Subject string `json:"subject,omitempty"`
	// Request is as Docket last saw it.
	Request *change.Request `json:"request,omitempty"`
	// Answer says who allowed what, in inert lines.
	Answer []string            `json:"answer"`
	Events []projections.Entry `json:"events"`
}

// telling gathers a story.
type telling struct {
	Story
	log    *query.Log
	origin string
	events map[projections.Address]projections.Entry
}

// WhyCommit tells the story of the commit whose id starts so. With an origin, it
// uses only that origin's events.
func WhyCommit(ctx context.Context, l *query.Log, id, origin string) (Story, error) {
	t := &telling{log: l, origin: origin, events: map[projections.Address]projections.Entry{}}
	mentions, ids, err := t.mentions(ctx, id)
	switch {
	case err != nil:
		return Story{}, err
	case len(ids) == 0:
		return Story{}, domain.Refuse("no-record", "Docket has no record of commit %s. It was made without Docket, or is an amended or rebased copy of another.", domain.ShortID(id))
	case len(ids) > 1:
		return Story{}, domain.Refuse("ambiguous", "%s could be %s. Give more of the id.", id, strings.Join(ids, " or "))
	}
	t.Commit = ids[0]
	request, err := t.addCommit(ctx, t.Commit, mentions)
	if err == nil && request != nil {
		merge := slices.ContainsFunc(mentions, func(e projections.Entry) bool { return mergeCommit(e) == t.Commit })
		err = t.addRequest(ctx, request.Ref, merge)
	}
	return t.finish(), err
}

// WhyRequest tells the story of a request and its commits.
func WhyRequest(ctx context.Context, l *query.Log, ref change.Ref, origin string) (Story, error) {
	t := &telling{log: l, origin: origin, events: map[projections.Address]projections.Entry{}}
	if err := t.addRequest(ctx, ref, true); err != nil {
		return Story{}, err
	} else if len(t.events) == 0 {
		return Story{}, domain.Refuse("no-record", "Docket has no record of %s. It neither opened nor watched it.", ref.URL())
	}
	return t.finish(), nil
}

// mentions returns the events that made, published or merged a commit whose id
// starts with prefix, and the ids that do.
func (t *telling) mentions(ctx context.Context, prefix string) (entries []projections.Entry, ids []string, err error) {
	found, err := t.log.Decoded(ctx, query.Filter{Text: prefix, Origin: t.origin})
	for _, entry := range found {
		if own := slices.DeleteFunc(commitsOf(entry), func(id string) bool { return !strings.HasPrefix(id, prefix) }); len(own) > 0 {
			entries, ids = append(entries, entry), append(ids, own...)
		}
	}
	slices.Sort(ids)
	return entries, slices.Compact(ids), err
}

// commitsOf leaves out those that an event merely builds on.
func commitsOf(e projections.Entry) []string {
	switch event := e.Event().(type) {
	case step.Built:
		return []string{event.Commit}
	case guard.Finished:
		return slices.Clone(event.Commits)
	case prflow.Pushed:
		return []string{event.Head}
	case watch.Merged:
		return []string{event.Request.Head, event.Request.MergeCommit}
	}
	ids := []string{mergeCommit(e)}
	for _, p := range proposalsOf([]projections.Entry{e}) {
		ids, _ = p.outgoing()
	}
	return ids
}

func mergeCommit(e projections.Entry) string {
	if ended, ok := e.Event().(prflow.Ended); ok {
		return ended.Commit
	} else if request := e.Request(); request != nil {
		return request.MergeCommit
	}
	return ""
}

func (t *telling) add(entries ...projections.Entry) {
	for _, entry := range entries {
		t.events[entry.Address()] = entry
	}
}

// addCommit adds how a commit was made and pushed, and returns the request that
// it is known to have reached.
func (t *telling) addCommit(ctx context.Context, id string, mentions []projections.Entry) (reached *change.Request, err error) {
	episodes, err := t.log.Episodes(ctx, mentions)
	for _, episode := range episodes {
		if episode[0].In(guard.Machine.Kind) {
			if err := t.addGuarded(ctx, id, episode); err != nil {
				return nil, err
			}
		} else if request := requestIn(episode); t.addSteps(id, episode) && request != nil {
			reached = request
		}
	}
	return reached, err
}

// addSteps adds what in the episode made or pushed the commit, and reports
// whether it got to the forge.
func (t *telling) addSteps(id string, episode []projections.Entry) (published bool) {
	for _, p := range proposalsOf(episode) {
		outgoing, pushed := p.outgoing()
		made, carried := p.made(id), slices.Contains(outgoing, id)
		if made < 0 && (!carried || published) {
			continue
		}
		published = published || carried && pushed
		for _, entry := range p.events {
			// The proposal's other commits have stories of their own.
			if at, isStep := entry.Step(); !isStep || at.Index == made || made < 0 {
				t.add(entry)
			}
		}
		if id == t.Commit {
			t.answerForCommit(p, made)
		}
	}
	for _, entry := range episode {
		if entry.Proposal() == "" && slices.Contains(commitsOf(entry), id) {
			t.add(entry)
			published = true
		}
	}
	return published
}

func (t *telling) addGuarded(ctx context.Context, id string, episode []projections.Entry) (err error) {
	var flow []projections.Entry
	if passed := projections.Last[guard.Passed](episode); passed != nil && passed.Ground == policy.UnderGrant {
		flow, err = t.grantFor(ctx, episode[0], passed.Acts)
	}
	t.add(episode...)
	t.add(flow...)
	if id == t.Commit {
		t.Answer = append(t.Answer, guarded(episode, flow))
	}
	return err
}

// grantFor returns the latest grant before a command for a branch that it changed, or nothing.
// The first release named no branches, and had one grant at a time in a session.
func (t *telling) grantFor(ctx context.Context, command projections.Entry, acts []policy.Act) ([]projections.Entry, error) {
	grants, err := t.log.Decoded(ctx, query.Filter{Origin: command.Origin, Before: command.Seq, Types: []string{prflow.Granted{}.Type()}})
	for _, entry := range slices.Backward(grants) {
		granted, _ := entry.Event().(prflow.Granted)
		covered := func(act policy.Act) bool {
			return act.Top == granted.Top && slices.Contains(act.Branches, granted.Branch)
		}
		if slices.ContainsFunc(acts, covered) || entry.Stream == prflow.Machine.Stream(command.Session) {
			return []projections.Entry{entry}, err
		}
	}
	return nil, err
}

// addRequest adds a request's opening, reviews and end, and if whole, the making
// of all its commits too.
func (t *telling) addRequest(ctx context.Context, ref change.Ref, whole bool) error {
	episodes, err := t.log.RequestEpisodes(ctx, ref, t.origin)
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
	return e.Type == step.Built{}.Type() || e.In(guard.Machine.Kind)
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
	return e.In(prflow.Machine.Kind) || e.In(watch.Machine.Kind)
}

func requestIn(entries []projections.Entry) (request *change.Request) {
	for _, entry := range entries {
		if named := entry.Request(); named != nil {
			request = named
		}
	}
	return request
}

func (t *telling) finish() Story {
	t.Events = slices.SortedFunc(maps.Values(t.events), projections.Chronologically)
	if len(t.Answer) == 0 {
		t.Answer = []string{"Docket saw this commit on the forge, and has no record of who made it."}
	}
	return t.Story
}
