package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/notice"
	"docket/domain/watch"
	"docket/forge/local/git"
)

// desk takes the orders of one owner in one directory.
type desk struct {
	engine *engine.Engine
	owner  owner
	dir    string
}

func newDesk(eng *engine.Engine, session, dir string) desk {
	return desk{eng, ownerOf(eng, session), settings.Canonical(dir)}
}

// arm starts a watch and returns it as its first check left it, or as it is
// if that takes longer than limit.
func (d desk) arm(ctx context.Context, poller *Poller, ref change.Ref, limit time.Duration) (*watch.Watch, error) {
	place := notice.Place{Dir: d.dir, Repo: d.top(ctx)}
	if err := d.owner.arm(ctx, "", place.Repo, watch.Armed{Change: ref, Place: place, At: d.engine.Now().UTC()}); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := poller.Await(waiting, ref.Repo.Key()); err != nil && waiting.Err() == nil {
		return nil, err
	}
	return d.current(ctx, ref)
}

// current returns a watch that has been armed, as it is now.
func (d desk) current(ctx context.Context, ref change.Ref) (*watch.Watch, error) {
	state, err := d.owner.Load(ctx)
	if err != nil {
		return nil, err
	}
	w, err := d.owner.find(ctx, state, ref)
	if err == nil && w == nil {
		err = domain.Refuse("watch-lost", "The watch of %s was lost with the log. Start it again.", ref.URL())
	}
	return w, err
}

// top is empty outside a working tree, where watching works just the same.
func (d desk) top(ctx context.Context) string {
	repo, err := git.Open(ctx, d.dir)
	if err != nil {
		return ""
	}
	return repo.Top
}

// identify returns the one spelling of a change, or with nil the current
// branch's request. It refuses a change that no poll could ever reach.
func (d desk) identify(ctx context.Context, named *change.Ref) (change.Ref, error) {
	if named == nil {
		return d.currentRequest(ctx)
	}
	forges, err := d.engine.Forges()
	if err != nil {
		return change.Ref{}, err
	}
	ref := forges.Resolve(*named)
	_, err = forges.Poller(ctx, ref.Repo)
	return ref, err
}

func (d desk) currentRequest(ctx context.Context) (none change.Ref, _ error) {
	noRequest := func(why string) error {
		return domain.Refuse("no-request", "%s Give the link of the change.", domain.OneLine(why))
	}
	repo, err := git.Open(ctx, d.dir)
	if errors.Is(err, git.ErrNotRepository) {
		return none, noRequest("This folder is not in a git repository, so there is no current branch.")
	} else if err != nil {
		return none, err
	}
	head, err := repo.Head(ctx)
	if err != nil || head.Branch == "" {
		return none, cmp.Or(err, noRequest("No branch is checked out."))
	}
	requests, err := executor.New(d.engine, repo).RequestsFrom(ctx, head.Branch)
	if err != nil || len(requests) == 0 {
		return none, cmp.Or(err, noRequest("The branch "+head.Branch+" has no open or merged request."))
	}
	open := slices.IndexFunc(requests, func(r change.Request) bool { return r.State == change.Open })
	return requests[max(open, 0)].Ref, nil
}
