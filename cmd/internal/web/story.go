package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/projections/answer"
	"docket/projections/query"
)

type whyPage struct {
	answer.Story
	Obstacles []answer.Obstacle
	Chart     *chart
}

func (s *site) why(r *http.Request) (any, error) {
	story, err := s.storyOf(r.Context(), r.FormValue("q"))
	if err != nil {
		return nil, err
	}
	page := &whyPage{Story: story, Chart: chartOf(story.Events, s.engine.Now())}
	if ref, err := audit.Request(s.engine, r.FormValue("q")); err == nil && page.Request == nil {
		page.Request = &change.Request{Ref: *ref} // A watch records no more than this until the end.
	}
	if request := page.Request; request != nil && request.State != change.Merged && request.State != change.Closed {
		page.Obstacles, err = answer.Obstacles(r.Context(), s.log, request.Ref, s.engine.Now())
	}
	return page, err
}

// storyOf follows a commit through its rewrites in the first clone that has it.
func (s *site) storyOf(ctx context.Context, subject string) (answer.Story, error) {
	var repos []query.Repository
	id := strings.ToLower(strings.TrimSpace(subject))
	if query.IsCommitID(id) {
		repos, _ = s.log.Repositories(ctx) // The log alone can still answer.
	}
	for _, repo := range repos {
		if clone := s.cloneOf(ctx, repo); clone != nil {
			if whole := clone.CommitAt(ctx, id); whole != "" {
				return audit.Why(ctx, s.engine, s.log, whole, clone)
			}
		}
	}
	return audit.Why(ctx, s.engine, s.log, subject, nil)
}

// State is the one word for where the request stands, if that is known.
func (p *whyPage) State() string {
	switch {
	case p.Request.State != change.Open:
		return string(p.Request.State)
	case p.Request.Draft:
		return "draft"
	case slices.ContainsFunc(p.Obstacles, func(o answer.Obstacle) bool { return o.WaitsFor != prflow.Time }):
		return "blocked"
	}
	return "open"
}

// Title is the commit's subject or the request's title, as far as the log has them.
func (p *whyPage) Title() string {
	if p.Commit == "" && p.Request != nil {
		return cmp.Or(p.Request.Title, p.Request.Ref.String())
	}
	return cmp.Or(p.Subject, domain.ShortID(p.Commit))
}
