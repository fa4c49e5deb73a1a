package prflow_test

import (
	"slices"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// whileClosed has people act between two of the flow's reads.
func (s *story) whileClosed(act func()) {
	file := s.pi.State().SessionFile
	s.pi.Quit()
	act()
	s.pi = s.Start("--session", file)
}

// pressRebase moves main, and rebases a branch onto it from another clone, as the forge's button does.
func (s *story) pressRebase(branch, file string) {
	s.forge.Push(forgetest.Reviewer, "main", file, "main\n")
	other := s.mirror()
	other.Git("switch", "--quiet", branch)
	other.Git("-c", "user.email=forge@example.com", "rebase", "--quiet", "origin/main")
	other.Git("push", "--quiet", "--force")
}

// replace forces other work onto a branch.
func (s *story) replace(branch string) {
	other := s.mirror()
	other.Git("switch", "--quiet", "-C", branch, "origin/main")
	other.Write("instead.txt", "instead\n")
	other.Commit("Do it another way")
	other.Git("push", "--quiet", "--force", "origin", "HEAD")
}

func TestWhatIsDroppedBeneathIsNoticedAfterItsMerge(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := on(t, forgetest.New(t, forgetest.RealIfShipping()))
	s.stacked([]string{"a.txt", "b.txt"}, "--wait-for-checks", "off")
	s.whileClosed(func() {
		s.replace(s.branchOf(1))
		s.forge.Merge(1)
		s.forge.Approve(forgetest.Reviewer, 2)
	})
	s.pi.AwaitMessage("the request beneath it was rewritten")
	s.equal("the upper request", s.forge.Request(2).State, change.Open)
}

func TestCommitsOfARequestThatMergedWithoutThemHold(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.forge.OpenAs(forgetest.Reviewer, "theirs", "main", false)
		s.Repo.Git("fetch", "--quiet")
		s.Repo.Git("switch", "--quiet", "--no-track", "--create", "mine", "origin/theirs")
		s.inReview("--wait-for-checks", "off")
		s.contains(s.look(), "has to merge first")
		s.replace("theirs")
		s.forge.Merge(1)
		s.heldBy("was rewritten and has merged without them")
	}, change.GitHub)
}

func TestSharedCommitsThatReachTheTargetNoLongerHold(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.forge.OpenAs(forgetest.Reviewer, "theirs", "main", false)
		s.Repo.Git("fetch", "--quiet")
		s.Repo.Git("switch", "--quiet", "--no-track", "--create", "mine", "origin/theirs")
		s.forge.Push(forgetest.Reviewer, "theirs", "more.txt", "more\n")
		s.inReview("--wait-for-checks", "off")
		s.contains(s.look(), "has to merge first")
		s.Repo.Git("push", "--quiet", "origin", "mine~:main")
		s.equal("still held", strings.Contains(s.look(), "has to merge first"), false)
		s.equal("theirs", s.forge.Request(1).State, change.Open)
	}, change.GitHub)
}

func TestARebaseBeneathDropsNothing(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.stacked([]string{"a.txt"}, "--wait-for-checks", "off")
	s.change("Allow", flow("next"), write("a.txt", "changed\n"), flow("ready"))
	s.forge.Approve(forgetest.Reviewer, 2)
	upper, before := s.branchOf(2), s.forge.Request(2).Head
	s.pressRebase(s.branchOf(1), "other.txt")
	s.Eventually("the catch-up", func() bool { return s.forge.Head(upper) != before })
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitState(2, change.Merged)
	s.equal("conflicts and hand-overs", len(s.Events("prflow.conflicted"))+len(s.Events("prflow.handed_over")), 0)
}

func TestAPushJustBeforeTheMergeIsCleanedUp(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.inReview()
		branch := s.branchOf(1)
		s.whileClosed(func() {
			s.pressRebase(branch, "other.txt")
			s.forge.Push(forgetest.Reviewer, branch, "extra.txt", "extra\n")
			s.forge.Merge(1)
		})
		s.pi.AwaitMessage("merged")
		s.pi.AwaitSettled()
		s.until("the clean-up", func(now prflow.State) bool { return now.Tidied })
		s.equal("what is left", s.forge.Head(branch)+s.Repo.Git("branch"), "* main")
	})
}

