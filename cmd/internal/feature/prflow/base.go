package prflow

import (
	"cmp"
	"context"

	"docket/domain/prflow"
	"docket/forge/local/git"
)

// baseOf returns prflow.Stack's Base and Dropped for a head. Lower is that of the request beneath, if there is one.
// A merge cannot take out what a forced push has dropped from that, which would then land with this request.
func baseOf(ctx context.Context, repo *git.Repo, flow prflow.Flow, head, lower string) (_ string, dropped bool, err error) {
	base, beneath := cmp.Or(flow.Work.Base, flow.Grant.Start), flow.Absorbed()
	if flow.Grant.Into == "" || base == lower {
		return flow.Work.Base, false, nil
	} else if lower != "" {
		beneath = append(beneath, lower)
	}
	kept, known, err := anyHolds(ctx, repo, beneath, base)
	if dropped = !kept && (known || flow.Work.Dropped); dropped && err == nil {
		dropped, err = repo.IsAncestor(ctx, base, head)
	}
	if dropped || lower == "" || err != nil {
		return flow.Work.Base, dropped, err
	} else if taken, err := repo.IsAncestor(ctx, lower, head); !taken {
		return flow.Work.Base, false, err
	}
	return lower, false, nil
}

// anyHolds reports whether one of the heads has a commit in its history. That is not known with none, or one not yet fetched.
func anyHolds(ctx context.Context, repo *git.Repo, heads []string, commit string) (held, known bool, _ error) {
	known = len(heads) > 0
	for _, head := range heads {
		if id, err := repo.Resolve(ctx, head+"^{commit}"); err != nil {
			return false, false, err
		} else if id == "" {
			known = false
		} else if held, err := repo.IsAncestor(ctx, commit, id); held || err != nil {
			return held, true, err
		}
	}
	return false, known, nil
}
