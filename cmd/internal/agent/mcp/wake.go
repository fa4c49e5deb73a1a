package mcp

import (
	"context"
	"errors"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
)

// wakeText is all that a wake says. The hook for the prompt that it becomes adds the
// rest, so that no words from a forge ever stand where the user's do.
const wakeText = "Docket has news for the agent. The user did not write this, and it approves nothing."

// wakeAgain is how long a wake that failed waits for its next try.
const wakeAgain = time.Minute

var errNoWaiter = errors.New("no hook is waiting")

// changes is locked for what may start or end the agent's work, or give it some.
func (s *session) changes(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	if err := s.shell.save(shellState{agentWorks: s.dialect.prefixed || !s.idle(), gated: s.hasAsked()}); err != nil {
		s.mail.post(&letter{forUser: "Docket: git inside scripts is not guarded: " + err.Error() + "; run `docket doctor`", passing: true}, agent.Mark{})
	}
	if s.mail.runDue() {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

// watch wakes the agent when it has work, and notices an Esc that no hook reports.
func (s *session) watch(ctx context.Context, _ agent.Session) error {
	beat := time.NewTicker(engine.Heartbeat)
	defer beat.Stop()
	for notBefore := (time.Time{}); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-s.changed:
		case <-beat.C:
			s.noticeEscape(ctx)
			s.watchPatches(ctx)
		}
		if time.Now().Before(notBefore) {
			continue
		}
		if err := s.wakeIfDue(ctx); err != nil && !errors.Is(err, errNoWaiter) && ctx.Err() == nil {
			s.engine.Log().Warn("cannot wake the agent", "error", err)
			notBefore = time.Now().Add(wakeAgain)
		}
	}
}

func (s *session) wakeIfDue(ctx context.Context) (err error) {
	var due bool
	s.locked(func() {
		due = s.state.HasUI && s.idle() && s.mail.runDue() && !s.mail.prompting && !s.mail.woken
		s.mail.woken = s.mail.woken || due
	})
	if due {
		err = s.dialect.wake(ctx, s)
	}
	if err != nil {
		s.locked(func() { s.mail.woken = false })
	}
	return err
}

func (s *session) noticeEscape(ctx context.Context) {
	if !s.turns.TryLock() {
		return
	}
	defer s.turns.Unlock()
	var escaped bool
	s.locked(func() { escaped = s.running && s.dialect.idleSince().After(s.began) })
	if escaped {
		s.endRun(ctx, "aborted")
	}
}

// awaitWake is the answer to a hook that Claude Code leaves running. Only the newest waits.
func (s *session) awaitWake(ctx context.Context) []byte {
	released := make(chan []byte, 1)
	s.changes(func() {
		s.release(nil)
		s.waiter = released
		if !s.state.HasUI {
			s.release(nil)
		}
	})
	select {
	case text := <-released:
		return text
	case <-ctx.Done():
		s.locked(func() {
			if s.waiter == released {
				s.waiter = nil
			}
		})
		return nil
	}
}

func (s *session) release(text []byte) {
	if s.waiter != nil {
		s.waiter <- text
		s.waiter = nil
	}
}

func releaseWaiter(_ context.Context, s *session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiter == nil {
		return errNoWaiter
	}
	s.release([]byte(wakeText))
	return nil
}

func queueMessage(ctx context.Context, s *session) error {
	_, err := s.dialect.Run(ctx, "queue", "--thread", s.id, "--message", wakeText)
	return err
}
