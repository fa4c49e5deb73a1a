package answer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/lineage"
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
	// Account is the commit's, as in a report.
	Account *Account `json:"account,omitempty"`
	// Answer says who allowed what, in inert lines.
	Answer []string            `json:"answer"`
	Events []projections.Entry `json:"events"`
}

// telling gathers a story.
type telling struct {
	Story
	log    *query.Log
	events map[projections.Address]projections.Entry
	// endings are the sentences that go last.
	endings []string
}

func newTelling(l *query.Log) *telling {
	return &telling{log: l, events: map[projections.Address]projections.Entry{}}
}

// WhyCommit tells the story of the commit whose id starts so, and of those that it
// was made from. Without a clone, which may be nil, it follows only what the log has.
func WhyCommit(ctx context.Context, l *query.Log, id string, clone Clone) (Story, error) {
	t, traced := newTelling(l), newTracer(l, clone)
	if err := t.tellCommit(ctx, id); err != nil {
		return Story{}, err
	} else if err := traced.trace(ctx, t.Commit); err != nil {
		return Story{}, err
	} else if err := t.addDescent(ctx, traced, map[string]bool{}); err != nil {
		return Story{}, err
	} else if len(t.events) == 0 {
		return Story{}, unrecorded(ctx, l, traced.commits[t.Commit], id)
	}
	t.Account, t.Subject = traced.account(t.Commit), cmp.Or(t.Subject, traced.commits[t.Commit].Subject)
	story := t.conclude()
	if worker := projections.Worker(t.Account.Agent, t.Account.Model); worker != "" {
		story.Answer = append(story.Answer, "The agent was "+worker+".")
	}
	return story, nil
}

// unrecorded says that the log lacks a commit, which the clone may lack too.
func unrecorded(ctx context.Context, l *query.Log, known lineage.Commit, id string) error {
	pruned, err := PrunedBefore(ctx, l)
	why := ""
	if known.Authored.Before(pruned) {
		why = " The log was pruned up to " + pruned.UTC().Format("2006-01-02 15:04 MST") + "."
	}
	return cmp.Or(err, domain.Refuse("no-record", "Docket has no record of commit %s, or of a commit that it was made from.%s", domain.ShortID(id), why))
}

// tellCommit adds what the log has under the commit's own id.
func (t *telling) tellCommit(ctx context.Context, id string) error {
	mentions, ids, err := t.mentions(ctx, id)
	if err != nil {
		return err
	} else if len(ids) > 1 {
		return domain.Refuse("ambiguous", "%s could be %s. Give more of the id.", id, strings.Join(ids, " or "))
	}
	t.Commit = append(ids, id)[0]
	request, err := t.addCommit(ctx, t.Commit, mentions)
	if err == nil && request != nil {
		merge := slices.ContainsFunc(mentions, func(e projections.Entry) bool { return mergeCommit(e) == t.Commit })
		err = t.addRequest(ctx, request.Ref, merge)
	}
	return err
}

// mentions returns the events that made, published or merged a commit whose id
// starts with prefix, and the ids that do.
func (t *telling) mentions(ctx context.Context, prefix string) (entries []projections.Entry, ids []string, err error) {
	found, err := t.log.Decoded(ctx, query.Filter{Text: prefix})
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
	case step.Finished:
		ids := slices.Concat([]string{mergeCommit(e)}, event.Dropped, event.Overwrote, lineage.IDs(event.Prints))
		for _, pair := range event.Rewritten {
			ids = append(ids, pair.Old)
		}
		return ids
	case guard.Finished:
		return event.Touched()
	case journal.Stepped, journal.Unpermitted:
		ids, _ := madeBy(e)
		return slices.Clone(ids)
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
			if result := projections.Last[guard.Finished](episode); result != nil {
				reached = cmp.Or(result.RequestOf(id), reached)
			}
		} else if episode[0].In(journal.Machine.Kind) {
			t.add(episode...)
			t.answerForUnguarded(id, episode[0])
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
		if id == t.Commit && made < 0 && t.answerForRemoval(p) {
			t.add(p.events...)
			continue
		} else if made < 0 && (!carried || published) {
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
		t.answerForCommand(episode, flow)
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

func (t *telling) finish() Story {
	t.Events = slices.SortedFunc(maps.Values(t.events), projections.Chronologically)
	if len(t.events) == 0 {
		t.say(unknownMaker)
	} else if len(t.Answer) == 0 {
		t.Answer = []string{"Docket saw this commit on the forge, and has no record of who made it."}
	}
	return t.Story
}
