package prflow_test

import (
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestServeRunsNoHooks(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.forge.Protect("main", forgetest.Protection{UpToDate: true})
	s.inReview("--unattended", "on", "--wait-for-checks", "off")
	s.pi.Quit()
	branch := s.branchOf(1)
	for _, hook := range []string{"pre-push", "reference-transaction"} {
		s.Repo.Hook(hook, "touch "+hook)
	}
	before := s.workingTree()
	s.forge.Push(forgetest.Reviewer, "main", "other.txt", "other\n")
	s.forge.Approve(forgetest.Reviewer, 1)
	s.serve()
	s.awaitMerge()
	s.Eventually("the branch's end", func() bool { return s.forge.Head(branch) == "" })
	s.equal("merges of the target", len(s.state().Head.Same), 1)
	s.equal("the working tree", s.workingTree(), before)
}

func TestServeKeepsTheInboxTrueOfHeraldsRequest(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.Repo.Git("switch", "-c", "topic")
	s.Repo.Write("a.txt", "a\n")
	s.Repo.Commit("Add a")
	s.pi = s.Start()
	s.Model.Script(testkit.Call("herald_propose_request", args{"sourceBranch": "topic", "targetBranch": "main", "title": "Add a", "description": "A letter."}))
	s.pi.Prompt("/herald request")
	s.pi.AwaitMessage("**Proposal")
	s.pi.Type("yes")
	s.AwaitEvent("watch.armed", 1)
	s.pi.Quit()
	s.awaitInbox("its reviews and checks have not been read")

	s.forge.RequestChanges(forgetest.Reviewer, 1, "Not like this.")
	s.serve()
	s.awaitInbox(`"waiting"`, "reviewer requested changes")
	s.forge.Close(1)
	s.AwaitEvent("watch.abandoned", 1)
	s.equal("the inbox", s.Docket("inbox", "--json").Stdout, "")
	s.forge.Reopen(1)
	s.awaitInbox(`"waiting"`, "reviewer requested changes")
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitInbox("merging it is left to you")
	s.equal("the request", s.request().State, change.Open)
	s.forge.Merge(1)
	s.awaitInbox(`"merged"`)
}

func TestWhatAForcedPushDropsBeneathDoesNotMergeWithTheRequestAbove(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.stacked([]string{"a.txt", "b.txt"}, "--wait-for-checks", "off")
	other := s.mirror()
	other.Git("switch", "--quiet", "-C", s.branchOf(1), "origin/main")
	other.Write("instead.txt", "instead\n")
	other.Commit("Do without a.txt")
	other.Git("push", "--quiet", "--force", "origin", "HEAD")
	s.AwaitEvent("prflow.handed_over", 1)
	s.forge.Approve(forgetest.Reviewer, 2)
	s.forge.Merge(1)
	s.Eventually("the catch-up", func() bool {
		other.Git("fetch", "--quiet")
		_, err := other.Try("merge-base", "--is-ancestor", "origin/main", "origin/"+s.branchOf(2))
		return err == nil && s.forge.Request(2).TargetBranch == "main"
	})
	s.equal("its change", s.shows(2), "a.txt\nb.txt")
	for range 2 { // The first look ends the restacking.
		s.pi.Type("/pr-flow status")
		s.pi.AwaitNotify("the request beneath it was rewritten")
	}
	s.equal("the upper request", s.forge.Request(2).State, change.Open)
}
