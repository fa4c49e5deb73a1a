package prflow_test

import (
	"path/filepath"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// startIn starts Pi in another folder than the story's clone.
func (s *story) startIn(dir string) {
	clone := s.Repo.Dir
	s.Repo.Dir = dir
	s.pi = s.Start("--pr-flow")
	s.Repo.Dir = clone
}

func TestTheFlowFollowsTheFirstChangeToItsClone(t *testing.T) {
	t.Run("a write from outside any", func(t *testing.T) {
		s := onGitHub(t)
		s.startIn(t.TempDir())
		s.change("Allow", write(filepath.Join(s.Repo.Dir, "new", "a.txt"), "a\n"))
		s.equal("published", s.published(), "new/a.txt")
	})
	t.Run("a command from another, after a write to one with no forge", func(t *testing.T) {
		s := onGitHub(t)
		s.startIn(s.forge.Sibling().Clone())
		dialog := s.change("Allow", write(filepath.Join(gittest.New(t).Dir, "x.txt"), "x\n"), testkit.Bash("cd "+s.Repo.Dir+" && echo a > a.txt"))
		s.contains(dialog.Text, s.Repo.Dir)
		s.equal("published", s.published(), "a.txt")
	})
	t.Run("but not with no UI", func(t *testing.T) {
		s := onGitHub(t)
		other := s.forge.Sibling()
		s.Model.Script(write(filepath.Join(other.Clone(), "a.txt"), "a\n"))
		s.Print("go", "--pr-flow")
		s.equal("grants", len(s.Events("prflow.granted")), 0)
	})
}

func TestThePersonsEditsBetweenRunsAreEarlierEdits(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.pi = s.Start("--pr-flow")
	s.say(testkit.Bash("ls"))
	s.Repo.Write("notes.txt", "mine\n")
	dialog := s.change("Allow", testkit.Bash("ls"), write("a.txt", "a\n"))
	s.contains(dialog.Text, "notes.txt stay out")
	s.equal("published", s.published(), "a.txt")

	s.pi.Type("/pr-flow off")
	s.Repo.Write("private.txt", "mine\n")
	s.pi.Type("/pr-flow on")
	s.change("Allow", write("b.txt", "b\n"))
	s.equal("published after off and on", s.published(), "a.txt\nb.txt")
	s.equal("requests", len(s.forge.Requests()), 1)
}

func TestWorkFromBeforeTheFlowWasOnCanBeIncluded(t *testing.T) {
	s := onGitHub(t)
	s.pi = s.Start()
	s.Repo.Write("a.txt", "a\n")
	s.Repo.Write(".env", "KEY=1\n")
	s.say(write("b.txt", "b\n"))
	s.pi.Type("/pr-flow on")
	s.change("Allow, and include the earlier edits", flow("publish", "message", "Add a"))
	s.equal("published", s.published(), "a.txt\nb.txt")
}

func TestTheNextChangeAfterAMergeStartsAfresh(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := on(t, forge)
		s.Repo.Write("notes.txt", "mine\n")
		s.inReview("--review-minutes", "0", "--wait-for-checks", "off")
		s.pi.AwaitMessage("merged")
		s.pi.AwaitSettled()
		merged := forge.Head("main")
		s.change("Allow", write("greeting.txt", "hello\n"))
		s.equal("the second request's parent", s.Repo.Git("rev-parse", forge.Request(2).Head+"^"), merged)
		s.equal("its files", s.Repo.Git("diff", "--name-only", merged, "HEAD"), "greeting.txt")
		s.say(flow("ready"))
		s.AwaitEvent("prflow.ended", 2)
		s.equal("status", s.Repo.Status(), "?? notes.txt")
	})
}

