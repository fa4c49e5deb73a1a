package prflow_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/eventstore"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// clocked is a draft that is polled every 30 s of a clock that the test moves.
type clocked struct {
	*story
	clock *clockwork.FakeClock
}

func newClocked(t *testing.T) clocked {
	t.Parallel()
	clock, forge := clockwork.NewFakeClockAt(time.Now()), forgetest.New(t, change.GitHub)
	s := &story{World: inprocess.New(t, func(e *engine.Engine) { e.Clock = clock }), t: t, forge: forge}
	s.Repo, s.Env = gittest.At(t, forge.Clone()), append(s.Env, forge.Env()...)
	s.WriteFile(s.Paths.Config, forge.Config())
	s.draft()
	return clocked{s, clock}
}

func (s clocked) passUntil(what string, holds func() bool) {
	s.t.Helper()
	s.Eventually(what, func() bool {
		s.clock.Advance(30 * time.Second)
		return holds()
	})
}

func (s clocked) failedPolls() int {
	text, _ := os.ReadFile(s.Paths.Diagnostics())
	return strings.Count(string(text), "subject=pr-flow")
}

func TestARevokedTokenPausesTheFlowUntilItIsAsked(t *testing.T) {
	for _, command := range []string{"/pr-flow on", "/pr-flow status"} {
		t.Run(command, func(t *testing.T) {
			s := newClocked(t)
			repair := s.forge.Inject(forgetest.Fault{Status: http.StatusUnauthorized})
			s.passUntil("the pause", func() bool { return s.failedPolls() > 0 })
			s.pi.AwaitNotify("The PR flow is paused")
			begun := s.clock.Now()
			s.passUntil("ten minutes", func() bool { return s.clock.Since(begun) > 10*time.Minute })
			// The end of the agent's turn may have asked for one more.
			if polls := s.failedPolls(); polls > 2 {
				t.Errorf("polled %d times without a login", polls)
			}
			s.equal("warnings", s.count("notify", "The PR flow is paused"), 1)

			repair()
			s.pi.Type(command)
			s.pi.AwaitNotify("The login works again")
			s.forge.Close(1)
			s.passUntil("the flow's end", func() bool { return len(s.Events("prflow.ended")) == 1 })
		})
	}
}

func TestAGrantEndsWithTheLogThatHeldIt(t *testing.T) {
	s := newClocked(t)
	empty, err := eventstore.Open(t.Context(), s.Paths.Database()+".new")
	if err != nil || empty.Close() != nil || os.Rename(empty.Path(), s.Paths.Database()) != nil {
		t.Fatal("cannot replace the log", err)
	}
	head := s.request().Head
	s.Repo.Write("greeting.txt", "hello\n")
	s.Model.Script(flow("publish", "message", "Fix the greeting"))
	s.pi.Type("publish it")
	s.pi.Dismiss(s.pi.AwaitDialog())
	s.pi.AwaitSettled()
	s.equal("the request's head", s.request().Head, head)
	s.equal("warnings", s.count("notify", "have ended"), 1)
	s.equal("bugs", s.count("notify", "a bug in Docket"), 0)
}
