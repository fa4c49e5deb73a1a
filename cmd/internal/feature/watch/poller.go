package watch

import (
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/engine"
	"docket/domain/change"
	"docket/domain/watch"
	"docket/eventstore/lock"
)

// callsPerHost keeps many repositories from tripping a forge's limit on concurrent calls.
const callsPerHost = 4

// Poller checks watches on time, a repository at a time. It calls no model.
type Poller struct {
	*engine.Poller
	engine *engine.Engine
	// follows picks from its owners' watches.
	follows func(*watch.Watch) bool
	// forEveryone says that it follows every owner, wherever the owner itself does not.
	forEveryone bool

	mu     sync.Mutex
	owners map[string]owner
	// repos and subjects hold the owners' watches, as they were at the revisions in sorted.
	subjects map[string]engine.Subject
	repos    map[string]*repository
	sorted   map[string]engine.Revision
	// seen is how far `docket serve` has read the log.
	seen position
	// presence tells `docket serve`, whose login may not be as good, in which
	// repositories the owner is following its own watches.
	presence map[string]*lock.Lock
	// calls bounds those in progress, by host.
	calls map[string]*semaphore.Weighted
}

// ForEveryone returns the poller of `docket serve`.
func ForEveryone(eng *engine.Engine) *Poller {
	p := newPoller(eng, func(*watch.Watch) bool { return true })
	p.forEveryone = true
	return p
}

func newPoller(eng *engine.Engine, follows func(*watch.Watch) bool, owners ...owner) *Poller {
	p := &Poller{
		engine: eng, follows: follows,
		owners: map[string]owner{}, presence: map[string]*lock.Lock{}, calls: map[string]*semaphore.Weighted{},
	}
	p.Poller = eng.NewPoller(p.survey)
	for _, o := range owners {
		p.owners[o.session] = o
	}
	return p
}

// Run polls and reacts until ctx ends. It reports errors and carries on.
func (p *Poller) Run(ctx context.Context, report func(error)) {
	defer p.Close()
	var reacting sync.WaitGroup
	defer reacting.Wait()
	reacting.Go(func() {
		if err := p.engine.React(ctx, reaction(p.engine)); err != nil && ctx.Err() == nil {
			report(err)
		}
	})
	p.Poller.Run(ctx, report)
}

// Close waits for the checks in progress and leaves the watches to `docket serve`.
func (p *Poller) Close() {
	p.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leaveAllBut(nil)
}

// survey reads the log's news and sorts the watches by repository.
func (p *Poller) survey(ctx context.Context) (map[string]engine.Subject, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	if p.sort() {
		p.leaveAllBut(p.repos)
	}
	return p.subjects, p.attend()
}

func (p *Poller) load(ctx context.Context) (err error) {
	sessions, head := slices.Collect(maps.Keys(p.owners)), p.seen
	if p.forEveryone {
		if sessions, head, err = changedOwners(ctx, p.engine, p.seen); err != nil {
			return err
		} else if head.generation != p.seen.generation {
			clear(p.owners)
		}
	}
	for _, session := range sessions {
		if _, ok := p.owners[session]; !ok {
			p.owners[session] = ownerOf(p.engine, session)
		}
		state, err := p.owners[session].Load(ctx)
		if err != nil {
			return err
		} else if p.forEveryone && len(state.Watches) == 0 {
			delete(p.owners, session)
		}
	}
	p.seen = head
	return nil
}

// sort reports whether the watches have changed, and only then sorts them again.
func (p *Poller) sort() bool {
	revisions := map[string]engine.Revision{}
	for session, o := range p.owners {
		revisions[session] = o.Revision()
	}
	if maps.Equal(revisions, p.sorted) {
		return false
	}
	p.repos, p.subjects, p.sorted = map[string]*repository{}, map[string]engine.Subject{}, revisions
	for _, o := range p.owners {
		for _, w := range o.State().Watches {
			if p.follows(w) {
				r := p.repository(w.Change.Repo)
				r.watches = append(r.watches, owned{o, w})
			}
		}
	}
	for key, r := range p.repos {
		p.subjects[key] = r.subject()
	}
	return true
}

func (p *Poller) repository(repo change.Repo) *repository {
	key := repo.Key()
	if p.repos[key] == nil {
		p.repos[key] = &repository{Repo: repo, engine: p.engine, calls: p.callsTo(repo.Host), forOthers: p.forEveryone}
	}
	return p.repos[key]
}

func (p *Poller) callsTo(host string) *semaphore.Weighted {
	if p.calls[host] == nil {
		p.calls[host] = semaphore.NewWeighted(callsPerHost)
	}
	return p.calls[host]
}

// attend takes the locks that are not held. It tries a few of the others again, other
// ones each time, in case their files have been deleted.
func (p *Poller) attend() error {
	if p.forEveryone {
		return nil
	}
	again := 8
	for key, r := range p.repos {
		if p.presence[key] == nil {
			p.presence[key] = r.presence(r.watches[0].owner)
		} else if again--; again < 0 && p.presence[key].File() != nil {
			continue
		}
		if _, err := p.presence[key].Try(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Poller) leaveAllBut(repos map[string]*repository) {
	for key, presence := range p.presence {
		if repos[key] == nil {
			presence.Release()
			delete(p.presence, key)
		}
	}
}
