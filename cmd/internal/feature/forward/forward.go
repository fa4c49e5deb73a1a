// Package forward copies the local log to a team store, in order and once.
package forward

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"docket/cmd/internal/engine"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections/table"
)

const (
	// checkpoint is the subscriber's. The team store's head overrules it.
	checkpoint = "forward"
	batchSize  = 1000
	// patience bounds one exchange, so that a dead connection is given up.
	patience = 2 * time.Minute
)

var waits = engine.Backoff{First: 250 * time.Millisecond, Longest: 15 * time.Second}

type forwarder struct {
	engine *engine.Engine
	local  *eventstore.Store
	team   *team.Store
	origin string

	report func(news string)
	// told is the last news, and failures counts the tries in a row that have failed.
	told     string
	failures int
	// aligned is the generation of the log that the team store was found to agree with.
	aligned int
}

// Run forwards to config.toml's forward_to, if there is one, until ctx ends. It
// outlasts any outage, and tells report when forwarding starts or stops.
func Run(ctx context.Context, eng *engine.Engine, report func(news string)) error {
	config, err := eng.Config()
	if err != nil || config.ForwardTo == "" {
		return err
	}
	f := &forwarder{engine: eng, report: report}
	if f.team, err = team.New(config.ForwardTo); err != nil {
		return fmt.Errorf("%s: forward_to is %w", eng.Paths.Config, err)
	}
	defer f.team.Close()
	if f.local, err = eng.Store(ctx); err != nil {
		return err
	}
	if f.origin, err = claimOrigin(ctx, eng.Paths, newOrigin()); err != nil {
		return err
	}
	eng.OnLoss(func(loss engine.Loss) { f.keepOrigin(ctx, loss) })
	return f.persist(ctx, originFile(eng.Paths))
}

// keepOrigin puts the name back beside a restored log, which the next start
// would otherwise forward again as another machine's.
func (f *forwarder) keepOrigin(ctx context.Context, loss engine.Loss) {
	if !loss.Restored {
		return
	}
	if _, err := claimOrigin(ctx, f.engine.Paths, f.origin); err != nil {
		f.engine.Log().Error("the origin file could not be put back", "origin", f.origin, "error", err)
	}
}

// persist only logs a first failure: a dropped connection or a
// restored team store is fixed by the next try.
func (f *forwarder) persist(ctx context.Context, originFile string) error {
	for {
		err := f.align(ctx)
		if err == nil {
			if f.told == "" {
				f.working()
			}
			err = f.forward(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		f.failures++
		f.engine.Log().Warn("forwarding failed, and will be tried again", "failures", f.failures, "error", err)
		broken, isBroken := errors.AsType[*eventstore.BrokenChain](err)
		switch {
		case f.failures == 1:
		case isBroken:
			_ = f.team.Flag(ctx, f.origin, broken) // the next try does it again
			f.tell("Not forwarding: %v. Restore the log, or delete %s and restart to forward it as a new origin.", err, originFile)
		default:
			f.tell("Not forwarding for now; events wait in the local log: %v", err)
		}
		if err := f.engine.Sleep(ctx, waits.After(f.failures)); err != nil {
			return err
		}
	}
}

func (f *forwarder) working() {
	f.failures = 0
	f.tell("Forwarding to %s as %s.", f.team, f.origin)
}

func (f *forwarder) tell(format string, args ...any) {
	if news := fmt.Sprintf(format, args...); news != f.told {
		f.told = news
		f.report(news)
	}
}

// align resumes after the last event that the team store has, which may be
// earlier than it once was, provided that this log has the same one.
func (f *forwarder) align(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	f.aligned = f.local.Generation()
	if err := f.team.Migrate(ctx); err != nil {
		return err
	}
	heads, err := f.team.Heads(ctx)
	if err != nil {
		return err
	}
	head := heads[f.origin]
	same, err := eventstore.Collect(f.local.Select(ctx, "WHERE seq = ? AND hash = ?", head.Seq, head.Hash))
	if err != nil {
		return err
	} else if head.Seq > 0 && len(same) == 0 {
		return &eventstore.BrokenChain{Seq: head.Seq, Problem: "is no longer the one that was forwarded"}
	}
	return f.local.Update(ctx, func(tx *sql.Tx) error { return eventstore.Seek(ctx, tx, checkpoint, head.Seq) })
}

// forward runs the handler until it fails or ctx ends, and returns why it
// stopped. No event is ever passed over, so there is no poison queue.
func (f *forwarder) forward(ctx context.Context) error {
	router, err := f.engine.Router(message.RouterConfig{CloseTimeout: patience})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	router.AddConsumerHandler(checkpoint, checkpoint, f.engine.Subscriber(f.local, batchSize), func(msg *message.Message) error {
		if err := f.handle(msg); err != nil {
			stop(err)
			return err
		}
		f.working()
		return nil
	})
	stop(router.Run(ctx))
	return context.Cause(ctx)
}

func (f *forwarder) handle(msg *message.Message) error {
	// The team store would take another log's first events for ones that it has had.
	if f.local.Generation() != f.aligned {
		return errors.New("the local log was replaced")
	}
	records, err := eventstore.Records(msg)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(msg.Context(), patience)
	defer cancel()
	return f.team.Append(ctx, f.origin, records, table.Terms(records))
}
