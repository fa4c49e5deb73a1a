package watch

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/engine"
	"docket/domain/change"
	"docket/domain/watch"
)

// callsPerHost keeps many repositories from tripping a forge's limit on concurrent calls.
const callsPerHost = 4

// Poller checks watches on time, a repository at a time. It calls no model.
type Poller struct {
	engine *engine.Engine
	// follows picks from its owners' live watches.
	follows func(*watch.Watch) bool
	// forEveryone says that it follows every owner, wherever the owner itself does not.
	forEveryone bool
	started     time.Time
	checks      sync.WaitGroup

	mu     sync.Mutex
	owners map[string]owner
	// seen is how far `docket serve` has read the log.
	seen  int64
	repos map[string]*repository
	hosts map[string]*semaphore.Weighted
}

// ForEveryone returns the poller of `docket serve`.
func ForEveryone(eng *engine.Engine) *Poller {
	p := newPoller(eng, func(*watch.Watch) bool { return true })
	p.forEveryone = true
	return p
}

func newPoller(eng *engine.Engine, follows func(*watch.Watch) bool, owners ...owner) *Poller {
	p := &Poller{
		engine: eng, follows: follows, started: eng.Now().Round(0),
		owners: map[string]owner{}, repos: map[string]*repository{}, hosts: map[string]*semaphore.Weighted{},
	}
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
	var once sync.Once
	p.engine.Repeat(ctx, report, func(ctx context.Context) (time.Duration, error) {
		// Here, because by now the log is open.
		once.Do(func() {
			reacting.Go(func() {
				if err := p.engine.React(ctx, reaction(p.engine)); err != nil && ctx.Err() == nil {
					report(err)
				}
			})
		})
		return p.step(ctx)
	})
}

// Close waits for the checks in progress and leaves the watches to `docket serve`.
func (p *Poller) Close() {
	p.checks.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.repos {
		r.leave()
	}
	clear(p.repos)
}

// step starts the checks that are due, and returns what failed in earlier ones.
func (p *Poller) step(ctx context.Context) (wait time.Duration, err error) {
	work, err := p.survey(ctx)
	if err != nil || len(work) == 0 {
		return engine.Heartbeat, err
	}
	config, err := p.engine.Config()
	if err != nil {
		return 0, err
	}
	for _, j := range work {
		// A repository whose check is still running is passed over, and holds up no other.
		if !j.busy.TryAcquire(1) {
			continue
		}
		if err == nil {
			err = j.failure
		}
		if !j.due(p.pace(config.PollInterval.Duration)) {
			j.busy.Release(1)
			continue
		}
		p.checks.Go(func() {
			defer j.busy.Release(1)
			j.failure = p.check(ctx, j, config.PollInterval.Duration)
		})
	}
	return config.PollInterval.Duration / 10, err
}

// checkNow returns once a watch that was just armed has had its check.
func (p *Poller) checkNow(ctx context.Context, repo change.Repo) error {
	work, err := p.survey(ctx)
	config, invalid := p.engine.Config()
	j := work[repo.Key()]
	if err = errors.Join(err, invalid); err != nil || j == nil {
		return err
	}
	if err := j.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer j.busy.Release(1)
	if !j.schedule.Asked(j.since) {
		return nil
	}
	return p.check(ctx, j, config.PollInterval.Duration)
}

func (p *Poller) pace(interval time.Duration) watch.Pace {
	return watch.Pace{Now: p.engine.Now().Round(0), Interval: interval, Chance: rand.Float64()}
}

// survey reads the log's news and sorts the live watches by repository.
func (p *Poller) survey(ctx context.Context) (map[string]*job, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	work := map[string]*job{}
	for _, o := range p.owners {
		for _, w := range o.State().Live() {
			if !p.follows(w) {
				continue
			}
			key := w.Change.Repo.Key()
			if work[key] == nil {
				r, err := p.repository(o, w.Change.Repo)
				if err != nil {
					return nil, err
				}
				work[key] = &job{repository: r, since: p.started}
			}
			work[key].add(o, w)
		}
	}
	for key, r := range p.repos {
		if work[key] == nil {
			r.leave()
			delete(p.repos, key)
		}
	}
	return work, nil
}

func (p *Poller) load(ctx context.Context) (err error) {
	var sessions []string
	head := p.seen
	if !p.forEveryone {
		sessions = slices.Collect(maps.Keys(p.owners))
	} else if sessions, head, err = changedOwners(ctx, p.engine, p.seen); err != nil {
		return err
	}
	for _, session := range sessions {
		if _, ok := p.owners[session]; !ok {
			p.owners[session] = ownerOf(p.engine, session)
		}
		state, err := p.owners[session].Load(ctx)
		if err != nil {
			return err
		} else if p.forEveryone && len(state.Live()) == 0 {
			delete(p.owners, session)
		}
	}
	p.seen = head
	return nil
}

func (p *Poller) repository(o owner, repo change.Repo) (*repository, error) {
	if r := p.repos[repo.Key()]; r != nil {
		return r, nil
	}
	if p.hosts[repo.Host] == nil {
		p.hosts[repo.Host] = semaphore.NewWeighted(callsPerHost)
	}
	r := &repository{Repo: repo, calls: p.hosts[repo.Host], busy: semaphore.NewWeighted(1)}
	if !p.forEveryone {
		if err := r.attend(p.engine, o.session); err != nil {
			return nil, err
		}
	}
	p.repos[repo.Key()] = r
	return r, nil
}
