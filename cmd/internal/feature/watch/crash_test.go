package watch_test

import (
	"fmt"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/local/gittest"
)

// freeze keeps an event out of the log, which halts delivery just before it.
func (s *scene) freeze(event string) (thaw func()) {
	run := func(statement string) {
		if _, err := s.Store().DB().ExecContext(s.t.Context(), statement); err != nil {
			s.t.Fatal(err)
		}
	}
	run(fmt.Sprintf("CREATE TRIGGER frozen BEFORE INSERT ON events WHEN new.type = '%s' BEGIN SELECT RAISE(ABORT, 'frozen'); END", event))
	return func() { run("DROP TRIGGER frozen") }
}

// busy starts a run that goes on until it is finished.
func (s *scene) busy(pi *testkit.Pi) (finish func()) {
	gate := testkit.NewGate()
	s.Model.Script(gate.Before(testkit.Say("Finished.")))
	pi.Type("work")
	<-gate.Reached
	return func() { close(gate.Open) }
}

// steps are the points of delivery. Reach takes it there from just after the
// merge; finish lets a busy agent stop.
var steps = []struct {
	name, frozen string
	reach        func(s *scene, pi *testkit.Pi, finish func())
}{
	{"seen", "watch.merged", func(_ *scene, pi *testkit.Pi, _ func()) { pi.AwaitNotify("frozen") }},
	{"recorded", "notice.raised", func(s *scene, _ *testkit.Pi, _ func()) { s.AwaitEvent("watch.merged", 1) }},
	{"raised", "notice.delivered", func(s *scene, _ *testkit.Pi, _ func()) { s.AwaitEvent("notice.raised", 1) }},
	{"shown", "notice.delivered", func(s *scene, pi *testkit.Pi, finish func()) {
		s.AwaitEvent("notice.raised", 1)
		finish()
		pi.AwaitMessage("merged")
	}},
	{"woken", "notice.woke", func(s *scene, _ *testkit.Pi, finish func()) {
		s.AwaitEvent("notice.raised", 1)
		finish()
		s.Eventually("the wake", func() bool { return len(s.wakes()) > 0 })
	}},
}

// kill ends the victim with SIGKILL, and then whatever is left.
func (s *scene) kill(pi *testkit.Pi, victim string) {
	if victim == "pi" {
		pi.Kill()
		return
	}
	pi.KillSidecar()
	pi.Type("/watch-merge status") // the new sidecar has started, and may repeat a step
	pi.Quit()
}

func TestAKilledSidecarsSuccessorFinishesTheDelivery(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := newScene(t, testkit.New(t), change.GitHub)
	pi := s.watching()
	thaw := s.freeze("notice.delivered")
	s.merge()
	pi.AwaitMessage("merged")
	pi.KillSidecar()
	thaw()
	s.expectOnce(pi)
}

// Esc is also how a test halts delivery between the acknowledgement and the wake.
func TestEscWhileANoticeWaits(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for name, then := range map[string]func(*scene, *testkit.Pi) *testkit.Pi{
		"quit":         func(s *scene, pi *testkit.Pi) *testkit.Pi { pi.Quit(); return s.resume() },
		"kill pi":      func(s *scene, pi *testkit.Pi) *testkit.Pi { pi.Crash(); return s.resume() },
		"kill sidecar": func(_ *scene, pi *testkit.Pi) *testkit.Pi { pi.KillSidecar(); return pi },
		"go on":        func(_ *scene, pi *testkit.Pi) *testkit.Pi { pi.Prompt("go on"); return pi },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, inprocess.New(t), change.GitHub)
			if name == "kill pi" {
				s.UseRealPi()
			}
			pi := s.watching()
			s.busy(pi)
			s.merge()
			s.AwaitEvent("notice.raised", 1)
			pi.Do(testkit.Args{"type": "abort"})
			pi.AwaitSettled()
			s.expectSaved(s.file, 1, 0)
			s.expectOnce(then(s, pi))
		})
	}
}
