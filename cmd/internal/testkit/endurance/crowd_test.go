//go:build ship

package endurance

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/feature/guard"
	"docket/domain/change"
	"docket/forge/local/gittest"
)

const (
	crowd       = 16
	commitsEach = 2
)

func TestSixteenSidecarsShareOneLog(t *testing.T) {
	m := newMachine(t, change.GitHub, "300ms")
	changes := m.forge.OpenMany(crowd)
	var seats []*seat
	for i := range crowd {
		seats = append(seats, m.seat(fmt.Sprint("session-", i), m.workplace(i)))
		seats[i].must(seats[i].launch())
	}

	working, done := context.WithCancel(t.Context())
	var readers, workers sync.WaitGroup
	for _, command := range []string{"log", "verify", "rebuild"} {
		readers.Go(func() { m.keepRunning(working, command) })
	}
	for i, s := range seats {
		workers.Go(func() {
			if err := s.workADay(changes[i]); err != nil {
				t.Errorf("%s: %v", s.session.ID, err)
			}
		})
	}
	workers.Wait()
	done()
	readers.Wait()

	m.verify()
	for _, s := range seats {
		s.judgeDay()
	}
	for eventType, each := range map[string]int{"guard.answered": 2 * commitsEach, "guard.finished": commitsEach, "watch.merged": 1, "notice.woke": 1} {
		seats[0].same(eventType, len(m.Events(eventType)), each*crowd)
	}
	made := slices.DeleteFunc(attemptsIn(m.Events()), func(a *attempt) bool { return a.act != committing || a.outcome == "failed" })
	seats[0].same("commits in the log", len(made), commitsEach*crowd)
}

// workplace puts four sessions in one working tree, four in other working
// trees of that repository, and the rest in repositories of their own.
func (m *machine) workplace(i int) *gittest.Repo {
	switch {
	case i < 4:
		return m.Repo
	case i < 8:
		dir := filepath.Join(gittest.New(m.t).Dir, "tree")
		m.Repo.Git("worktree", "add", "--quiet", "-b", fmt.Sprint("branch-", i), dir)
		return gittest.At(m.t, dir)
	}
	return m.Repo.Clone()
}

func (m *machine) keepRunning(ctx context.Context, command string) {
	for ctx.Err() == nil {
		if output, err := m.Command("docket", command).CombinedOutput(); err != nil {
			m.t.Errorf("docket %s: %v: %.1000s", command, err, output)
			return
		}
	}
}

func (s *seat) file(n int) string { return fmt.Sprintf("%s.%d.txt", s.session.ID, n) }

func (s *seat) workADay(watched change.Ref) error {
	s.session.Answer = func(q agent.Question) string {
		if strings.Contains(q.Title, "unwanted") {
			return guard.Block
		}
		return guard.AllowOnce
	}
	if err := s.start(); err != nil {
		return err
	}
	_, err := s.tool("watch_merge", args{"url": s.forge.reroute(watched.URL())})
	for n := 0; n < commitsEach && err == nil; n++ {
		err = errors.Join(s.askTheGuard("wanted", false), s.askTheGuard("unwanted", true), s.commit(s.file(n)))
	}
	if err != nil {
		return err
	}
	s.forge.Merge(watched.Number)
	return errors.Join(s.hearOfMerge(), s.quit())
}

func (s *seat) askTheGuard(branch string, block bool) error {
	reason, err := s.link.Use(s.ctx(), "bash", args{"command": "git push origin " + branch}, func() {})
	if err == nil && (reason != "") != block {
		err = fmt.Errorf("the guard's verdict on the %s push is %q", branch, reason)
	}
	return err
}

// commit runs Herald until it says that the file is committed. In a shared
// working tree, each run that fails has lost to another session's commit.
func (s *seat) commit(file string) error {
	s.repo.Write(file, file)
	for range 4 * crowd {
		if _, err := s.command("herald", "commit"); err != nil {
			return err
		}
		runs := len(s.saying("You replied"))
		proposal, err := s.tool("herald_propose_commits", args{"commits": []args{{"message": "Add " + file, "files": []string{file}}}})
		if err == nil {
			err = s.sayYes(fmt.Sprint(proposal.Details["proposalId"]))
		}
		if err == nil {
			err = s.await("the commit's result", func() bool { return len(s.saying("You replied")) > runs })
		}
		if err != nil || !strings.Contains(s.saying("You replied")[runs].Text, failedStep) {
			return err
		}
		if _, err := s.command("herald", "cancel"); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s was never committed", file)
}

func (s *seat) judgeDay() {
	s.judgePromises(s.Events())
	history := s.repo.Git("log", "--format=%s")
	for n := range commitsEach {
		s.same("commits of "+s.file(n), strings.Count(history, s.file(n)), 1)
		s.same(s.file(n), s.repo.Git("show", "HEAD:"+s.file(n)), s.file(n))
	}
	s.same("status", s.repo.Status(), "")
	s.same("notices", len(s.saying(mergeNotice)), 1)
	s.same("wakes", len(s.saying(mergeWake)), 1)
	told := s.session.Notes()
	for _, message := range s.messages() {
		told = append(told, message.Text)
	}
	for _, text := range told {
		if strings.Contains(text, "database is locked") || strings.HasPrefix(text, "Docket: ") || strings.HasPrefix(text, "Docket cannot") {
			s.t.Errorf("%s was told: %s", s.session.ID, text)
		}
	}
}
