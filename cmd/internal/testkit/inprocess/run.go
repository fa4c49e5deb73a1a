package inprocess

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/testkit"
)

// activity is what the agent is doing.
type activity struct {
	// run is nil while it is idle.
	run *run
	// done closes when the newest run has settled.
	done chan struct{}
	// settling is held while Docket hears of a run's end. Pi says that it is
	// idle then, but puts off every prompt and wake.
	settling   sync.Mutex
	deferred   []entry
	isSettling bool
	// waking is set from a wake that needs an idle agent until its run has settled.
	waking bool
}

// run is the agent's work, from a prompt or a wake until it stops.
type run struct {
	ctx   context.Context
	abort context.CancelFunc
	// held is stored after this turn, steering before the next model call, and
	// followUps when the work ends. Esc drops the last two.
	held, steering, followUps []entry
}

// wake starts a run, after the present one if there is one. The caller holds the lock.
func (d *double) wake(message entry) {
	switch {
	case d.life.Err() != nil:
	case d.run != nil:
		d.run.followUps = append(d.run.followUps, message)
	case d.isSettling:
		d.deferred = append(d.deferred, message)
	default:
		r, done := &run{}, make(chan struct{})
		r.ctx, r.abort = context.WithCancel(d.life)
		d.run, d.done = r, done
		d.work.Go(func() {
			defer close(done)
			defer r.abort()
			d.settle(r, d.converse(r, message))
		})
	}
}

func (d *double) converse(r *run, first entry) (outcome string) {
	system := d.systemPrompt()
	for next := []entry{first}; ; {
		d.deliver(r, next...)
		reply, calls := d.world.Model.Answer(d.request(r.ctx, system))
		if r.ctx.Err() != nil {
			return "aborted"
		} else if reply.Status != 0 {
			d.deliver(nil, entry{Role: "assistant"})
			return "error"
		}
		d.deliver(nil, entry{Role: "assistant", Text: reply.Text})
		goesOn := len(calls) > 0 && !d.callAll(r.ctx, calls)
		if r.ctx.Err() != nil {
			return "aborted"
		}
		next = d.queued(r, goesOn)
		if len(next) == 0 && !goesOn {
			return "completed"
		}
	}
}

func (d *double) systemPrompt() string {
	parts := []string{"You are a coding agent."}
	d.hook(d.life, func(ctx context.Context, l *link, s agent.Session) {
		sections := l.Prompt(ctx, s)
		for _, name := range slices.Sorted(maps.Keys(sections)) {
			parts = append(parts, sections[name])
		}
	})
	return strings.Join(parts, "\n\n")
}

// deliver stores what r has held back, unless r is nil, and then the messages.
func (d *double) deliver(r *run, messages ...entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r != nil {
		d.store(r.held...)
		r.held = nil
	}
	d.store(messages...)
}

// queued takes the next message that is due, if there is one.
func (d *double) queued(r *run, goesOn bool) (next []entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(r.steering) > 0 {
		next, r.steering = r.steering[:1], r.steering[1:]
	} else if len(r.followUps) > 0 && !goesOn {
		next, r.followUps = r.followUps[:1], r.followUps[1:]
	}
	return next
}

func (d *double) request(ctx context.Context, system string) testkit.Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	request := newRequest(ctx, d.session.model, system)
	if d.session.thinking != "off" {
		request.Thinking = d.session.thinking
	}
	request.Tools = d.activeTools()
	for _, e := range d.session.entries {
		if e.Role != "" {
			request.Messages = append(request.Messages, e.Text)
		}
	}
	return request
}

func (d *double) settle(r *run, outcome string) {
	d.settling.Lock()
	defer d.settling.Unlock()
	d.mu.Lock()
	d.store(r.held...)
	if outcome != "aborted" {
		d.deferred = slices.Concat(r.steering, r.followUps) // they came too late for this run
	}
	d.run, d.waking, d.isSettling = nil, false, true
	d.mu.Unlock()

	d.hook(context.WithoutCancel(d.life), func(ctx context.Context, l *link, s agent.Session) { l.Settled(ctx, s, outcome) })

	d.mu.Lock()
	defer d.mu.Unlock()
	d.emit(testkit.Args{"type": "agent_settled", "aborted": outcome == "aborted"})
	deferred := d.deferred
	d.isSettling, d.deferred = false, nil
	for _, message := range deferred {
		d.wake(message)
	}
}

func (d *double) abort() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.run != nil {
		d.run.abort()
	}
}

func (d *double) awaitIdle() {
	for last := (chan struct{})(nil); ; {
		d.mu.Lock()
		done := d.done
		d.mu.Unlock()
		if done == last {
			return
		}
		<-done
		last = done
	}
}
