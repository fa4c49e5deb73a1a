// Package forward copies the local log to a team store, in order and once. Of an
// event that forward_repos does not match it sends only the number and the hash.
package forward

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/eventstore"
	"docket/eventstore/team"
)

// pause is how often the log is looked at.
const pause = engine.Heartbeat / 4

var waits = engine.Backoff{First: 250 * time.Millisecond, Longest: 15 * time.Second}

type forwarder struct {
	engine *engine.Engine
	local  *eventstore.Store
	team   *team.Store
	key    eventstore.Key
	report func(news string)
	// told is the last news, and failures counts the tries in a row that have failed.
	told     string
	failures int

	naming sync.Mutex
	origin string
}

// Run forwards to config.toml's forward_to, if there is one, until ctx ends. It
// outlasts any outage, and tells report when forwarding starts or stops.
func Run(ctx context.Context, eng *engine.Engine, report func(news string)) error {
	config, err := eng.Config()
	if err != nil || config.ForwardTo == "" {
		return err
	}
	f := &forwarder{engine: eng, report: report}
	if f.team, err = Connect(eng, config); err != nil {
		return err
	}
	defer f.team.Close()
	if f.local, err = eng.Store(ctx); err != nil {
		return err
	}
	if f.key, err = Key(ctx, eng.Paths); err != nil {
		return err
	}
	turn := running(eng)
	if err := turn.Wait(ctx); err != nil {
		return err
	}
	defer turn.Release()
	eng.OnLoss(func(engine.Loss) {
		_, _ = turn.Try() // its file may have gone too
		f.keepIdentity()
	})
	return f.persist(ctx)
}

// Connect returns the team store that forward_to names.
func Connect(eng *engine.Engine, config settings.Config) (*team.Store, error) {
	store, err := team.New(config.ForwardTo)
	if err != nil {
		return nil, fmt.Errorf("%s: forward_to is %w", eng.Paths.Config, err)
	}
	return store, nil
}

// persist only logs a first failure: a dropped connection or a
// restored team store is fixed by the next try.
func (f *forwarder) persist(ctx context.Context) error {
	for {
		err := f.forward(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			f.failures++
			f.engine.Log().Warn("forwarding failed, and will be tried again", "failures", f.failures, "error", err)
		}
		if err != nil && f.failures > 1 {
			f.stopped(ctx, err)
		}
		if err := f.engine.Sleep(ctx, waits.After(max(f.failures, 1))); err != nil {
			return err
		}
	}
}

func (f *forwarder) stopped(ctx context.Context, err error) {
	broken, isBroken := errors.AsType[*eventstore.BrokenChain](err)
	switch {
	case isBroken:
		_ = f.team.Flag(ctx, team.Machine{Origin: Origin(f.engine.Paths), Key: f.key}, broken) // the next try does it again
		f.tell("Not forwarding: %v. Restore the log, or run `docket team retire` to go on under a new name.", err)
	case errors.Is(err, team.ErrName):
		f.tell("Not forwarding: %v. Run `docket team retire` to go on under a new name.", err)
	default:
		f.tell("Not forwarding for now; events wait in the local log: %v", err)
	}
}

// forward sends events until that fails, or until what it began with has changed.
func (f *forwarder) forward(ctx context.Context) error {
	config, err := f.engine.Config()
	if err != nil {
		return err
	} else if len(config.ForwardRepos) == 0 || config.ForwardTo == "" {
		f.failures = 0
		f.tell("Not forwarding: %s.", nothingChosen(f.engine, config))
		return nil
	}
	s, err := f.align(ctx, config.ForwardRepos)
	for err == nil && s.current(ctx, config) {
		var more bool
		if more, err = s.send(ctx); err == nil {
			f.failures = 0
			f.tell("%s", s)
		}
		if err == nil && !more {
			err = f.engine.Sleep(ctx, pause)
		}
	}
	return err
}

func nothingChosen(eng *engine.Engine, config settings.Config) string {
	if config.ForwardTo == "" {
		return eng.Paths.Config + " no longer sets forward_to"
	}
	return fmt.Sprintf(`%s sets no forward_repos, so nothing is forwarded. Name the team's repositories there, as in forward_repos = ["github.com/acme/*"]`, eng.Paths.Config)
}

// current reports whether the settings, the name and the log are still those that s began with.
func (s *sender) current(ctx context.Context, began settings.Config) bool {
	config, err := s.engine.Config()
	return err == nil && config.ForwardTo != "" && slices.Equal(config.ForwardRepos, began.ForwardRepos) &&
		s.local.Recover(ctx) == nil && s.local.Generation() == s.generation && Origin(s.engine.Paths) == s.machine.Origin
}

func (f *forwarder) tell(format string, args ...any) {
	if news := fmt.Sprintf(format, args...); news != f.told {
		f.told = news
		f.report(news)
	}
}
