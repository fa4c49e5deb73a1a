//go:build ship

package endurance

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/eventstore"
)

// deeds returns what git and the forge have seen done, whatever the log says.
func (s *seat) deeds() []deed {
	deeds := s.forge.seen()
	reflog, _ := os.ReadFile(s.repo.Path(".git/logs/HEAD"))
	for line := range strings.Lines(string(reflog)) {
		if entry := strings.Fields(line); entry[0] != entry[1] && strings.HasPrefix(entry[2], "life-") && !strings.Contains(line, "\tcheckout") {
			deeds = append(deeds, deed{map[bool]act{false: committing, true: rewriting}[strings.Contains(line, "\trebase")], entry[2]})
		}
	}
	return deeds
}

// allow notes an approval, which excuses nothing that was done before it.
func (s *seat) allow(life string, acts ...act) {
	s.judgeApprovals()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range acts {
		s.allowed = append(s.allowed, deed{a, life})
	}
}

func (s *seat) judgeApprovals() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.deeds() {
		if !slices.Contains(s.allowed, d) && !slices.Contains(s.allowed, deed{act: d.act}) {
			s.t.Errorf("%s did a %s without approval", d.life, d.act)
		}
	}
}

func (s *seat) judgePromises(log []eventstore.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.promised {
		if !slices.ContainsFunc(log, func(r eventstore.Record) bool {
			return r.Type == p.eventType && strings.Contains(string(r.Data), p.part)
		}) {
			s.t.Errorf("the log lacks %s %s, which was acknowledged", p.eventType, p.part)
		}
	}
}

// judge checks a story that has been told to its end.
func (s *seat) judge(story story) {
	log := s.Events()
	s.verify()
	s.judgePromises(log)
	s.judgeApprovals()
	done := map[act]int{}
	for _, d := range s.deeds() {
		if !slices.Contains(s.scene, d) {
			done[d.act]++
		}
	}
	wanted := maps.Clone(story.deeds)
	if s.forge.Kind == change.GitLab { // It removes a merged branch by itself.
		delete(wanted, deleting)
	}
	s.same("acts", done, wanted)
	s.judgeRecords(log, done)
	if story.verdict != nil {
		story.verdict(s)
		return
	}
	s.same("notices", len(s.saying(mergeNotice)), 1)
	s.same("wakes", len(s.saying(mergeWake)), 1)
	requests := s.forge.Requests()
	s.same("requests", len(requests), 1)
	s.same("the request", requests[0].State, change.Merged)
	s.same("answers", len(s.forge.Answers(1)), story.deeds[answering])
	s.same("reports of the review", len(s.saying("A typo?")), story.deeds[answering])
	if story.work != nil {
		s.judgeFiles(story, requests[0].Head)
	}
}

// judgeRecords checks that the log owns up to every act.
func (s *seat) judgeRecords(log []eventstore.Record, done map[act]int) {
	recorded := map[act]int{}
	for _, a := range attemptsIn(log) {
		if a.act == catchingUp {
			a.act = pushing // That is all that a forge sees of it.
		}
		if a.cutShort(s.served) {
			s.t.Errorf("a %s was never settled", a.act)
		} else if a.outcome != "failed" {
			recorded[a.act]++
		}
	}
	for a, times := range done {
		if recorded[a] < times {
			s.t.Errorf("%s: done %d times, recorded %d times", a, times, recorded[a])
		}
	}
}

func (s *seat) judgeFiles(story story, merged string) {
	s.judgeOwnWork()
	for name, content := range story.work {
		s.same(name, s.repo.Read(name), content)
	}
	tips := "HEAD"
	if story.deeds[deleting] > 0 { // The clean-up has left the branch, in one go or more.
		tips = s.repo.Git("rev-list", "--walk-reflogs", "HEAD")
	}
	history := strings.Fields(s.repo.Git(append([]string{"rev-list", "--topo-order", "^main"}, strings.Fields(tips)...)...))
	s.same("commits", len(history), story.inherited+story.deeds[committing])
	s.same("what was merged", []string{merged}, history[:min(1, len(history))])
}

func (s *seat) same(what string, got, want any) {
	s.t.Helper()
	if !cmp.Equal(got, want, cmpopts.EquateEmpty()) {
		s.t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (s *seat) showLogOnFailure() {
	if !s.t.Failed() {
		return
	}
	var lines []string
	for _, r := range s.Events() {
		lines = append(lines, fmt.Sprintf("%s %s %.200s", r.Time.Format("05.000"), r.Type, r.Data))
	}
	s.t.Logf("the log:\n%s", strings.Join(lines, "\n"))
}

// memoryCap is in MiB. It has room for a few copies of the largest message or reply.
const memoryCap = 512

// judgeMemory checks a live process's peak, where the system shows it. The one
// that wait4 reports would include the test's own.
func judgeMemory(t *testing.T, process *os.Process) {
	t.Helper()
	// The race detector multiplies the use of memory.
	if strings.Contains(testkit.Binary(t), "race-true") {
		return
	}
	if peak := int(testkit.PeakMiB(process.Pid)); peak > memoryCap {
		t.Errorf("peak memory: %d MiB, which is over the cap of %d", peak, memoryCap)
	} else if peak > memoryCap/8 {
		t.Logf("peak memory: %d MiB", peak)
	}
}