func TestAMergedBranchWithFurtherCommitsIsNotUsedAgain(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.Repo.Git("switch", "--create", "topic")
	s.inReview("--review-minutes", "0", "--wait-for-checks", "off")
	s.pi.AwaitMessage("merged")
	s.pi.AwaitSettled()
	s.Repo.Git("commit", "--allow-empty", "--message=More")
	s.say(write("next.txt", "next\n"))
	s.pi.AwaitNotify("already merged")
	s.Repo.Git("switch", "main")
	s.Repo.Git("pull", "--ff-only")
	s.change("Allow", flow("publish"))
	s.equal("the second request", s.Repo.Git("diff", "--name-only", "origin/main", s.forge.Request(2).Head), "next.txt")
}

func TestWorkOnASecondTrunkStaysThere(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.forge.Push(forgetest.Reviewer, "develop", "unreleased.txt", "x\n")
	s.Repo.Git("fetch")
	s.Repo.Git("switch", "develop")
	s.inReview("--review-minutes", "0", "--wait-for-checks", "off")
	s.pi.AwaitMessage("merged")
	s.pi.AwaitSettled()
	s.change("Allow", write("next.txt", "next\n"))
	s.equal("the targets", s.request().TargetBranch+" "+s.forge.Request(2).TargetBranch, "develop develop")
}

func TestTheFlagDoesNotMergeASharedBranch(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Git("switch", "--create", "release-1")
	s.Repo.Git("-c", "user.email=reviewer@example.com", "commit", "--allow-empty", "--message=Theirs")
	s.Repo.Git("push", "origin", "release-1")
	tip := s.Repo.Head()
	s.Model.Script(write("a.txt", "a\n"))
	s.contains(s.Print("go", "--pr-flow").Stderr, "other people's commits into main")
	s.equal("the shared branch", s.forge.Head("release-1"), tip)
}

func TestFromAFork(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s, fork := on(t, forge), forge.Fork()
		s.Repo = gittest.At(t, fork.Clone())
		s.inReview("--wait-for-checks", "off")
		s.equal("the branch upstream", forge.Head(s.state().Grant.Branch), "")
		s.Model.Script(write("greeting.txt", "hello\n"), flow("publish"), answerLast("Fixed."))
		forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "A typo?")
		s.succeeded("pr_flow")
		s.succeeded("pr_flow")
		forge.Approve(forgetest.Reviewer, 1)
		s.awaitMerge()
	})
}

func TestARequestFromBeforeWaitsForReady(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.forge.Open("topic")
	s.Repo.Git("fetch")
	s.Repo.Git("switch", "topic")
	s.draft("--review-minutes", "0", "--wait-for-checks", "off")
	s.blocked("not been marked ready")
}

func TestPrintModeStaysForAShortWindowAndLeavesALongOne(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for minutes, want := range map[string]change.State{"0.01": change.Merged, "30": change.Open} {
		s := on(t, forgetest.New(t, change.GitHub))
		s.Model.Script(write("a.txt", "a\n"), flow("ready"))
		said := s.Print("go", "--pr-flow", "--review-minutes="+minutes, "--wait-for-checks=OFF").Stderr
		s.equal("the request", s.request().State, want)
		if want == change.Open {
			s.contains(said, "review window is open", "pi --session "+s.AwaitEvent("prflow.granted", 1).Session)
		}
	}
}

func TestTheGuardAsksOnlyBeyondTheGrant(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.draft()
	s.say(testkit.Bash("echo b > b.txt && git add b.txt && git commit -qm B && git push"))
	s.succeeded("bash")
	pushed, base := s.request().Head, s.forge.Head("main")
	s.Repo.Write(".env", "KEY=1\n")
	for _, command := range []string{"git add -A && git commit -m All", "git push --force origin HEAD", "git push origin HEAD:main", "gh pr merge --squash"} {
		s.Model.Script(testkit.Bash(command))
		s.pi.Type("go on")
		s.pi.Answer(s.pi.AwaitDialog(), "no")
		s.equal(command+" is blocked", s.pi.AwaitTool("bash").Failed, true)
		s.pi.AwaitSettled()
	}
	s.equal("the branches", s.request().Head+s.forge.Head("main"), pushed+base)
	s.equal("dialogs", s.count("dialog", ""), 5)
}
