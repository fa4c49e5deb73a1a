package engine

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"docket/domain/poll"
	"docket/forge"
)

// longestBackoff bounds the wait after failures, unless the interval or the forge asks for more.
const longestBackoff = 15 * time.Minute

// job is a subject at one moment.
type job struct {
	Subject
	*track
	engine   *Engine
	key      string
	interval time.Duration
}

func (j job) wait(amongOthers bool) time.Duration {
	if j.schedule.Asked(j.Since) {
		return 0
	} else if j.Paused {
		return Heartbeat
	}
	pace := j.pace()
	if !amongOthers {
		pace.Chance = 0 // one overdue check is no burst
	}
	return j.schedule.Wait(pace)
}

func (j job) check(ctx context.Context) error {
	begun := j.pace()
	reading, err := j.read(ctx, begun)
	switch failure := cmp.Or(reading.Failure, err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case reading.Failure != nil || reading.Next.IsZero():
		j.engine.Log().Warn("a check failed", "subject", j.key, "error", failure)
		j.schedule.Fail(j.Since, forge.RetryAfter(failure), j.pace())
	default:
		j.schedule.Succeed(j.Since, reading.Next, begun)
	}
	return err
}

func (j job) read(ctx context.Context, pace poll.Pace) (_ Reading, err error) {
	defer Recover("a check of "+j.key, &err)
	return j.Check(ctx, j.Since, pace)
}

func (j job) pace() poll.Pace {
	waits := Backoff{First: 2 * j.interval, Longest: max(longestBackoff, j.interval)}
	return poll.Pace{Now: j.engine.Now().Round(0), Interval: j.interval, Chance: rand.Float64(), Backoff: waits.After}
}
