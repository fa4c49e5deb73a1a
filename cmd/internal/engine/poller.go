package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"docket/domain/poll"
)

// Subject is something that a Poller checks on a forge.
type Subject struct {
	// Since is the latest request for a check, if there has been one.
	Since time.Time
	// Paused leaves out the regular checks, but not those that are asked for.
	Paused bool
	// Check reads the forge and records what it finds. No reading from before
	// since will do. Its error is Docket's own trouble, not the forge's.
	Check func(ctx context.Context, since time.Time, pace poll.Pace) (Reading, error)
}

// Reading is how a check went.
type Reading struct {
	// Next is when to check again, unless it failed.
	Next    time.Time
	Failure error
}

// Poller checks subjects on time: every poll_interval with jitter, at once when
// asked, and less often while they fail. A slow one holds up no other.
type Poller struct {
	// AfterStep, if set, is called by Run whenever something may have changed.
	AfterStep func(context.Context)

	engine *Engine
	// subjects lists, by key, what there is to check now.
	subjects func(context.Context) (map[string]Subject, error)
	wake     chan struct{}
	checks   sync.WaitGroup

	// since is the latest request for a check of everything. The start is one.
	since atomic.Pointer[time.Time]
	// asked holds, by key, the latest request for one subject, and stamped the latest of all.
	asked   sync.Map
	stamped atomic.Pointer[time.Time]

	mu     sync.Mutex
	tracks map[string]*track
}

// track is what a poller keeps between the checks of one subject.
type track struct {
	// busy is held during a check, and guards the rest.
	busy     *semaphore.Weighted
	schedule poll.Schedule
	trouble  error
	// passedOver says that a step has found it busy, and so may have missed a request for it.
	passedOver atomic.Bool
}

// NewPoller returns a poller that does nothing until it is run.
func (e *Engine) NewPoller(subjects func(context.Context) (map[string]Subject, error)) *Poller {
	p := &Poller{engine: e, subjects: subjects, wake: make(chan struct{}, 1)}
	p.since.Store(new(e.Now().Round(0)))
	p.stamped.Store(p.since.Load())
	return p
}

// Run polls until ctx ends. It reports Docket's own trouble and carries on.
func (p *Poller) Run(ctx context.Context, report func(error)) {
	defer p.Wait()
	p.engine.repeat(ctx, p.wake, report, func(ctx context.Context) (time.Duration, error) {
		if p.AfterStep != nil {
			defer p.AfterStep(ctx)
		}
		return p.Step(ctx)
	})
}

// Wait waits for the checks in progress.
func (p *Poller) Wait() { p.checks.Wait() }

// Soon asks for a check of every subject, paused or not. It never waits.
func (p *Poller) Soon() {
	p.since.Store(new(p.stamp()))
	p.rouse()
}

// SoonFor is Soon for one subject.
func (p *Poller) SoonFor(key string) {
	p.asked.Store(key, p.stamp())
	p.rouse()
}

// stamp dates a request later than all before it, whatever the clock does.
func (p *Poller) stamp() time.Time {
	for {
		last := p.stamped.Load()
		if next := latest(p.engine.Now().Round(0), last.Add(1)); p.stamped.CompareAndSwap(last, &next) {
			return next
		}
	}
}

// Step starts the checks that are due. It returns the wait until the next, and
// the trouble of earlier ones.
func (p *Poller) Step(ctx context.Context) (wait time.Duration, trouble error) {
	jobs, err := p.survey(ctx)
	wait = Heartbeat
	for _, j := range jobs {
		j.passedOver.Store(true) // Beforehand, for a check that is just ending.
		if !j.busy.TryAcquire(1) {
			continue
		}
		j.passedOver.Store(false)
		trouble = cmp.Or(trouble, j.trouble)
		if left := j.wait(len(jobs) > 1); left > 0 {
			wait = min(wait, left)
			j.busy.Release(1)
			continue
		}
		p.checks.Go(func() { p.check(ctx, j, len(jobs) > 1) })
	}
	return wait, cmp.Or(err, trouble)
}

// check leaves the next step to the heartbeat if that is soon enough, since a step looks at every subject.
func (p *Poller) check(ctx context.Context, j job, amongOthers bool) {
	j.trouble = j.check(ctx)
	urgent := j.trouble != nil || j.wait(amongOthers) < Heartbeat
	j.busy.Release(1)
	if urgent || j.passedOver.Load() {
		p.rouse()
	}
}

// Await returns once the check that was last asked of a subject has been made.
func (p *Poller) Await(ctx context.Context, key string) error {
	jobs, err := p.survey(ctx)
	j, listed := jobs[key]
	if !listed {
		return err
	}
	if err := j.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.rouse()
	defer j.busy.Release(1)
	if !j.schedule.Asked(j.Since) {
		return nil
	}
	return j.check(ctx)
}

func (p *Poller) rouse() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// survey pairs the subjects with their tracks, and forgets the other tracks.
func (p *Poller) survey(ctx context.Context) (map[string]job, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	subjects, err := p.subjects(ctx)
	if err != nil {
		return nil, err
	} else if len(subjects) == 0 {
		p.tracks = nil
		return nil, nil
	}
	config, err := p.engine.Config()
	if err != nil {
		return nil, err
	}
	jobs, tracks := make(map[string]job, len(subjects)), make(map[string]*track, len(subjects))
	for key, subject := range subjects {
		if tracks[key] = p.tracks[key]; tracks[key] == nil {
			tracks[key] = &track{busy: semaphore.NewWeighted(1)}
		}
		subject.Since = latest(subject.Since, *p.since.Load())
		if asked, ok := p.asked.Load(key); ok {
			subject.Since = latest(subject.Since, asked.(time.Time))
		}
		jobs[key] = job{subject, tracks[key], p.engine, key, config.PollInterval.Duration}
	}
	p.tracks = tracks
	return jobs, nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
