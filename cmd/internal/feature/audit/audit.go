// Package audit puts the log's answers within reach of Pi, the command line
// and the page.
package audit

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/change"
	"docket/projections/answer"
	"docket/projections/query"
)

// perSection keeps the inbox to about a screen in Pi.
const perSection = 8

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
		in.host.Notify(agent.Info, present(inbox, moment.Now))
	}
	return err
}

// Empty is what an inbox without items says.
const Empty = "Nothing waits for you, nothing is blocked, and nothing has merged lately."

func present(inbox answer.Inbox, now time.Time) string {
	if len(inbox) == 0 {
		return Empty
	}
	var lines []string
	for _, section := range answer.Sections() {
		items := inbox.In(section)
		if len(items) > 0 {
			lines = append(lines, "", section.Title())
		}
		for _, item := range items[:min(len(items), perSection)] {
			lines = append(lines, "  "+item.Title)
			for _, why := range append(item.Why, Whereabouts(item, now)) {
				lines = append(lines, "    "+why)
			}
		}
		if more := len(items) - perSection; more > 0 {
			lines = append(lines, fmt.Sprintf("  and %d more, which `docket inbox` lists", more))
		}
	}
	return strings.Join(lines[1:], "\n")
}

// Whereabouts says in one inert line when and where an item arose, and how to find it.
func Whereabouts(item answer.Item, now time.Time) string {
	parts := []string{humanize.RelTime(item.Time, now, "ago", "from now"), item.URL + item.ID}
	if item.Repo != "" {
		parts = append(parts, item.Repo)
	}
	return domain.OneLine(strings.Join(parts, " · "))
}

// Now returns the inbox's usual view of the present.
func Now(eng *engine.Engine) answer.Moment {
	now := eng.Now()
	return answer.Moment{Now: now, Since: now.Add(-answer.InboxSpan), Alive: eng.Alive}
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
func Why(ctx context.Context, eng *engine.Engine, log *query.Log, subject, origin string) (answer.Story, error) {
	if id := strings.ToLower(strings.TrimSpace(subject)); query.IsCommitID(id) {
		return answer.WhyCommit(ctx, log, id, origin)
	}
	ref, err := Request(eng, subject)
	if err != nil {
		return answer.Story{}, err
	}
	return answer.WhyRequest(ctx, log, *ref, origin)
}
