// Package audit puts the log's answers within reach of a session, the command line
// and the page.
package audit

import (
	"context"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/prflow"
	"docket/domain"
	"docket/domain/change"
	"docket/projections/answer"
	"docket/projections/query"
	"docket/projections/view"
)

// perSection keeps the inbox to about a screen in a chat.
const perSection = 8

var advice = domain.Advice{
	"asked":      "the guard has asked in its session",
	"ungranted":  "it asks again when the agent next changes a file or publishes",
	"left":       "a new session in its clone can take it over",
	"unread":     "docket serve keeps reading it",
	"proposed":   "reply in its session",
	"unfinished": "/herald resume offers what remains",
}

// Inbox is the /docket command.
type Inbox struct {
	engine *engine.Engine
	host   agent.Teller
}

// New returns the feature for one session.
func New(eng *engine.Engine, host agent.Teller) *Inbox { return &Inbox{eng, host} }

// show notifies, so that other repositories' affairs never reach the model.
func (in *Inbox) show(ctx context.Context) error {
	store, err := in.engine.Store(ctx)
	if err != nil {
		return err
	}
	moment := Now(in.engine)
	inbox, err := answer.InboxAt(ctx, query.Local(store), moment)
	if err == nil {
		in.host.Notify(agent.Info, view.Inbox(inbox, moment.Now, perSection).Text(view.Unpainted))
	}
	return err
}

// Now returns the inbox's usual view of the present.
func Now(eng *engine.Engine) answer.Moment {
	now := eng.Now()
	return answer.Moment{
		Now: now, Since: now.Add(-answer.InboxSpan), Alive: eng.Alive, Advice: advice, Served: prflow.Served(eng),
		Attended: func(session string, repo change.Repo) bool { return prflow.Attended(eng, session, repo) },
	}
}

// Request reads a link as the workflows do, so that it names the same request.
func Request(eng *engine.Engine, link string) (*change.Ref, error) {
	ref, err := change.ParseLink(link)
	if err != nil {
		return nil, err
	}
	forges, err := eng.Forges()
	if err != nil {
		return nil, err
	}
	ref = forges.Resolve(ref)
	return &ref, nil
}

// Why tells the story of a request, given its link, or of a commit, given its id.
// The clone may be nil.
func Why(ctx context.Context, eng *engine.Engine, log *query.Log, subject string, clone *Clone) (answer.Story, error) {
	if id := strings.ToLower(strings.TrimSpace(subject)); query.IsCommitID(id) {
		return answer.WhyCommit(ctx, log, id, clone.asked())
	}
	ref, err := Request(eng, subject)
	if err != nil {
		return answer.Story{}, err
	}
	return answer.WhyRequest(ctx, log, *ref)
}
