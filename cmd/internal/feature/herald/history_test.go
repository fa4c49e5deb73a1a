package herald_test

import (
	"regexp"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain"
	"docket/forge/local/gittest"
)

const twelveLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"

// branched commits a and b on a new branch, and then a change to each end of a. It returns short ids.
func (s *story) branched() (ids []string) {
	s.Repo.Git("switch", "--quiet", "--create", "topic")
	s.Repo.Write("a.txt", twelveLines)
	ids = append(ids, domain.ShortID(s.Repo.Commit("Add a and b")))
	for _, end := range [][3]string{{"1\n", "one\n", "Spell one"}, {"12\n", "twelve\n", "Spell twelve"}} {
		s.Repo.Write("a.txt", strings.Replace(s.Repo.Read("a.txt"), end[0], end[1], 1))
		ids = append(ids, domain.ShortID(s.Repo.Commit(end[2])))
	}
	return ids
}

func fold(into string, files ...string) testkit.Turn {
	return testkit.Call("herald_propose_commits", args{"commits": []args{{"into": into, "files": append([]string{}, files...)}}})
}

func rewrite(edits args) testkit.Turn { return testkit.Call("herald_propose_rewrite", edits) }

// undoable approves, and returns a function that undoes that and expects all to be as before.
func (s *story) undoable() (undo func()) {
	s.t.Helper()
	state := func() string {
		return s.Repo.Head() + s.Repo.Status() + s.Repo.Git("diff", "HEAD") + s.Repo.Git("status")
	}
	before := state()
	result := s.yes()
	s.wantText(result, "✓", "/docket undo step-")
	return func() {
		s.t.Helper()
		s.Docket("undo", regexp.MustCompile(`step-\w+`).FindString(result))
		if now := state(); now != before {
			s.t.Errorf("the undo left\n%s\nwant\n%s", now, before)
		}
	}
}

func TestAFixIsFoldedWhereTheBriefSaysAndUndone(t *testing.T) {
	s := newStory(t)
	ids := s.branched()
	s.Repo.Write("a.txt", strings.NewReplacer("one", "uno", "6", "six").Replace(s.Repo.Read("a.txt")))
	s.Repo.Write("b.txt", "mine\n")
	s.say("/herald commit", fold(ids[1], "a.txt"))
	s.wantText(s.Model.Requests()[0].Last(), "a.txt:1-1: "+ids[1], "a.txt:6-6: "+ids[0], "b.txt: "+ids[0], ids[2]+" Spell twelve")
	shown := s.proposal()
	s.wantText(shown.text, "rewrite 2 commits of", ids[2]+"  Spell twelve", "Spell one  ← takes changes", "Into "+ids[1], "Stays uncommitted", "b.txt")
	s.wantText(shown.expanded, "+uno", "update-ref")

	undo := s.undoable()
	s.wantCommits("Add a and b", "Spell one", "Spell twelve")
	s.wantText(s.Repo.Git("show", "HEAD^:a.txt"), "uno", "six", "12")
	s.wantText(string(s.AwaitEvent("step.finished", 1).Data), `"rewritten":[{"old":"`+ids[1], `"new":"`+s.Repo.Head())
	s.wantModelCalls(1)
	undo()
}

func TestHeraldAmend(t *testing.T) {
	s := newStory(t)
	s.branched()
	s.say("/herald amend say why", testkit.Call("herald_propose_commits", args{"commits": []args{{"into": "HEAD", "message": "Spell twelve\n\nIt reads better."}}}))
	s.wantText(s.Model.Requests()[0].Last(), "amend the last commit", "say why")
	s.wantText(s.proposal().text, "amend the last commit", "It reads better.", "Reply **yes** to amend")
	undo := s.undoable()
	s.wantText(s.Repo.Git("log", "-1"), "It reads better.")
	undo()

	s.awaitTidy()
	s.Repo.Git("branch", "--force", "main")
	s.pi.Type("/herald amend")
	s.pi.AwaitNotify("never rewritten")
}

func TestADropCannotBeOverlookedAndComesBack(t *testing.T) {
	s := newStory(t)
	ids := s.branched()
	s.Repo.Write("b.txt", "mine\n")
	s.say("tidy the branch", rewrite(args{"drop": ids[:1]}), rewrite(args{"drop": ids[1:2], "reword": []args{{"commit": "HEAD", "message": "Spell the last"}}}))
	s.wantRefusal("herald_propose_rewrite", "rewrite-conflict")
	text := s.proposal().text
	s.wantText(text, "✗ "+ids[1]+"  Spell one  DROPPED", "Spell the last  ← reworded")
	s.wantText(text[strings.Index(text, "Look twice"):], "DROPS "+ids[1], "and DROP 1 commit")

	undo := s.undoable()
	s.wantCommits("Add a and b", "Spell the last")
	s.wantText(s.Repo.Read("a.txt")+s.Repo.Status(), "1\n2\n", " M b.txt")
	s.wantText(string(s.AwaitEvent("step.finished", 1).Data), `"dropped":["`+ids[1])
	undo()
}

