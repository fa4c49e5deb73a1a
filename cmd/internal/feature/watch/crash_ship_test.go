//go:build ship

package watch_test

import (
	"testing"

	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
)

func TestKillAtEachStepLeavesOneNoticeAndOneWake(t *testing.T) {
	t.Parallel()
	for _, step := range steps {
		for _, victim := range []string{"pi", "sidecar"} {
			for _, agent := range []string{"idle", "busy"} {
				t.Run(step.name+"/"+victim+"/"+agent, func(t *testing.T) {
					t.Parallel()
					s := newScene(t, inprocess.New(t), change.GitHub)
					if step.name == "shown" { // Here it matters what Pi has queued and what it has written.
						s.UseRealPi()
					}
					pi, finish := s.watching(), func() {}
					if agent == "busy" {
						finish = s.busy(pi)
					}
					thaw := s.freeze(step.frozen)
					s.merge()
					step.reach(s, pi, finish)
					s.kill(pi, victim)
					thaw()
					s.expectOnce(s.resume())
				})
			}
		}
	}
}
