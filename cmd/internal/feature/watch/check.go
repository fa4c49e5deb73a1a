package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"docket/cmd/internal/engine"
	"docket/domain/change"
	"docket/domain/watch"
	"docket/forge"
)

// checkTimeout bounds one poll, with its wait for another process's.
const checkTimeout = 2 * time.Minute

// check reads one repository, records what has changed and plans the next check.
func (p *Poller) check(ctx context.Context, j *job, interval time.Duration) error {
	if p.forEveryone {
		j.watches = slices.DeleteFunc(j.watches, func(w owned) bool { return j.attended(p.engine, w.owner.session) })
	}
	begun := p.pace(interval)
	if len(j.watches) == 0 {
		j.schedule.Succeed(j.since, begun.Now.Add(interval), begun)
		return nil
	}
	round, err := p.read(ctx, j, interval)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		j.schedule.Fail(j.since, forge.RetryAfter(err), p.pace(interval))
		return j.record(ctx, func(ref change.Ref) watch.Observe {
			return watch.Observe{
				Change: ref, At: begun.Now, Failure: p.engine.Redact(err.Error()), Login: errors.Is(err, forge.ErrAuth), Missing: errors.Is(err, forge.ErrNotFound),
			}
		})
	}
	j.schedule.Succeed(j.since, round.Next, begun)
	return j.record(ctx, round.Observe)
}

func (j *job) record(ctx context.Context, observe func(change.Ref) watch.Observe) error {
	for _, w := range j.watches {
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
func (p *Poller) read(ctx context.Context, j *job, interval time.Duration) (round watch.Round, err error) {
	if err := j.calls.Acquire(ctx, 1); err != nil {
		return round, err
	}
	defer j.calls.Release(1)
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	lock, err := p.engine.LockFor("round", j.Key())
	if err == nil {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err != nil {
		return round, fmt.Errorf("take a turn to poll: %w", err)
	}
	defer lock.Close()

	if saved, _ := os.ReadFile(lock.Path()); json.Unmarshal(saved, &round) != nil {
		round = watch.Round{} // a new file, or one that a crash cut short
	}
	numbers, pace := j.numbers(), p.pace(interval)
	if !round.Answers(numbers, j.since, pace.Now) {
		round = round.Want(numbers)
		questions := round.Questions(j.since, pace.Now)
		found, err := p.poll(ctx, j.Repo, questions)
		if err != nil {
			return round, err
		}
		round = round.Then(questions, found, pace)
	}
	saved, err := json.Marshal(round.Want(numbers))
	return round, errors.Join(err, os.WriteFile(lock.Path(), saved, 0o600))
}

func (j *job) numbers() []int {
	numbers := make([]int, len(j.watches))
	for i, w := range j.watches {
		numbers[i] = w.Change.Number
	}
	return numbers
}

func (p *Poller) poll(ctx context.Context, repo change.Repo, numbers []int) (_ map[int]change.Request, err error) {
	defer engine.Recover("a check of "+repo.Host, &err)
	forges, err := p.engine.Forges()
	if err != nil {
		return nil, err
	}
	client, err := forges.Poller(ctx, repo)
	if err != nil {
		return nil, err
	}
	return client.Poll(ctx, numbers)
}
