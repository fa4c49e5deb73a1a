//go:build ship

package endurance

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/eventstore"
)

var (
	rounds    = flag.Int("rounds", 24, "how many rounds the crash sweep has; 24 aim once at each act of each story")
	firstSeed = flag.Uint64("seed", 1, "the seed of its first round; the others count up from it")
)

const (
	// longRun is the number of rounds from which every act must have been hit.
	longRun = 200
	// shortRun is the most rounds under -short.
	shortRun = 6
	// overshoot stretches the moments a little past an act's end.
	overshoot = 1.2
)

// moment is when a sidecar is killed: part of the way through its nth act of a kind.
type moment struct {
	act  act
	nth  int
	part float64
}

// plan is all that a seed decides. Where a moment falls also depends on the machine.
type plan struct {
	story   story
	forge   change.Kind
	moments []moment
}

var stories = []story{heraldStory, flowStory, watchStory, historyStory, unattendedStory, tidyStory}

func planFor(seed uint64) plan {
	var plans []plan
	random := rand.New(rand.NewPCG(seed, 0))
	for _, story := range stories {
		for _, aim := range story.aims {
			plans = append(plans, plan{story: story, moments: []moment{{aim, random.IntN(max(story.deeds[aim], 1)), random.Float64() * overshoot}}})
		}
	}
	p := plans[seed%uint64(len(plans))]
	p.forge = cmp.Or(p.story.forge, []change.Kind{change.GitHub, change.GitLab}[random.IntN(2)])
	if random.IntN(3) == 0 {
		aims := append([]act{recovering, recovering, p.moments[0].act}, p.story.aims...)
		p.moments = append(p.moments, moment{aims[random.IntN(len(aims))], 0, random.Float64() * overshoot})
	}
	return p
}

// sweep is what the rounds share.
type sweep struct {
	mu sync.Mutex
	// took is how long each act, and each story, has lately been taking.
	took  map[act]time.Duration
	kills int
	hits  map[act]int
	// survived counts the acts that took effect although their sidecar never learnt it.
	survived map[act]int
}

func TestCrashSweep(t *testing.T) {
	if testing.Short() {
		*rounds = min(*rounds, shortRun)
	}
	sw := &sweep{took: map[act]time.Duration{}, hits: map[act]int{}, survived: map[act]int{}}
	testkit.Binary(t) // Building it is no part of a story's length.
	for _, story := range stories {
		t.Run("calm-"+story.name, func(t *testing.T) { sw.round(t, plan{story: story, forge: change.GitHub}) })
	}
	var group errgroup.Group
	group.SetLimit(3 * runtime.GOMAXPROCS(0))
	for seed := *firstSeed; seed < *firstSeed+uint64(*rounds); seed++ {
		group.Go(func() error {
			p := planFor(seed)
			if !t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) { sw.round(t, p) }) {
				t.Errorf("%s on %s, killed at %v, failed; repeat it with -seed %d -rounds 1", p.story.name, p.forge, p.moments, seed)
			}
			return nil
		})
	}
	_ = group.Wait()
	t.Logf("%d rounds, %d kills", *rounds, sw.kills)
	for _, a := range acts {
		t.Logf("%-8s %4d kills inside it, %4d found done by the next sidecar", a, sw.hits[a], sw.survived[a])
		if sw.hits[a] == 0 && *rounds >= longRun {
			t.Errorf("no kill landed inside a %s", a)
		}
	}
}

func (sw *sweep) round(t *testing.T, p plan) {
	s := cast(t, p.story, p.forge)
	defer s.showLogOnFailure()

	beats, begun := p.story.beats, time.Now()
	var before []eventstore.Record
	if s.lives > 0 { // A scene was set, whose attempts are no aim.
		before = s.Events()
	}
	for _, at := range p.moments {
		if slices.Contains(acts, at.act) {
			s.Store() // The killer reads it. Other kills may land in its creation.
		}
		s.must(s.launch())
		kill := sw.aim(s, p.story, at, len(before))
		err := s.start()
		if err == nil {
			beats, err = s.tell(beats)
		}
		s.must(kill(err))
		before = s.inspectWreck(before)
		sw.count(before, s.served)
	}
	s.connect()
	s.finish(beats)
	sw.learn(s.inspectWreck(before), p.story, time.Since(begun))
	s.judge(p.story)
}

