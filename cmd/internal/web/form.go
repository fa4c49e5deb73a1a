package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain"
	"docket/projections/query"
	"docket/projections/view"
)

// form is the filters that the pages share: as they were typed, and what they mean.
type form struct {
	Query url.Values
	// Repos are those to choose from, and Repo the chosen one, or nil for all.
	Repos []query.Repository
	Repo  *query.Repository
	// Blank says that the log has no event at all.
	Blank bool

	since, until time.Time
}

// formOf returns a refusal together with the form, so that a page can show both.
func (s *site) formOf(r *http.Request) (f form, err error) {
	f.Query = r.URL.Query()
	heads, err := s.log.Heads(r.Context())
	if err != nil {
		return f, err
	}
	f.Blank = heads[""] == 0
	if f.Repos, err = s.log.Repositories(r.Context()); err != nil {
		return f, err
	}
	err = f.read(s.engine.Now().Local())
	return f, err
}

func (f *form) read(now time.Time) error {
	var badSince, badUntil error
	if f.Get("since") != "" {
		f.since, badSince = query.ParseSince(f.Get("since"), now)
	}
	if f.Get("until") != "" {
		f.until, badUntil = query.ParseUntil(f.Get("until"), now)
	}
	err := cmp.Or(f.choose(f.Get("repo")), badSince, badUntil)
	if err == nil && !f.until.IsZero() && !f.since.Before(f.until) {
		return domain.Refuse("bad-time", "The period ends before it begins. Put the earlier time under From.")
	}
	return err
}

// choose takes any of a repository's names or folders.
func (f *form) choose(name string) error {
	i := slices.IndexFunc(f.Repos, func(r query.Repository) bool {
		return slices.Contains(r.Remotes, strings.ToLower(name)) || slices.Contains(r.Remotes, name) || slices.Contains(r.Folders, name)
	})
	if i >= 0 {
		f.Repo = &f.Repos[i]
	} else if name != "" {
		return domain.Refuse("unknown-repository", "The log has nothing of a repository %s. Choose one from the list.", domain.Quote(name))
	}
	return nil
}

// Get returns what was typed into a field.
func (f form) Get(field string) string { return strings.TrimSpace(f.Query.Get(field)) }

// Chosen reports whether it is the repository that the page is narrowed to.
func (f form) Chosen(r query.Repository) bool { return f.Repo != nil && f.Repo.Name() == r.Name() }

// OldestFirst reports the direction in which to list.
func (f form) OldestFirst() bool { return f.Get("order") == "oldest" }

// Narrowed reports whether any filter is set.
func (f form) Narrowed() bool {
	return f.Get("q")+f.Get("repo")+f.Get("type")+f.Get("since")+f.Get("until") != ""
}

// With returns a query that has the same filters and one more field, from the first page on.
func (f form) With(field, value string) string {
	fields := maps.Clone(f.Query)
	maps.DeleteFunc(fields, func(name string, _ []string) bool { return f.Get(name) == "" || name == "before" || name == "after" })
	fields.Set(field, value)
	return "?" + fields.Encode()
}

func (f form) filter() query.Filter {
	filter := query.Filter{Text: view.WithoutTimes(f.Get("q")), Types: strings.Fields(f.Get("type")), Since: f.since, Until: f.until}
	if f.Repo != nil {
		return f.Repo.Narrow(filter)
	}
	return filter
}

func (f form) covers(at time.Time) bool {
	return !at.Before(f.since) && (f.until.IsZero() || at.Before(f.until))
}

// pager holds the links to a list's other pages. One that would lead nowhere is empty.
type pager struct{ Back, Next string }

// cut returns the page of a list that is at hand.
func cut[S ~[]T, T any](f form, all S, size int) (page S, links pager) {
	from, _ := strconv.Atoi(f.Get("after"))
	from = min(max(from, 0), len(all))
	to := min(from+size, len(all))
	if from > 0 {
		links.Back = f.With("after", strconv.Itoa(max(from-size, 0)))
	}
	if to < len(all) {
		links.Next = f.With("after", strconv.Itoa(to))
	}
	return all[from:to], links
}
