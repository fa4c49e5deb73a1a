package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/engine"
	"docket/domain/change"
	"docket/domain/poll"
	"docket/domain/watch"
	"docket/eventstore/lock"
	"docket/forge"
)

// checkTimeout bounds one poll, with its wait for another process's.
const checkTimeout = 2 * time.Minute

// repository is the watches of one repository at one moment.
type repository struct {
	change.Repo
	engine  *engine.Engine
	watches []owned
	// calls is shared by the repositories of its host.
	calls *semaphore.Weighted
	// forOthers leaves out the watches whose owner is present.
	forOthers bool
}

type owned struct {
	owner owner
	*watch.Watch
}

func (r *repository) presence(o owner) *lock.Lock {
	return presenceOf(r.engine, o.session, r.Repo)
}

func (r *repository) subject() engine.Subject {
	s := engine.Subject{Paused: true, Check: r.check}
	for _, w := range r.watches {
		s.Paused = s.Paused && w.Status == watch.IsPaused
		if w.Since.After(s.Since) {
			s.Since = w.Since
		}
	}
	return s
}

// check reads the repository and records what has changed.
func (r *repository) check(ctx context.Context, since time.Time, pace poll.Pace) (engine.Reading, error) {
	if r.forOthers {
		r = new(*r) // Later checks share it.
		r.watches = slices.DeleteFunc(slices.Clone(r.watches), func(w owned) bool { return r.presence(w.owner).Held() })
	}
	if len(r.watches) == 0 {
		return engine.Reading{Next: pace.Now.Add(pace.Interval)}, nil
	}
	round, err := r.read(ctx, since, pace)
	if ctx.Err() != nil {
		return engine.Reading{}, ctx.Err()
	} else if err == nil {
		return engine.Reading{Next: round.Next}, r.record(ctx, round.Observe)
	}
	return engine.Reading{Failure: err}, r.record(ctx, func(ref change.Ref) watch.Observe {
		return watch.Observe{
			Change: ref, At: pace.Now, Failure: r.engine.Redact(err.Error()),
			Login: errors.Is(err, forge.ErrAuth), Missing: errors.Is(err, forge.ErrNotFound),
		}
	})
}

func (r *repository) record(ctx context.Context, observe func(change.Ref) watch.Observe) error {
	for _, w := range r.watches {
		seen := observe(w.Change)
		// Most checks show nothing new, and those need not touch the log at all.
		if news, _ := watch.Machine.Decide(watch.State{Watches: []*watch.Watch{w.Watch}}, seen); len(news) > 0 {
			if _, err := w.owner.do(ctx, w.Repo, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

// read returns a current round. The last one is kept in the repository's lock
// file, so whichever process is first at its end polls for all, and none is
// missed when it dies. Failures are not shared, since logins can differ.
func (r *repository) read(ctx context.Context, since time.Time, pace poll.Pace) (round watch.Round, err error) {
	if err := r.calls.Acquire(ctx, 1); err != nil {
		return round, err
	}
	defer r.calls.Release(1)
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	turn := lock.Exclusive(r.engine.LockPath("poll", r.Key()))
	if err := turn.Wait(ctx); err != nil {
		return round, fmt.Errorf("take a turn to poll: %w", err)
	}
	defer turn.Leave()

	if saved, _ := os.ReadFile(turn.Path()); json.Unmarshal(saved, &round) != nil {
		round = watch.Round{} // a new file, or one that a crash cut short
	}
	pace.Now = r.engine.Now().Round(0) // the turn may have been long in coming
	if round, err = r.update(ctx, round, since, pace); err != nil {
		return round, err
	}
	if err := save(turn.File(), round); err != nil {
		r.engine.Log().Warn("a round could not be shared", "repository", r.Key(), "error", err)
	}
	return round, nil
}

func (r *repository) update(ctx context.Context, round watch.Round, since time.Time, pace poll.Pace) (watch.Round, error) {
	numbers := make([]int, len(r.watches))
	for i, w := range r.watches {
		numbers[i] = w.Change.Number
	}
	if round.Answers(numbers, since, pace.Now) {
		return round.Want(numbers), nil
	}
	round = round.Want(numbers)
	questions := round.Questions(since, pace.Now)
	found, err := r.poll(ctx, questions)
	return round.Then(questions, found, pace).Want(numbers), err
}

func (r *repository) poll(ctx context.Context, numbers []int) (_ map[int]change.Request, err error) {
	defer engine.Recover("a check of "+r.Host, &err)
	forges, err := r.engine.Forges()
	if err != nil {
		return nil, err
	}
	client, err := forges.Poller(ctx, r.Repo)
	if err != nil {
		return nil, err
	} else if skimmer, ok := client.(forge.Skimmer); ok {
		return skimmer.Skim(ctx, numbers)
	}
	return client.Poll(ctx, numbers)
}

func save(file *os.File, round watch.Round) error {
	saved, err := json.Marshal(round)
	if err == nil {
		_, err = file.WriteAt(saved, 0)
	}
	return errors.Join(err, file.Truncate(int64(len(saved))))
}
