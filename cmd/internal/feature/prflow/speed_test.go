package prflow_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/forge/forgetest"
)

// BenchmarkOpenFlows measures a minute without changes of twenty requests in review, each with a
// thread, in docket serve and in their session's sidecar.
func BenchmarkOpenFlows(b *testing.B) { testkit.AtBothSizes(b, measureOpenFlows) }

func measureOpenFlows(b *testing.B, scale int) {
	b.Run("serve", func(b *testing.B) {
		s := withOpenFlows(b, 20*scale)
		s.attend(b, func(int) {})
		command := s.Command("docket", "serve")
		if err := command.Start(); err != nil {
			b.Fatal(err)
		}
		defer func() { _, _ = command.Process.Signal(os.Interrupt), command.Wait() }() // Only the measurement counts.
		s.measureQuiet(b, command.Process.Pid)
	})
	b.Run("sidecar", func(b *testing.B) {
		s := withOpenFlows(b, 20*scale)
		s.attend(b, func(pid int) { s.measureQuiet(b, pid) })
	})
}

const benchSession = "session"

// withOpenFlows grants flows on branches whose requests are open, in stacks of ten.
func withOpenFlows(b *testing.B, flows int) *story {
	s := on(b, forgetest.New(b, change.GitHub))
	s.WriteFile(s.Paths.Config, s.forge.Config())
	eng := engine.NewIn(s.Paths, s.Env)
	defer eng.Close()
	settings := prflow.Settings{ReviewMinutes: 600, MergeMethod: change.MethodSquash, WaitForChecks: true, AutoMerge: true, Unattended: true}
	var grants []prflow.Granted
	for n, tip := 0, ""; n < flows; n++ {
		g := prflow.Granted{
			By: "flag", Session: benchSession, Top: s.Repo.Dir, Branch: fmt.Sprint("change-", n+1), Remote: "origin", URLs: []string{s.forge.Remote},
			Repo: s.forge.Repo, Target: "main", Start: s.Repo.Head(), Settings: settings, Journaled: true,
		}
		if n%10 > 0 {
			lower := grants[n-1]
			g.Target, g.Into, g.Start = lower.Branch, "main", tip
			g.Below = append([]prflow.Lower{{Request: s.forge.Ref(n), Branch: lower.Branch}}, lower.Below...)
		}
		tip = s.Repo.Git("commit-tree", "-p", g.Start, "-m", g.Branch, "HEAD^{tree}")
		s.Repo.Git("branch", g.Branch, tip)
		grants = append(grants, g)
	}
	s.Repo.Git("push", "--quiet", "--all", "origin")
	for _, g := range grants {
		s.forge.CommentOnLine(forgetest.Outsider, s.forge.OpenAs(forgetest.Author, g.Branch, g.Target, false).Number, "README.md", 1, "Nice.")
		log := engine.Open(eng, prflow.Machine, engine.NewID("flow"), eventstore.Scope{Session: g.Session, Repo: g.Top})
		if _, _, err := log.Do(b.Context(), prflow.Begin{Granted: g}); err != nil {
			b.Fatal(err)
		}
	}
	return s
}

// attend opens the session, and runs work once that has taken up every request.
func (s *story) attend(b *testing.B, work func(pid int)) {
	command := s.Command("docket", "sidecar")
	link, err := client.NewSession(benchSession, s.Repo.Dir).Connect(b.Context(), command)
	if err != nil {
		b.Fatal(err)
	}
	defer link.Close(b.Context())
	for n := range len(s.Events("prflow.granted")) {
		s.AwaitEvent("prflow.window_started", n+1)
	}
	work(command.Process.Pid)
}

// measureQuiet begins once a whole interval has passed with no full look, which these threads make cost quota.
func (s *story) measureQuiet(b *testing.B, pid int) {
	for spent, tries := -1, 0; spent != s.forge.QuotaSpent() && tries < 10; tries++ {
		spent = s.forge.QuotaSpent()
		time.Sleep(30 * time.Second)
	}
	for b.Loop() {
		before, calls, quota := testkit.ProcessorTime(b, pid), len(s.forge.Calls()), s.forge.QuotaSpent()
		time.Sleep(time.Minute)
		b.ReportMetric(100*(testkit.ProcessorTime(b, pid)-before).Minutes(), "%-of-a-core")
		b.ReportMetric(float64(len(s.forge.Calls())-calls), "calls/min")
		b.ReportMetric(float64(s.forge.QuotaSpent()-quota), "quota/min")
	}
}
