package prflow_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
)

// BenchmarkOpenFlows leaves twenty requests in review, each with a thread, half of them in a stack.
// It measures a minute without changes in docket serve, and one in their session's sidecar.
func BenchmarkOpenFlows(b *testing.B) {
	const flows = 20
	s := on(b, forgetest.New(b, change.GitHub))
	s.WriteFile(s.Paths.Config, s.forge.Config())
	s.pi = s.Start("--pr-flow", "--unattended", "on", "--review-minutes", "600")
	for n := 1; n <= flows; n++ {
		begin := testkit.Bash("git switch main")
		if n > flows/2 {
			begin = flow("next")
		}
		s.change("Allow", begin, write(fmt.Sprint(n, ".txt"), "text\n"), flow("ready"))
		s.forge.CommentOnLine(forgetest.Outsider, n, fmt.Sprint(n, ".txt"), 1, "Nice.")
	}
	s.Eventually("every thread", func() bool { return len(s.Events("prflow.commented")) == flows })
	session := s.pi.State().SessionID
	s.pi.Quit()

	b.Run("serve", func(b *testing.B) {
		command := s.Command("docket", "serve")
		if err := command.Start(); err != nil {
			b.Fatal(err)
		}
		defer func() { _, _ = command.Process.Signal(os.Interrupt), command.Wait() }() // Only the measurement counts.
		s.measureQuiet(b, command.Process.Pid)
	})
	b.Run("sidecar", func(b *testing.B) {
		command := s.Command("docket", "sidecar")
		link, err := client.NewSession(session, s.Repo.Dir).Connect(b.Context(), command)
		if err != nil {
			b.Fatal(err)
		}
		defer link.Close(b.Context())
		s.measureQuiet(b, command.Process.Pid)
	})
}

// measureQuiet first leaves time for the two polls after which a flow counts as quiet.
func (s *story) measureQuiet(b *testing.B, pid int) {
	time.Sleep(50 * time.Second)
	for b.Loop() {
		before, calls, quota := testkit.ProcessorTime(b, pid), len(s.forge.Calls()), s.forge.QuotaSpent()
		time.Sleep(time.Minute)
		b.ReportMetric(100*(testkit.ProcessorTime(b, pid)-before).Minutes(), "%-of-a-core")
		b.ReportMetric(float64(len(s.forge.Calls())-calls), "calls/min")
		b.ReportMetric(float64(s.forge.QuotaSpent()-quota), "quota/min")
	}
}
