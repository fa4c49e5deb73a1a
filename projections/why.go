package projections

import (
	"context"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
)

// Story is the chain of events behind a commit or a request.
type Story struct {
	Commit string `json:"commit,omitempty"`
	// Subject is the first line of the commit's message, if the log has it.
	Subject string `json:"subject,omitempty"`
	// Request is as Docket last saw it.
	Request *change.Request `json:"request,omitempty"`
	// Answer says who allowed what, in inert lines.
	Answer []string `json:"answer"`
	Events []Entry  `json:"events"`
}

// telling gathers a story.
type telling struct {
	Story
	log    *Log
	source string
	events map[position]Entry
}

// WhyCommit tells the story of the commit whose id starts so. With a source, it
// uses only that origin's events.
func (l *Log) WhyCommit(ctx context.Context, id, source string) (Story, error) {
	t := &telling{log: l, source: source, events: map[position]Entry{}}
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
		merge := slices.ContainsFunc(mentions, func(e Entry) bool { return e.mergeCommit() == t.Commit })
		err = t.addRequest(ctx, request.Ref, merge)
	}
	return t.finish(), err
}

// WhyRequest tells the story of a request and its commits.
func (l *Log) WhyRequest(ctx context.Context, ref change.Ref, source string) (Story, error) {
	t := &telling{log: l, source: source, events: map[position]Entry{}}
	if err := t.addRequest(ctx, ref, true); err != nil {
		return Story{}, err
	} else if len(t.events) == 0 {
		return Story{}, domain.Refuse("no-record", "Docket has no record of %s. It neither opened nor watched it.", ref.URL())
	}
	return t.finish(), nil
}

// mentions returns the events that made, published or merged a commit whose id
// starts with prefix, and the ids that do.
func (t *telling) mentions(ctx context.Context, prefix string) (entries []Entry, ids []string, err error) {
	found, err := t.log.decoded(ctx, Filter{Text: prefix, Source: t.source})
	for _, entry := range found {
		if own := slices.DeleteFunc(entry.commits(), func(id string) bool { return !strings.HasPrefix(id, prefix) }); len(own) > 0 {
			entries, ids = append(entries, entry), append(ids, own...)
		}
	}
	slices.Sort(ids)
	return entries, slices.Compact(ids), err
}

// commits leaves out those that an event merely builds on.
func (e Entry) commits() []string {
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
	ids := []string{e.mergeCommit()}
	for _, p := range proposalsOf([]Entry{e}) {
		ids, _ = p.outgoing()
	}
	return ids
}

func (e Entry) mergeCommit() string {
	if ended, ok := e.Event().(prflow.Ended); ok {
		return ended.Commit
	} else if request := e.Request(); request != nil {
		return request.MergeCommit
	}
	return ""
}

func (t *telling) add(entries ...Entry) {
	for _, entry := range entries {
		t.events[entry.position()] = entry
	}
}

// addCommit adds how a commit was made and pushed, and returns the request that
// it is known to have reached.
func (t *telling) addCommit(ctx context.Context, id string, mentions []Entry) (reached *change.Request, err error) {
	episodes, err := t.log.episodes(ctx, mentions)
	for _, episode := range episodes {
		if episode[0].in(guard.Machine.Kind) {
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
func (t *telling) addSteps(id string, episode []Entry) (published bool) {
	for _, p := range proposalsOf(episode) {
		outgoing, pushed := p.outgoing()
		made, carried := p.made(id), slices.Contains(outgoing, id)
		if made < 0 && (!carried || published) {
			continue
		}
		published = published || carried && pushed
		for _, entry := range p.events {
			// The proposal's other commits have stories of their own.
			if at, isStep := entry.place(); !isStep || at.Index == made || made < 0 {
				t.add(entry)
			}
		}
		if id == t.Commit {
			t.answerForCommit(p, made)
		}
	}
	for _, entry := range episode {
		if entry.Proposal() == "" && slices.Contains(entry.commits(), id) {
			t.add(entry)
			published = true
		}
	}
	return published
}

func (t *telling) addGuarded(ctx context.Context, id string, episode []Entry) (err error) {
	var flow []Entry
	if passed := last[guard.Passed](episode); passed != nil && passed.Ground == guard.UnderGrant {
		at := episode[0]
		at.Stream = prflow.Machine.Stream(at.Session)
		flow, err = t.log.episode(ctx, at, at.Seq)
	}
	t.add(episode...)
	t.add(flow[:min(len(flow), 1)]...)
	if id == t.Commit {
		t.Answer = append(t.Answer, guarded(episode, flow))
	}
	return err
}

// addRequest adds a request's opening, reviews and end, and if whole, the making
// of all its commits too.
func (t *telling) addRequest(ctx context.Context, ref change.Ref, whole bool) error {
	episodes, err := t.log.requestEpisodes(ctx, ref, t.source)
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
			_, err = t.addCommit(ctx, id, slices.DeleteFunc(mentions, func(e Entry) bool { return !e.makesCommit() }))
		}
		if err != nil {
			return err
		}
	}
	t.answerForRequest(ref, episodes)
	return nil
}

func (e Entry) makesCommit() bool { return e.Type == step.Built{}.Type() || e.in(guard.Machine.Kind) }

// addRequestEpisode returns the commits that the episode put in the request.
func (t *telling) addRequestEpisode(episode []Entry, whole bool) (commits []string) {
	for _, entry := range episode {
		if entry.Proposal() == "" && entry.shapesRequest() {
			t.add(entry)
			commits = append(commits, entry.commits()...)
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

func (e Entry) shapesRequest() bool {
	switch e.Event().(type) {
	case prflow.Observed, prflow.Worked, prflow.Reported, prflow.Switched, prflow.Declined, watch.Stalled, watch.Paused, watch.Resumed:
		return false
	}
	return e.in(prflow.Machine.Kind) || e.in(watch.Machine.Kind)
}

func requestIn(entries []Entry) (request *change.Request) {
	for _, entry := range entries {
		if named := entry.Request(); named != nil {
			request = named
		}
	}
	return request
}

func (t *telling) finish() Story {
	t.Events = slices.SortedFunc(maps.Values(t.events), chronologically)
	if len(t.Answer) == 0 {
		t.Answer = []string{"Docket saw this commit on the forge, and has no record of who made it."}
	}
	return t.Story
}
