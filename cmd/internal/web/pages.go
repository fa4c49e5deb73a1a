package web

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/domain/change"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/query"
	"docket/projections/view"
)

// latestShown is how many of the newest events stand under the inbox.
const latestShown = 12

// notable lists the types of those events: what people and agents did, without Docket's own bookkeeping.
func notable() []string {
	return strings.Fields(`herald.proposed herald.approved step.finished guard.asked guard.answered guard.blocked guard.passed journal.unpermitted
		prflow.granted prflow.reviewed prflow.commented prflow.check_failed prflow.handed_over prflow.ended watch.merged watch.abandoned log`)
}

type inboxPage struct {
	form
	Sections view.Document
	Latest   [][]event
}

func (s *site) inbox(r *http.Request) (_ any, err error) {
	page, moment := &inboxPage{}, audit.Now(s.engine)
	if page.form, err = s.formOf(r); err != nil {
		return page, err
	} else if !page.since.IsZero() {
		moment.Since = page.since
	}
	inbox, err := answer.InboxAt(r.Context(), s.log, moment)
	if err != nil {
		return page, err
	}
	inbox = slices.DeleteFunc(inbox, func(item answer.Item) bool { return page.Repo != nil && !concerns(item, *page.Repo) })
	page.Sections = view.Inbox(inbox, moment.Now, view.All)
	filter := page.filter()
	filter.Types, filter.Limit = notable(), latestShown
	latest, err := s.log.List(r.Context(), filter)
	page.Latest = stretches(eventsOf(newestFirst(latest)))
	return page, err
}

// concerns goes by an item's request too, which may be watched from any folder or none.
func concerns(item answer.Item, repo query.Repository) bool {
	ref, err := change.ParseLink(item.URL)
	return slices.Contains(repo.Folders, item.Repo) || err == nil && slices.Contains(repo.Remotes, strings.ToLower(ref.Repo.String()))
}

type showPage struct {
	answer.Shown
	// At is the event as of which things are shown, or 0, and Now its time.
	At  int64
	Now time.Time
	// Sections are the proposal's, and Diffs has an entry for each.
	Sections view.Document
	Diffs    []diff
	// Steps are the journal's, if the id names any that it still has.
	Steps []shownStep
	// Amendment is what has changed or dropped the event that the id names, if anything.
	Amendment *projections.Entry
}

func (s *site) show(r *http.Request) (_ any, err error) {
	ctx, page := r.Context(), &showPage{Now: s.engine.Now()}
	if at, _ := strconv.ParseInt(r.FormValue("at"), 10, 62); at > 0 {
		page.At = at
	}
	id := strings.TrimSpace(r.FormValue("id"))
	if page.Steps, err = s.stepsNamed(strings.ToLower(id)); err != nil {
		return nil, err
	}
	if seq, _ := strconv.ParseInt(id, 10, 62); seq > 0 {
		if page.Amendment, err = answer.Amendment(ctx, s.log, seq); err != nil {
			return nil, err
		}
	}
	page.Shown, err = answer.Show(ctx, s.log, id, page.At)
	switch {
	case domain.RefusalCode(err) == "no-record" && len(page.Steps) > 0:
		page.Kind, _, _ = strings.Cut(id, "-")
	case domain.RefusalCode(err) == "no-record" && page.Amendment != nil:
	case err != nil:
		return nil, err
	case page.At > 0:
		page.Now = page.Events[len(page.Events)-1].Time
	}
	if page.Proposal != nil {
		page.Sections = view.Proposal(page.Proposal, view.All)
		page.Diffs = s.diffsOf(ctx, page.Events[0], page.Sections)
	}
	return page, nil
}
