package forward

import (
	"context"
	"errors"
	"fmt"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/eventstore/team"
)

// lateAfter is how long an event may wait before forwarding counts as behind.
const lateAfter = time.Minute

// running is held by the process that forwards.
func running(eng *engine.Engine) *lock.Lock { return lock.Exclusive(eng.LockPath("forward", "")) }

// Sent returns the last event that this machine has forwarded to a store under its present name.
func Sent(ctx context.Context, eng *engine.Engine, to *team.Store) (int64, error) {
	config, _ := eng.Config() // with none, nothing is known to have gone there
	configured, err := team.New(config.ForwardTo)
	if err != nil {
		return 0, nil
	}
	defer configured.Close()
	if configured.String() != to.String() || Origin(eng.Paths) == "" {
		return 0, nil
	}
	return checkpoint(ctx, eng, sentCheckpoint)
}

// Seen returns the last event that forwarding has no more need of. It is not ok
// if forwarding needs none at all.
func Seen(ctx context.Context, eng *engine.Engine) (seq int64, ok bool, _ error) {
	config, err := eng.Config()
	if err != nil || config.ForwardTo == "" || len(config.ForwardRepos) == 0 && Origin(eng.Paths) == "" {
		return 0, false, err
	}
	seq, err = checkpoint(ctx, eng, sentCheckpoint, seenCheckpoint)
	return seq, true, err
}

func checkpoint(ctx context.Context, eng *engine.Engine, names ...string) (furthest int64, _ error) {
	store, err := eng.Store(ctx)
	for _, name := range names {
		var seq int64
		if err == nil {
			seq, err = eventstore.Checkpoint(ctx, store.DB(), name)
		}
		furthest = max(furthest, seq)
	}
	return furthest, err
}

// Status says how forwarding stands. It is an error if that is behind or not running.
func Status(ctx context.Context, eng *engine.Engine) (string, error) {
	config, err := eng.Config()
	switch {
	case err != nil:
		return "unknown until config.toml is fixed", nil
	case config.ForwardTo == "":
		return "off; nothing leaves this machine", nil
	case len(config.ForwardRepos) == 0:
		return "", errors.New(nothingChosen(eng, config))
	}
	waiting, since, err := backlog(ctx, eng)
	if err != nil {
		return "", err
	}
	behind := domain.Count(int(waiting), "event") + " behind"
	if !running(eng).Held() {
		return "", fmt.Errorf("not running, and %s; start `docket serve`", behind)
	}
	state, err := atTheStore(ctx, eng, config)
	if err != nil {
		return "", fmt.Errorf("stopped, and %s: %w", behind, err)
	} else if waiting > 0 && eng.Now().Sub(since) > lateAfter {
		return "", fmt.Errorf("%s, the oldest from %s; `docket serve` says why, unless it is only catching up", behind, since.Local().Format(time.DateTime))
	}
	return state, nil
}

func backlog(ctx context.Context, eng *engine.Engine) (waiting int64, since time.Time, _ error) {
	seen, _, err := Seen(ctx, eng)
	if err != nil {
		return 0, since, err
	}
	store, err := eng.Store(ctx)
	if err != nil {
		return 0, since, err
	}
	next, err := store.Page(ctx, seen, 1)
	if err != nil || len(next) == 0 {
		return 0, since, err
	}
	last, err := store.Head(ctx)
	return last - next[0].Seq + 1, next[0].Time, err
}

func atTheStore(ctx context.Context, eng *engine.Engine, config settings.Config) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	store, err := Connect(eng, config)
	if err != nil {
		return "", err
	}
	defer store.Close()
	if err := store.Check(ctx); err != nil {
		return "", err
	}
	origins, err := store.Origins(ctx)
	own := origins[Origin(eng.Paths)]
	switch {
	case err != nil:
		return "", err
	case !own.Retired.IsZero():
		return "", fmt.Errorf("the name %s is retired; run `docket team retire` to go on under a new one", own.Name)
	case own.Problem != "":
		return "", fmt.Errorf("in this log %s; restore it, or run `docket team retire` to go on under a new name", own.Problem)
	case own.Seq == 0:
		return fmt.Sprintf("to %s; no event matches forward_repos yet", store), nil
	}
	state := fmt.Sprintf("to %s as %s, up to event %d", store, own.Name, own.Seq)
	canRewrite, err := store.CanRewrite(ctx)
	if canRewrite {
		state += ". " + rewritingRole
	}
	return state, err
}