func TestUpdateWithRebaseKeepsTheChangeAsItWas(t *testing.T) {
	gittest.Long(t)
	onEach(t, func(s *story) {
		s.inReview("--wait-for-checks", "off")
		branch, window := s.branchOf(1), *s.state().Window
		s.Repo.Write("one.txt", "mine\n") // It keeps the local branch from following.
		s.pressRebase(branch, "one.txt")
		s.until("the new head", func(now prflow.State) bool { return len(now.Head.Same) == 1 })
		s.look()
		s.equal("the window", *s.state().Window, window)
		s.equal("the reasons", joined(s.state().Reasons(window.End)), "")

		s.Repo.Remove("one.txt")
		s.say(write("greeting.txt", "hello\n"), flow("publish"))
		s.succeeded("pr_flow")
		s.equal("the commits", s.Repo.Git("log", "--format=%s", "origin/main.."), `Change "helo" to "hello" in greeting.txt`+"\nAdd greeting.txt")

		s.pressRebase(branch, "two.txt")
		s.until("the local branch", func(prflow.State) bool { return s.Repo.Head() == s.forge.Head(branch) })
		s.merges()
	}, change.GitHub)
}

func TestAQuietFlowFollowsTheDefaultBranchsSettings(t *testing.T) {
	gittest.Long(t)
	s := newClocked(t)
	s.forge.EnableMergeQueue()
	s.say(flow("ready"))
	s.passUntil("the queue", func() bool { return s.state().Seen.Queued })
	s.forge.Push(forgetest.Reviewer, "main", ".docket.toml", "requireApproval = true\n")
	s.passUntil("leaving the queue", func() bool { return !s.state().Seen.Queued && s.state().HandedOver != nil })

	s.Repo.Git("fetch", "--quiet")
	s.forge.Push(forgetest.Reviewer, "main", ".docket.toml", "\n")
	s.passUntil("the queue again", func() bool { return s.state().Seen.Queued })

	s.pi.Type("/pr-flow off")
	s.pi.AwaitNotify("Its grant has ended")
	s.equal("queued with no grant", s.request().Queued, false)
}

func TestResumingLoosensNothing(t *testing.T) {
	s := onGitHub(t)
	s.Configure(args{"prFlow": args{"holdLabels": []string{"needs-qa"}, "bots": []string{"lint"}}})
	s.draft()
	s.whileClosed(func() {
		s.Configure(args{"prFlow": args{"holdLabels": []string{"legal"}, "bots": []string{forgetest.Outsider}, "reviewers": []string{"ann"}}})
	})
	s.pi.AwaitNotify("keeps its own until you type /pr-flow on")
	now := s.state().Settings
	s.equal("the names", strings.Join(slices.Concat(now.HoldLabels, now.Bots, now.Reviewers), " "), "needs-qa legal lint")
}

func TestTheGrantWarnsOfAMethodThatTheForgeRefuses(t *testing.T) {
	onEach(t, func(s *story) {
		s.pi = s.Start("--pr-flow", "--merge-method", "rebase")
		s.contains(s.change("Don't allow", write("a.txt", "a\n")).Text, "The merge will fail with merge-method rebase")
	}, change.GitLab)
}

func TestARewrittenBranchIsLeftToHeraldWithNoQuestion(t *testing.T) {
	s := onGitHub(t)
	s.inReview("--wait-for-checks", "off")
	s.Repo.Git("commit", "--amend", "--message", "Say it better")
	s.heldBy("waits for you to replace the old commits")
	s.say(flow("publish"))
	s.contains(s.modelSaw(), "Do not pull the old commits")
	s.Repo.Git("push", "--quiet", "--force", "origin", "HEAD")
	s.merges()
}
