//go:build ship

package endurance

import (
	"errors"
	"strings"

	"docket/forge/local/gittest"
)

// historyStory corrects a branch that is on the forge already: a fold, a rewrite
// that changes the checked-out files, and the push that replaces the old commits.
var historyStory = story{
	name: "history", pollInterval: "100ms", aims: []act{rewriting, pushing},
	deeds: map[act]int{rewriting: 2, pushing: 1, requesting: 1}, work: heraldWork, inherited: 2,
	prepare: (*seat).prepareHistory,
	beats:   []beat{(*seat).foldFix, (*seat).dropDebugging, (*seat).heraldInFull, (*seat).mergeByHand, (*seat).hearOfMerge},
}

func (s *seat) prepareHistory() {
	s.repo.Git("switch", "--quiet", "--create", "topic")
	for _, name := range []string{"one.txt", "debug.txt", "two.txt"} {
		s.repo.Write(name, "two\n")
		s.repo.Commit("Add " + name)
	}
	unwitnessed := gittest.At(s.t, s.forge.Clone())
	unwitnessed.Git("fetch", "--quiet", s.repo.Dir, "topic:topic")
	unwitnessed.Git("push", "--quiet", "origin", "topic")
	s.write(ownWork, heraldWork)
	s.repo.Git("add", "staged.txt")
}

func (s *seat) foldFix() error {
	done := func() bool { return s.repo.Git("show", "HEAD:one.txt") == "one" }
	return s.changeHistory(done, "herald_propose_commits", args{"commits": []args{{"into": "HEAD~2", "files": []string{"one.txt"}}}})
}

func (s *seat) dropDebugging() error {
	done := func() bool { return !strings.Contains(s.repo.Git("log", "--format=%s"), "debug") }
	return s.changeHistory(done, "herald_propose_rewrite", args{"drop": []string{"HEAD^"}, "reword": []args{{"commit": "HEAD", "message": "Count on"}}})
}

// changeHistory approves what /herald resume offers, or else proposes the change unless it is done.
func (s *seat) changeHistory(done func() bool, tool string, input args) error {
	s.read = len(s.messages())
	_, err := s.command("herald", "resume")
	if err == nil && s.offered() == "" {
		if _, err = s.command("herald", "cancel"); err != nil || done() {
			return err
		}
		err = s.proposeAfresh(tool, input)
	}
	if err != nil {
		return err
	}
	results := len(s.saying("You replied"))
	s.allow(s.life(), rewriting)
	if err := s.sayYes(s.offered()); err != nil {
		return err
	} else if err := s.await("the result", func() bool { return len(s.saying("You replied")) > results }); err != nil {
		return err
	} else if !done() {
		return errors.New(s.saying("You replied")[results].Text)
	}
	return nil
}

func (s *seat) proposeAfresh(tool string, input args) error {
	_, err := s.command("herald", "rewrite")
	if err == nil {
		_, err = s.tool(tool, input)
	}
	return err
}

// offered returns the latest proposal among the unread messages, or "".
func (s *seat) offered() (proposal string) {
	for _, message := range s.messages()[s.read:] {
		if message.Mark.Field == "proposalId" {
			proposal = message.Mark.Value
		}
	}
	return proposal
}
