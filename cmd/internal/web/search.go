package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"docket/cmd/internal/feature/audit"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/query"
)

// pageSize is how many events a page of the log holds.
const pageSize = 100

type searchPage struct {
	form
	pager
	Stretches [][]event
	// Story leads to that of the commit or request that was searched for.
	Story string
	// Pruned counts the events that are gone from the start of the log, if the page reaches it.
	Pruned int64
}

func (s *site) search(r *http.Request) (_ any, err error) {
	ctx, page := r.Context(), &searchPage{}
	if page.form, err = s.formOf(r); err != nil {
		return page, err
	}
	filter := page.filter()
	if story, err := s.storyEvents(ctx, filter.Text); err != nil {
		return page, err
	} else if len(story) > 0 {
		page.Story, filter.Text, filter.Seqs = "why?"+url.Values{"q": {filter.Text}}.Encode(), "", story
		// The box in the header has no filters, and asks for the story itself.
		if len(page.Query) == 1 {
			return nil, redirect(page.Story)
		}
	} else if len(filter.Text) == 2*sha256.Size && query.IsCommitID(filter.Text) {
		filter = s.byHash(ctx, filter)
	}
	entries, err := page.turnTo(ctx, s.log, filter)
	if err != nil {
		return page, err
	}
	inOrder := newestFirst
	if page.OldestFirst() {
		inOrder = projections.AsHappened
	}
	events := eventsOf(inOrder(entries))
	if page.Get("q") != "" {
		s.addCommits(ctx, events, page.Get("q"))
	}
	page.Stretches = stretches(events)
	return page, nil
}

// storyEvents returns the numbers of all events about a commit or a request, if text names one.
func (s *site) storyEvents(ctx context.Context, text string) (seqs []int64, _ error) {
	story, untold := s.storyOf(ctx, text)
	if untold != nil {
		return nil, nil
	}
	others := query.Filter{Text: text}
	if ref, err := audit.Request(s.engine, text); err == nil {
		others = query.Filter{Request: ref}
	}
	mentions, err := s.log.List(ctx, others)
	for _, entry := range slices.Concat(story.Events, mentions) {
		seqs = append(seqs, entry.Seq)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), err
}

// byHash takes the filter's text for an event's hash, unless some event has it as a word.
func (s *site) byHash(ctx context.Context, filter query.Filter) query.Filter {
	if found, _ := s.log.List(ctx, query.Filter{Text: filter.Text, Limit: 1}); len(found) == 0 {
		filter.Hash, filter.Text = filter.Text, ""
	}
	return filter
}

// turnTo returns the page's entries in the log's order, and sets its links.
func (p *searchPage) turnTo(ctx context.Context, log *query.Log, filter query.Filter) ([]projections.Entry, error) {
	filter.After, _ = strconv.ParseInt(p.Get("after"), 10, 62)
	filter.Before, _ = strconv.ParseInt(p.Get("before"), 10, 62)
	var entries []projections.Entry
	var err error
	older, newer := filter.After > 0, filter.Before > 0
	if older || p.OldestFirst() && !newer {
		filter.First = pageSize + 1
		entries, newer, err = oldest(log.Find(ctx, filter))
	} else {
		filter.Limit = pageSize + 1
		entries, older, err = newest(log.Find(ctx, filter))
	}
	if len(entries) == 0 {
		return nil, err
	}
	if older {
		p.Next = p.With("before", fmt.Sprint(entries[0].Seq))
	} else if !p.Narrowed() {
		p.Pruned = entries[0].Seq - 1
	}
	if newer {
		p.Back = p.With("after", fmt.Sprint(entries[len(entries)-1].Seq))
	}
	if p.OldestFirst() {
		p.Back, p.Next = p.Next, p.Back
	}
	return entries, err
}

// oldest returns the first entries that fit on a page, and whether there were more.
func oldest(entries iter.Seq2[projections.Entry, error]) (page []projections.Entry, more bool, _ error) {
	size := 0
	for entry, err := range entries {
		size += len(entry.Data)
		if err != nil || len(page) == pageSize || len(page) > 0 && size > eventstore.PageBytes {
			return page, true, err
		}
		page = append(page, entry)
	}
	return page, false, nil
}

// newest is oldest for the last entries.
func newest(entries iter.Seq2[projections.Entry, error]) (page []projections.Entry, more bool, _ error) {
	size := 0
	for entry, err := range entries {
		if err != nil {
			return nil, false, err
		}
		page, size = append(page, entry), size+len(entry.Data)
		for len(page) > pageSize || len(page) > 1 && size > eventstore.PageBytes {
			size, more = size-len(page[0].Data), true
			page = slices.Delete(page, 0, 1)
		}
	}
	return page, more, nil
}

// Types lists what the form offers: every family, and a single type that a link has asked for.
func (p *searchPage) Types() []string {
	types := projections.Families()
	if chosen := p.Get("type"); chosen != "" && !slices.Contains(types, chosen) {
		types = append(types, chosen)
	}
	return types
}
