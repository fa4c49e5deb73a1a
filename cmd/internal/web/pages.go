package web

import (
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/cmd/internal/feature/audit"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/query"
	"docket/projections/view"
)

// pageSize is how many events a page of search results holds.
const pageSize = 100

func (s *site) inbox(r *http.Request) (any, error) {
	moment := audit.Now(s.engine)
	inbox, err := answer.InboxAt(r.Context(), s.log, moment)
	return view.Inbox(inbox, moment.Now, view.All), err
}

type searchPage struct {
	Query  url.Values
	Events []projections.Entry
	// Older is the link to the next page, if there is one.
	Older string
}

func (s *site) search(r *http.Request) (_ any, err error) {
	form := r.URL.Query()
	filter := query.Filter{Text: strings.TrimSpace(form.Get("q")), Types: strings.Fields(form.Get("type")), Limit: pageSize + 1}
	// A commit or a request that has a story gets that instead of a list.
	if form.Get("type")+form.Get("since")+form.Get("before") == "" {
		if _, err := audit.Why(r.Context(), s.engine, s.log, filter.Text, ""); err == nil {
			return nil, redirect("why?" + url.Values{"q": {filter.Text}}.Encode())
		}
	}
	filter.Before, _ = strconv.ParseInt(form.Get("before"), 10, 64)
	if since := strings.TrimSpace(form.Get("since")); since != "" {
		if filter.Since, err = query.ParseSince(since, s.engine.Now()); err != nil {
			return nil, err
		}
	}
	page, more := searchPage{Query: r.URL.Query()}, false
	page.Events, more, err = newest(s.log.Find(r.Context(), filter))
	if more {
		form.Set("before", strconv.FormatInt(page.Events[len(page.Events)-1].Seq, 10))
		page.Older = "search?" + form.Encode()
	}
	return page, err
}

// newest returns the last entries that fit on a page, newest first, and whether
// there were more.
func newest(entries iter.Seq2[projections.Entry, error]) (page []projections.Entry, more bool, err error) {
	size := 0
	for entry, err := range entries {
		if err != nil {
			return nil, false, err
		}
		page, size = slices.Insert(page, 0, entry), size+len(entry.Data)
		for last := len(page) - 1; last == pageSize || last > 0 && size > eventstore.PageBytes; last-- {
			size, more = size-len(page[last].Data), true
			page = slices.Delete(page, last, last+1)
		}
	}
	return page, more, nil
}

type showPage struct {
	answer.Shown
	// At is the event as of which things are shown, or 0, and Now its time.
	At  int64
	Now time.Time
	// Sections are the proposal's, and Diffs has an entry for each.
	Sections view.Document
	Diffs    []diff
}

func (s *site) show(r *http.Request) (_ any, err error) {
	page := showPage{Now: s.engine.Now()}
	if at, _ := strconv.ParseInt(r.FormValue("at"), 10, 62); at > 0 {
		page.At = at
	}
	if page.Shown, err = answer.Show(r.Context(), s.log, r.FormValue("id"), page.At); err != nil {
		return nil, err
	}
	if page.At > 0 {
		page.Now = page.Events[len(page.Events)-1].Time
	}
	if page.Proposal != nil {
		page.Sections = view.Proposal(page.Proposal, view.All)
		page.Diffs = diffsOf(r.Context(), page.Events[0].Repo, page.Sections)
	}
	return page, nil
}

type whyPage struct {
	answer.Story
	Chart *chart
}

func (s *site) why(r *http.Request) (any, error) {
	story, err := audit.Why(r.Context(), s.engine, s.log, r.FormValue("q"), "")
	return whyPage{story, chartOf(story.Events, s.engine.Now())}, err
}
