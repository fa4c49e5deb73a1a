package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/domain/change"
	"docket/projections/answer"
	"docket/projections/query"
)

// reportDays is how far back a report looks unless it is given a range or a period.
const reportDays = 30

type reportPage struct {
	form
	pager
	// Folder is the clone that the commits come from.
	Folder  string
	Totals  answer.Totals
	Commits answer.Report
}

func (s *site) report(r *http.Request) (_ any, err error) {
	ctx, page := r.Context(), &reportPage{}
	if page.form, err = s.formOf(r); err != nil {
		return page, err
	} else if page.Repo == nil && len(page.Repos) == 1 {
		page.Repo = &page.Repos[0]
	} else if page.Repo == nil {
		return page, nil
	}
	clone := s.cloneOf(ctx, *page.Repo)
	if clone == nil {
		return page, domain.Refuse("no-clone", "A report reads its commits from a clone, and there is none at %s any more. Run `docket report` in one.", domain.Some(page.Repo.Folders, 3))
	}
	page.fillIn(ctx, clone, s.engine.Now().Local())
	report, err := clone.Report(ctx, page.since, strings.Fields(page.Get("range"))...)
	report = slices.DeleteFunc(report, func(c answer.Reported) bool { return !page.covers(c.Time) })
	page.Folder, page.Totals = clone.Top, report.Totals()
	report = slices.DeleteFunc(report, func(c answer.Reported) bool { return !page.picks(c) })
	if page.OldestFirst() {
		slices.Reverse(report)
	}
	page.Commits, page.pager = cut(page.form, report, pageSize)
	return page, err
}

// fillIn puts the defaults into the form, where the reader sees them.
func (p *reportPage) fillIn(ctx context.Context, clone *audit.Clone, now time.Time) {
	p.Query.Set("repo", p.Repo.Name())
	if p.Get("range") != "" {
		return
	}
	p.Query.Set("range", trunkOf(ctx, clone))
	if p.Get("since")+p.Get("until") == "" {
		p.Query.Set("since", now.AddDate(0, 0, -reportDays).Format(time.DateOnly))
		p.since, _ = query.ParseSince(p.Get("since"), now)
	}
}

// trunkOf names the main branch both here and as it was fetched, since either may be ahead.
func trunkOf(ctx context.Context, clone *audit.Clone) string {
	for _, name := range change.Trunks {
		present := slices.DeleteFunc([]string{name, "origin/" + name}, func(branch string) bool {
			id, _ := clone.Resolve(ctx, branch)
			return id == ""
		})
		if len(present) > 0 {
			return strings.Join(present, " ")
		}
	}
	return "HEAD"
}

func (p *reportPage) picks(c answer.Reported) bool {
	switch only := p.Get("only"); only {
	case "":
		return true
	case "agents":
		return c.ByAgent
	case "reviewed":
		return c.ByAgent && len(c.Reviews) > 0
	default:
		return string(c.Status) == only
	}
}

// tile is one of the totals, which leads to the commits that it counts.
type tile struct {
	Count             int
	Label, Only, Tone string
}

// Tiles returns the totals.
func (p *reportPage) Tiles() []tile {
	t := p.Totals
	return []tile{
		{t.Commits, "commits", "", ""}, {t.ByAgents, "by an agent", "agents", ""}, {t.Allowed, "allowed", string(answer.Allowed), "good"},
		{t.Changed, "changed since", string(answer.Altered), "asking"}, {t.Unpermitted, "no permission", string(answer.Unpermitted), "trouble"},
		{t.Reviewed, "reviewed", "reviewed", ""},
	}
}
