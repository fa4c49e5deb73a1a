package answer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/projections"
	"docket/projections/query"
)

// Section is a part of the inbox.
type Section string

// The sections, in the order in which they are shown.
const (
	Waiting Section = "waiting"
	Blocked Section = "blocked"
	Merged  Section = "merged"
)

// Sections lists them in order.
func Sections() []Section { return []Section{Waiting, Blocked, Merged} }

// Title returns the section's heading.
func (s Section) Title() string {
	return map[Section]string{Waiting: "Waiting for you", Blocked: "Blocked", Merged: "Merged"}[s]
}

// InboxSpan is how far back the inbox looks, unless told otherwise, for what is
// over. What is still open is listed however old it is.
const InboxSpan = 7 * 24 * time.Hour

// questionSpan is how long a dialog without an answer is taken to be open still:
// the log cannot tell when its agent was killed.
const questionSpan = 24 * time.Hour

// Item is one entry of the inbox. Title and Why are inert lines.
type Item struct {
	Section Section   `json:"section"`
	Title   string    `json:"title"`
	Why     []string  `json:"why,omitempty"`
	Time    time.Time `json:"time"`
	Origin  string    `json:"origin,omitempty"`
	Repo    string    `json:"repo,omitempty"`
	Session string    `json:"session,omitempty"`
	// ID is what Show takes, and URL the request's page. One of them is set.
	ID  string `json:"id,omitempty"`
	URL string `json:"url,omitempty"`
}

// Inbox is the items of all sections, newest first within each.
type Inbox []Item

// In returns the items of one section.
func (in Inbox) In(section Section) Inbox {
	return slices.DeleteFunc(slices.Clone(in), func(item Item) bool { return item.Section != section })
}

// Moment is what the inbox needs to know beyond the log.
type Moment struct {
	Now, Since time.Time
	// Advice says what to do about what is "asked", "proposed", "unfinished", "ungranted", "left" or "unread".
	Advice domain.Advice
	// Alive reports whether a Docket process is running.
	Alive func(process string) bool
	// Served says that docket serve is running, and Attended whether a session has its flows in a repository open.
	Served   bool
	Attended func(session string, repo change.Repo) bool
}

type inboxing struct {
	Moment
	log   *query.Log
	items Inbox
	// listed holds the commits and links of merges, which a flow and any number
	// of watches may each report.
	listed map[string]bool
	// requests holds, by key, the latest news of those that may be open and are not listed yet.
	requests map[string]projections.Entry
}