func TestAMergeIsConcludedAndResumedByAnUndo(t *testing.T) {
	s := newStory(t)
	s.branched()
	s.Repo.Git("switch", "--quiet", "main")
	s.Repo.Write("b.txt", "theirs\n")
	theirs := s.Repo.Commit("Their b")
	s.Repo.Git("switch", "--quiet", "topic")
	_, _ = s.Repo.Try("merge", "main")
	s.Repo.Write("b.txt", "both\n")
	s.say("/herald commit", plan("b"))
	s.wantText(s.Model.Requests()[0].Last(), "A merge is in progress", "Merge branch 'main'")
	s.wantText(s.proposal().text, "conflict resolved", "brings 1 commit", "Their b", "to conclude the merge")
	undo := s.undoable()
	if parent, status := s.Repo.Git("rev-parse", "HEAD^2"), s.Repo.Status(); parent != theirs || status != "" {
		t.Errorf("merged %s, with the status %q", parent, status)
	}
	undo()
}

func TestARuleCanForbidRewrites(t *testing.T) {
	s := newStory(t)
	s.Repo.Write(".docket.toml", "[[rule]]\nverdict = \"block\"\nacts = [\"ref-rewrite\"]\n")
	ids := s.branched()
	s.Repo.Write("b.txt", "fixed\n")
	s.say("/herald commit", fold(ids[0], "b.txt"))
	s.wantRefusal("herald_propose_commits", "blocked-by-rule")
}

func TestARewrittenBranchIsPublishedOnItsOwnApproval(t *testing.T) {
	gittest.Long(t)
	s, forge := onGitHub(t)
	s.proposeRequest()
	s.yes()
	s.wantEnd(1, "completed")
	old := s.Repo.Head()
	s.Repo.Write("a.txt", "fixed\n")
	s.say("/herald", fold("HEAD", "a.txt"))
	s.wantText(s.proposal().text, "The old commits stay on origin/topic")
	s.Model.Script(request("Two letters."))
	s.yes()
	s.pi.AwaitSettled()
	s.wantText(s.proposal().text, "It replaces 1 commit", domain.ShortID(old)+"  Add a and b", "still at "+domain.ShortID(old), "forced push", "to replace 1 commit")
	s.wantPushed(forge, old)

	s.yes()
	s.wantPushed(forge, s.Repo.Head())
	s.wantText(string(s.AwaitEvent("step.finished", 4).Data), `"overwrote":["`+old)
}

func TestCommitsOfARequestsTargetAreNeverRewritten(t *testing.T) {
	s, _ := onGitHub(t)
	released := s.Repo.Commit("Prepare the release")
	s.Repo.Git("push", "--quiet", "origin", "HEAD:refs/heads/release")
	s.Repo.Commit("Follow up")
	s.say("/herald request into release", testkit.Call("herald_propose_request", args{"sourceBranch": "topic", "targetBranch": "release", "title": "Follow up", "description": ""}))
	s.proposal()
	s.yes()
	s.wantEnd(1, "completed")
	s.say("/herald rewrite", rewrite(args{"reword": []args{{"commit": released, "message": "Better"}}}))
	s.wantRefusal("herald_propose_rewrite", "on-target")
}

func TestARewritesMessagesMeetTheHooksBeforeTheYes(t *testing.T) {
	s := newStory(t)
	ids := s.branched()
	s.Repo.Hook("commit-msg", `grep -q ^feat "$1" || { echo 'start with feat'; exit 1; }; echo ran >>.git/ran`)
	squash := func(message string) testkit.Turn {
		return rewrite(args{"squash": []args{{"commits": ids[1:], "message": message}}})
	}
	s.say("/herald rewrite", squash("Spell"), squash("feat: spell"))
	s.wantRefusal("herald_propose_rewrite", "hook-failed")
	s.wantText(s.proposal().text, "feat: spell  ← squashes "+ids[1]+" + "+ids[2])

	s.pi.Send(args{"type": "prompt", "message": "/herald edit"})
	s.pi.Answer(s.pi.AwaitDialog(), "feat: spell both ends")
	s.proposal()
	s.yes()
	s.wantCommits("Add a and b", "feat: spell both ends")
	s.wantFile(".git/ran", "ran\nran\n")
}

func TestAFoldIsFormattedByTheHooks(t *testing.T) {
	gittest.Long(t)
	for name, prepare := range map[string]func(*story){"before the yes": func(*story) {}, "after it": (*story).untried} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			ids := s.branched()
			s.Repo.Hook("pre-commit", "git diff --cached --quiet b.txt || { echo FIXED >b.txt; git add b.txt; }")
			s.Repo.Hook("commit-msg", `! grep fixup "$1"`)
			prepare(s)
			s.Repo.Write("b.txt", "fixed\n")
			s.Repo.Write("c.txt", "new\n")
			s.say("/herald commit", testkit.Call("herald_propose_commits", args{"commits": []args{
				{"message": "Add c", "files": []string{"c.txt"}}, {"into": ids[0], "files": []string{"b.txt"}},
			}}))
			if strings.Contains(s.proposal().text, "after your yes") {
				s.yes()
				s.wantText(s.proposal().text, "Why you are asked again")
			}
			s.wantText(s.yes(), "✓")
			s.wantCommits("Add a and b", "Spell one", "Spell twelve", "Add c")
			s.wantText(s.Repo.Git("show", "HEAD~3:b.txt")+s.Repo.Status()+".", "FIXED.")
		})
	}
}