// aim kills the sidecar at a moment. The function that it returns takes the
// story's result, kills at once if the moment has not come, and returns an
// error unless the kill explains that result.
func (sw *sweep) aim(s *seat, story story, at moment, known int) func(error) error {
	ctx, storyOver := context.WithCancel(s.t.Context())
	delay := time.Duration(at.part * float64(sw.length(at.act, story)))
	var early bool
	var killer sync.WaitGroup
	killer.Go(func() {
		s.awaitAttempt(ctx, at, known)
		select {
		case <-time.After(delay):
			early = true
		case <-ctx.Done():
		}
		early = early && ctx.Err() == nil
		_ = s.process.Process.Kill() // If it has ended by itself, its status shows that.
	})
	return func(told error) error {
		storyOver()
		killer.Wait()
		_ = s.reap(s.ctx())
		if status := s.process.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGKILL || s.stderr.Len() > 0 {
			return fmt.Errorf("the sidecar ended with %v: %s", s.process.ProcessState, s.stderr)
		} else if !early {
			return told
		}
		return nil
	}
}

// awaitAttempt follows the log from its first known events on.
func (s *seat) awaitAttempt(ctx context.Context, at moment, known int) {
	var log []eventstore.Record
	for tick := time.Tick(time.Millisecond); slices.Contains(acts, at.act) && ctx.Err() == nil; <-tick {
		news, _ := eventstore.Collect(s.Store().Select(context.Background(), "WHERE seq > ? ORDER BY seq", len(log)))
		log = append(log, news...)
		if len(news) == 0 {
			continue
		}
		fresh := attemptsIn(log)[len(attemptsIn(log[:min(known, len(log))])):]
		if len(slices.DeleteFunc(fresh, func(a *attempt) bool { return a.act != at.act })) > at.nth {
			return
		}
	}
}

// inspectWreck returns the log that a sidecar has left, which must begin with
// what the one before it left.
func (s *seat) inspectWreck(before []eventstore.Record) []eventstore.Record {
	// A forge that acts on a call long after its caller died would defeat any client.
	s.Eventually("the forge's last reply", func() bool { return s.forge.writes.Load() == 0 })
	log := s.Events()
	s.same("the start of the log", log[:min(len(before), len(log))], before)
	s.judgePromises(log)
	return log
}

// length is how long an act takes at present.
func (sw *sweep) length(a act, story story) time.Duration {
	sw.mu.Lock()
	defer sw.mu.Unlock()
	switch a { //nolint:exhaustive // the others are timed under their own names
	case anything:
		a = act(story.name)
	case recovering:
		a = pushing // It takes a start and a look, which cost about as much.
	}
	return sw.took[a]
}

func (sw *sweep) count(log []eventstore.Record, served bool) {
	sw.mu.Lock()
	defer sw.mu.Unlock()
	sw.kills++
	for _, a := range attemptsIn(log) {
		if a.cutShort(served) {
			sw.hits[a.act]++
		}
	}
}

func (sw *sweep) learn(log []eventstore.Record, story story, whole time.Duration) {
	sw.mu.Lock()
	defer sw.mu.Unlock()
	note := func(a act, took time.Duration) {
		// A running mean, on which a stall or a crash has little effect.
		if known, ok := sw.took[a]; ok {
			took = (3*known + min(took, 2*known)) / 4
		}
		sw.took[a] = took
	}
	note(act(story.name), whole)
	for _, a := range attemptsIn(log) {
		if a.settled && a.outcome == "done" {
			sw.survived[a.act]++
		} else if !a.settled && !a.open() {
			note(a.act, a.end.Sub(a.begun))
		}
	}
}
