package prflow_test

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/cmd/internal/engine"
	feature "docket/cmd/internal/feature/prflow"
	"docket/cmd/internal/feature/watch"
	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// serve runs the engine's part of docket serve until the test ends, on the story's clock.
func (s *story) serve() {
	eng := engine.NewIn(s.Paths, s.Env)
	s.time.Install(eng)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { feature.NewServer(eng, func(text string) { s.t.Log("serve:", text) }).Run(ctx) })
	running.Go(func() { watch.ForEveryone(eng).Run(ctx, func(err error) { s.t.Log("serve:", err) }) })
	s.t.Cleanup(func() {
		stop()
		running.Wait()
		_ = eng.Close()
	})
}

func (s *story) awaitInbox(parts ...string) (inbox string) {
	s.t.Helper()
	defer func() {
		if s.t.Failed() {
			s.t.Log(inbox)
		}
	}()
	seen := -1
	s.Eventually("the inbox to say "+strings.Join(parts, ", "), func() bool {
		if events := len(s.Events()); events != seen || !feature.Served(engine.New(s.Paths)) {
			seen, inbox = events, s.Docket("inbox", "--json").Stdout
		}
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(inbox, part) })
	})
	return inbox
}

// workingTree lists all that a change of the files, the index, HEAD or a local branch would show in.
func (s *story) workingTree() string {
	var listing strings.Builder
	err := filepath.WalkDir(s.Repo.Dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(s.Repo.Dir, path)
		if err != nil {
			return err
		} else if entry.IsDir() { // The other folders in .git come and go while docket serve works.
			if strings.HasPrefix(name, ".git/") && name != ".git/refs" && !strings.HasPrefix(name, ".git/refs/heads") {
				return fs.SkipDir
			}
		} else if !strings.HasPrefix(name, ".git/") || name == ".git/index" || name == ".git/HEAD" || strings.HasPrefix(name, ".git/refs/heads/") {
			info, err := entry.Info()
			fmt.Fprintln(&listing, name, info.ModTime(), info.Size())
			return err
		}
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return listing.String()
}

func (s *story) takeOver(flags ...string) {
	s.t.Helper()
	s.pi = s.Start(flags...)
	s.pi.Answer(s.pi.AwaitDialog(), "Take over")
}

func TestServeMergesAnUnattendedFlowAndLeavesTheWorkingTreeAlone(t *testing.T) {
	s := onGitHub(t)
	s.pi = s.Start("--pr-flow", "--unattended", "on", "--wait-for-checks", "off")
	dialog := s.change("Allow", write("greeting.txt", "hello\n"), flow("ready"))
	s.contains(dialog.Text, "also while no agent is open", "docket serve may keep the request up to date and merge it")
	s.Repo.Write("README.md", "the user's\n")
	s.pi.Quit()
	before := s.workingTree()
	s.serve()
	s.serve()

	s.forge.RequestChanges(forgetest.Reviewer, 1, "Not like this.")
	s.awaitInbox(`"waiting"`, "reviewer requested changes", "its session is closed")
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitMerge()
	s.equal("attempts", s.mergeCalls(), 1)
	s.equal("the working tree", s.workingTree(), before)
	s.contains(s.Docket("why", s.request().Ref.URL()).Stdout, "unattended")
}

func TestServeOnlyReadsAFlowThatIsNotUnattended(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview("--wait-for-checks", "off")
	s.pi.Quit()
	s.time.Skip(time.Hour)
	inbox := s.Docket("inbox").Stdout
	s.contains(inbox, "nobody has read it since", "docket serve")
	s.equal("it claims a clear way", strings.Contains(inbox, "nothing stands"), false)

	s.serve()
	s.AwaitEvent("prflow.handed_over", 1)
	s.equal("the request", s.request().State, change.Open)
	s.takeOver("--unattended", "on")
	s.awaitMerge()
}

func TestServeDoesNotMergeOverWorkThatTheAgentLeft(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview("--unattended", "on", "--wait-for-checks", "off")
	gate := testkit.NewGate()
	s.Model.Script(write("greeting.txt", "hello\n"), gate.Before(testkit.Say("Done.")))
	s.pi.Type("fix the typo")
	<-gate.Reached
	s.pi.Crash()
	s.serve()
	s.forge.Approve(forgetest.Reviewer, 1)
	s.AwaitEvent("prflow.reviewed", 1)
	s.awaitInbox("the working tree has changes", "take it over")

	s.takeOver()
	s.AwaitEvent("prflow.taken_over", 1)
	s.say(flow("publish", "message", "Fix the typo"))
	s.contains(s.succeeded("pr_flow"), "committed greeting.txt")
}

func TestANewSessionTakesOverAndHearsWhatCameMeanwhile(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview()
	file := s.pi.State().SessionFile
	s.pi.Quit()
	s.serve()
	s.forge.Comment(forgetest.Reviewer, 1, "A typo?")
	s.AwaitEvent("prflow.commented", 1)

	s.Model.Script(answerLast("It is meant so.", "outcome", "declined"))
	s.takeOver()
	s.succeeded("pr_flow")
	s.equal("answers", len(s.forge.Answers(1)), 1)

	first := s.Start("--session", file)
	first.Type("/pr-flow take")
	first.AwaitNotify("No such PR flow waits")
	first.Type("/pr-flow off")
	first.AwaitNotify("The PR flow is off.")
	s.equal("the flow lives", len(s.Events("prflow.ended")), 0)
}

func TestABranchGetsNoSecondFlow(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview()
	first := s.pi
	s.pi = s.Start("--pr-flow")
	s.say(write("b.txt", "b\n"))
	s.contains(s.succeeded("write"), "Another session, which is still open")
	s.equal("dialogs", s.count("dialog", ""), 0)

	first.Quit()
	s.change("Leave waiting", write("b.txt", "bb\n"))
	s.change("Take over", flow("publish"))
	s.equal("published", s.published(), "b.txt\ngreeting.txt")
	s.equal("grants", len(s.Events("prflow.granted")), 1)
}

func TestServeFollowsARequestThatIsClosedAndReopened(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.inReview("--unattended", "on", "--wait-for-checks", "off")
	s.pi.Quit()
	s.serve()
	s.forge.Close(1)
	s.AwaitEvent("prflow.ended", 1)
	s.AwaitEvent("request.read", 1)
	s.equal("the inbox", s.Docket("inbox", "--json").Stdout, "")

	s.forge.Reopen(1)
	s.forge.RequestChanges(forgetest.Reviewer, 1, "Not like this.")
	s.awaitInbox(`"waiting"`, "reviewer requested changes")
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitInbox("merging it is left to you")
	s.forge.Merge(1)
	s.equal("items", strings.Count(s.awaitInbox(`"merged"`), `"section"`), 1)
	s.AwaitEvent("watch.merged", 1)
}
