//go:build ship

package prflow_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
	"docket/projections"
)

// runCI passes the check on each head that lacks it, until something holds. Each push has its minute at once.
func (s *story) runCI(what string, holds func() bool) {
	s.t.Helper()
	seen := 0
	s.Eventually(what, func() bool {
		log := s.Events("prflow.pushed")
		for _, record := range log[seen:] {
			pushed, _ := projections.Entry{Record: record}.Event().(prflow.Pushed)
			s.forge.SetCheck(pushed.Head, change.Check{Name: "unit-tests", State: change.Passed})
			s.time.Skip(prflow.CheckGrace)
		}
		seen = len(log)
		return holds()
	})
}

func (s *story) mergeAfterTheTargetMoves(number int) {
	s.t.Helper()
	s.forge.Push(forgetest.Reviewer, "main", fmt.Sprint("other-", number, ".txt"), "other\n")
	s.forge.Approve(forgetest.Reviewer, number)
	s.runCI(fmt.Sprint("the merge of ", number), func() bool { return len(s.Events("prflow.ended")) == number })
}

func TestAStackOfThreeGoesFromFirstEditToMain(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := on(t, forge)
		forge.Protect("main", forgetest.Protection{Checks: []string{"unit-tests"}, UpToDate: true})
		s.stacked([]string{"a.txt", "b.txt"}, "--unattended", "on", "--review-minutes", "600")
		s.change("Allow", flow("next"), testkit.Bash("sed -i s/6/six/ a.txt b.txt"), flow("ready", "title", "Spell it out"))
		s.Repo.Write("notes.txt", "the user's\n")

		s.Model.Script(testkit.Bash("sed -i s/a.txt/A/ a.txt"), flow("publish", "message", "Fix a"), answerLast("Done.", "outcome", "fixed"))
		forge.RequestChanges(forgetest.Reviewer, 1, "The first line is wrong.")
		s.AwaitEvent("prflow.point_settled", 1)
		s.pi.AwaitSettled()

		s.Model.Script(testkit.Bash("sed -i s/b.txt/B/ b.txt"), flow("publish", "request", "2", "message", "Fix b"))
		forge.SetCheck(forge.Request(2).Head, change.Check{Name: "unit-tests", State: change.Failed})
		s.pi.AwaitMessage("A check failed")
		s.pi.AwaitSettled()
		for number, own := range map[int]string{1: "a.txt", 2: "b.txt", 3: "a.txt\nb.txt"} {
			s.equal("its change", s.shows(number), own)
		}
		s.equal("status", s.Repo.Status(), "?? notes.txt")

		s.mergeAfterTheTargetMoves(1)
		s.mergeAfterTheTargetMoves(2)
		s.pi.Quit()
		before := s.workingTree()
		s.serve()
		s.mergeAfterTheTargetMoves(3)
		s.Eventually("the last branch's end", func() bool { return forge.Head(s.branchOf(3)) == "" })
		s.equal("the working tree", s.workingTree(), before)

		s.pi = s.Start()
		s.Eventually("the clean-up", func() bool { return s.Repo.Git("branch") == "* main" })
		s.equal("a.txt", s.Repo.Read("a.txt"), "A\n1\n2\n3\n4\n5\nsix\n")
		s.equal("b.txt", s.Repo.Read("b.txt"), "B\n1\n2\n3\n4\n5\nsix\n")
		s.equal("status", s.Repo.Status(), "?? notes.txt")
		s.equal("main", s.Repo.Head(), forge.Head("main"))
		s.equal("what each commit on main changed", strings.Join(strings.Fields(s.Repo.Git("log", "-6", "--reverse", "--format=", "--name-only")), " "),
			"other-1.txt a.txt other-2.txt b.txt other-3.txt a.txt b.txt")
		s.equal("conflicts", len(s.Events("prflow.conflicted")), 0)
		s.equal("reviews", len(s.Events("prflow.reviewed")), 4)
	})
}
