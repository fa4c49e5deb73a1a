package herald

import (
	"context"
	"sync"

	"docket/domain"
	"docket/domain/step"
)

// owners says whose the uncommitted changes of a file are.
type owners func(domain.Path) step.Whose

// beginOwners asks the journal while the plan is made. Its answer must be waited
// for before any hook runs, whose edits would hide who wrote the lines.
func (h *Herald) beginOwners(ctx context.Context, r *run) func() owners {
	var found owners
	var asking sync.WaitGroup
	asking.Go(func() { found = h.owners(ctx, r.actor.Repo.Top) })
	return func() owners {
		asking.Wait()
		return found
	}
}

func (h *Herald) owners(ctx context.Context, top string) owners {
	if touched, err := h.journal.Touched(ctx, top); err == nil && len(touched) == 0 { // That spares a scan.
		return func(domain.Path) step.Whose { return step.Yours }
	}
	work, err := h.journal.Work(ctx, top)
	if err != nil {
		h.engine.Log().Warn("cannot tell whose the changes are", "error", err)
	}
	known := map[domain.Path]step.Whose{}
	for _, f := range work.Files {
		switch {
		case f.User && (f.Agent || f.Unclear):
			known[f.Path] = step.PartlyYours
		case f.User:
			known[f.Path] = step.Yours
		case f.Unclear:
			known[f.Path] = step.MaybeYours
		default:
			known[f.Path] = ""
		}
	}
	return func(file domain.Path) step.Whose {
		if whose, ok := known[file]; ok {
			return whose
		}
		return step.MaybeYours
	}
}

func mark(plan step.Plan, whose owners) {
	for _, c := range plan.Commits {
		for i, f := range c.Files {
			c.Files[i].Whose = whose(f.Path)
		}
	}
}