// InboxAt lists, across the local log's repositories, what waits for the user,
// what is blocked and what has merged.
func InboxAt(ctx context.Context, l *query.Log, moment Moment) (Inbox, error) {
	in := &inboxing{Moment: moment, log: l, listed: map[string]bool{}, requests: map[string]projections.Entry{}}
	open, err := l.OpenMatters(ctx)
	if err != nil {
		return nil, err
	}
	if err := in.listFlows(ctx, open); err != nil {
		return nil, err
	}
	recent, err := l.List(ctx, query.Filter{Since: moment.Since, Types: []string{
		prflow.Read{}.Type(), watch.Merged{}.Type(), prflow.Ended{}.Type(), prflow.Declined{}.Type(), guard.Blocked{}.Type(), guard.Answered{}.Type(), domain.ReactionFailed{}.Type()}})
	// Newest first, because a watch's word on a merge follows the flow's and spares reading that.
	slices.Reverse(recent)
	for _, entry := range slices.Concat(open, recent) {
		if err == nil {
			err = in.consider(ctx, entry.Decoded())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(in.requests)) {
		in.request(in.requests[key])
	}
	in.items.Sort()
	return in.items, err
}

// Sort puts the items in their order.
func (in Inbox) Sort() {
	slices.SortStableFunc(in, func(a, b Item) int {
		return cmp.Or(slices.Index(Sections(), a.Section)-slices.Index(Sections(), b.Section), b.Time.Compare(a.Time))
	})
}

func (in *inboxing) add(section Section, at projections.Entry, id, url, title string, why ...string) {
	item := Item{Section: section, Title: domain.OneLine(title), Time: at.Happened(), Origin: at.Origin, Repo: at.Repo, Session: at.Session, ID: id, URL: url}
	for _, line := range why {
		if line != "" {
			item.Why = append(item.Why, domain.OneLine(line))
		}
	}
	in.items = append(in.items, item)
}

func (in *inboxing) consider(ctx context.Context, e projections.Entry) error {
	switch event := e.Event().(type) {
	case herald.Started:
		return in.run(ctx, e)
	case herald.Ended:
		if !e.Time.Before(in.Since) && (event.Outcome == herald.Failed || event.Outcome == herald.Interrupted) {
			return in.run(ctx, e)
		}
	case prflow.Declined:
		return in.ungranted(ctx, e)
	case prflow.Ended:
		if event.Why == prflow.Merged && !in.listed[event.Commit] {
			return in.mergedFlow(ctx, e)
		}
	case watch.Merged:
		in.merged(e, event.Request)
	case prflow.Read:
		if event.Request.State == change.Merged {
			in.merged(e, event.Request)
		}
	case watch.Paused:
		in.add(Waiting, e, "", event.Change.URL(), "Log in to go on watching "+event.Change.String(), event.Reason)
	case watch.Stalled:
		in.add(Blocked, e, "", event.Change.URL(), "Cannot check "+event.Change.String(), event.Reason)
	case guard.Asked:
		if in.Now.Sub(e.Time) < questionSpan {
			in.add(Waiting, e, e.Begins(), "", "Allow or block "+event.Brief(), in.Advice["asked"])
		}
	case guard.Answered:
		if event.Answer == guard.Unanswered || event.Answer == guard.Broken {
			return in.unanswered(ctx, e)
		}
	case guard.Blocked:
		if event.Ground == policy.WithoutUI {
			in.add(Blocked, e, e.Begins(), "", "The guard stopped "+event.Brief(), "nobody could be asked")
		}
	case domain.ReactionFailed:
		in.add(Blocked, e, fmt.Sprint(e.Seq), "", event.String())
	}
	return nil
}

func (in *inboxing) unanswered(ctx context.Context, e projections.Entry) error {
	episode, err := in.log.Episode(ctx, e, 0)
	if asked := projections.Last[guard.Asked](episode); asked != nil {
		in.add(Waiting, e, episode[0].Begins(), "", "Not run: "+asked.Brief(), e.Summary(), "ask the agent to run it again if you want it")
	}
	return err
}

func stateOf[S any](entries []projections.Entry, apply func(S, domain.Event) S) (state S) {
	for _, entry := range entries {
		state = apply(state, entry.Event())
	}
	return state
}

func (in *inboxing) run(ctx context.Context, e projections.Entry) error {
	episode, err := in.log.Episode(ctx, e, 0)
	if err != nil {
		return err
	}
	run, latest := stateOf(episode, herald.Machine.Apply), episode[len(episode)-1]
	remaining := run.Proposal.Remaining()
	if len(remaining) == 0 {
		return nil
	}
	steps := domain.Some(remaining, 2)
	switch alive := run.Active() && in.Alive(run.Process); {
	case alive && run.Pending() && run.Approval == nil:
		in.add(Waiting, latest, run.Proposal.ID, "", "Approve or decline "+steps, in.Advice["proposed"])
	case run.Ended != nil:
		in.add(Blocked, latest, run.Proposal.ID, "", "Not done: "+steps, run.Ended.String(), in.Advice["unfinished"])
	case !alive:
		in.add(Blocked, latest, run.Proposal.ID, "", "Not done: "+steps, "its agent has gone", in.Advice["unfinished"])
	}
	return nil
}

// ungranted lists a question about a grant that nobody has answered, then or since.
func (in *inboxing) ungranted(ctx context.Context, declined projections.Entry) error {
	if event, _ := declined.Event().(prflow.Declined); !event.Unanswered {
		return nil
	}
	later, err := in.log.List(ctx, query.Filter{Session: declined.Session, After: declined.Seq,
		Types: []string{prflow.Granted{}.Type(), prflow.Declined{}.Type(), prflow.Switched{}.Type()}})
	if len(later) == 0 {
		in.add(Waiting, declined, "", "", "Allow the PR flow, or not", "nobody was there to answer", in.Advice["ungranted"])
	}
	return err
}

func (in *inboxing) mergedFlow(ctx context.Context, ended projections.Entry) error {
	episode, err := in.log.Episode(ctx, ended, 0)
	if request := requestIn(episode); request != nil {
		in.merged(ended, asLastSeen(*request, episode))
	}
	return err
}

func (in *inboxing) merged(at projections.Entry, request change.Request) {
	delete(in.requests, request.Ref.Key())
	into, link := "into "+request.TargetBranch, request.Ref.URL()
	if request.MergeCommit != "" {
		into, in.listed[request.MergeCommit] = into+" as "+domain.ShortID(request.MergeCommit), true
	}
	if !in.listed[link] {
		in.add(Merged, at, "", link, titleOf(request), into)
	}
	in.listed[link] = true
}

func titleOf(request change.Request) string { return fmt.Sprintf("%s: %s", request.Ref, request.Title) }
