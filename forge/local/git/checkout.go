package git

import (
	"context"
	"errors"
	"os"
	"slices"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// checkCheckout returns what checkOut would change, or refuses if that would
// overwrite uncommitted work. It changes nothing.
func (r *Repo) checkCheckout(ctx context.Context, from, to string) ([]delta, error) {
	deltas, err := r.between(ctx, from, to)
	if err != nil {
		return nil, err
	}
	staged, err := r.staged(ctx, nil, from)
	if err != nil {
		return nil, err
	}
	for _, d := range deltas { // Git itself would overwrite a file that it ignores.
		if info, err := os.Lstat(r.abs(d.Path)); err == nil && d.Status == "A" && staged[d.Path] != d.after && !info.IsDir() && !r.goesToo(d.Path, deltas) {
			return nil, refuseInTheWay(d.Path.String() + " would be overwritten.")
		}
	}
	x, err := r.copiedIndex()
	if err != nil {
		return nil, err
	}
	defer x.discard()
	if err := x.refresh(ctx); err != nil {
		return nil, err
	}
	_, err = x.git(ctx, "", step.CheckoutArgs(from, to, "--dry-run")...)
	if failure, ok := errors.AsType[*Error](err); ok && failure.ExitCode > 0 {
		return nil, refuseInTheWay(domain.OneLine(failure.String()))
	}
	return deltas, err
}

// goesToo reports whether the file at a path is one that is deleted under another
// name, as after a change of case.
func (r *Repo) goesToo(name domain.Path, deltas []delta) bool {
	info, _ := os.Lstat(r.abs(name))
	return slices.ContainsFunc(deltas, func(d delta) bool {
		if d.Status != "D" {
			return false
		}
		other, err := os.Lstat(r.abs(d.Path))
		return err == nil && os.SameFile(info, other)
	})
}

func refuseInTheWay(what string) error {
	return domain.Refuse("work-in-the-way", "Uncommitted work is in the way, so nothing was changed. Commit or stash it first. %s", what)
}

// checkOut brings the index and the working files from one commit to another, and
// keeps uncommitted work in all other files. Done twice, it changes nothing more.
func (r *Repo) checkOut(ctx context.Context, from, to string) error {
	x := r.realIndex()
	if err := x.awaitUnlocked(ctx); err != nil {
		return err
	} else if err := x.refresh(ctx); err != nil {
		return err
	}
	_, err := r.Run(ctx, raw.Git(step.CheckoutArgs(from, to)...))
	return err
}
