package herald_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// forgeStory is a story in a clone of a forge's repository, on the branch topic.
func forgeStory(t *testing.T, forge *forgetest.Repo) *story {
	s := &story{World: inprocess.New(t), t: t}
	s.Repo = gittest.At(t, forge.Clone())
	s.Env = append(s.Env, forge.Env()...)
	// So that a watch's polling cannot be taken for Herald's calls.
	s.WriteFile(s.Paths.Config, "poll_interval = \"1h\"\n"+forge.Config())
	s.Repo.Git("switch", "-c", "topic")
	s.edit()
	return s
}

func onGitHub(t *testing.T) (*story, *forgetest.Repo) {
	t.Parallel()
	forge := forgetest.New(t, change.GitHub)
	return forgeStory(t, forge), forge
}

func request(description string) testkit.Turn {
	return testkit.Call("herald_propose_request", args{"sourceBranch": "topic", "targetBranch": "main", "title": "Add letters", "description": description})
}

// proposeRequest commits the edits and runs /herald request up to its proposal.
func (s *story) proposeRequest() proposal {
	s.t.Helper()
	if s.Repo.Status() != "" {
		s.Repo.Commit("Add a and b")
	}
	s.say("/herald request", request("Two letters."))
	return s.proposal()
}

func (s *story) wantRequests(forge *forgetest.Repo, n int) {
	s.t.Helper()
	if got := len(forge.Requests()); got != n {
		s.t.Errorf("the forge has %d requests, want %d", got, n)
	}
}

func (s *story) wantPushed(forge *forgetest.Repo, commit string) {
	s.t.Helper()
	if got := forge.Head("topic"); got != commit {
		s.t.Errorf("the forge has topic at %q, want %q", got, commit)
	}
}

func TestFullModeGoesFromEditsToOneRequest(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := forgeStory(t, forge)
		s.Repo.Write(".github/pull_request_template.md", "## Risks\n")
		s.Repo.Write("CONTRIBUTING.md", "Keep titles short.\n")
		s.Repo.Git("tag", "-a", "-m", "private", "private")
		s.Repo.Git("config", "push.followTags", "true")
		s.say("/herald", plan("a", "b"))
		s.proposal()
		s.Model.Script(request("Two letters.\n/merge"))
		s.yes()
		s.pi.AwaitSettled()
		s.wantText(s.Model.Requests()[1].Last(), "## Risks", "Keep titles short", "Add b")
		s.wantText(s.proposal().expanded, "2 outgoing commits", "Push  "+forge.Remote, "Into  main of "+forge.String(), "Add letters", "│ Two letters.", "git push", "POST")
		s.wantPushed(forge, "")

		s.wantText(s.yes(), "✓ opened", forge.Ref(1).URL())
		s.wantEnd(1, "completed")
		s.wantPushed(forge, s.Repo.Head())
		s.wantModelCalls(2)
		s.wantText(s.Repo.Git("rev-parse", "--abbrev-ref", "@{upstream}"), "origin/topic")
		if got := forge.Request(1); got.State != change.Open || got.Title != "Add letters" || s.Repo.Git("ls-remote", "--tags", "origin") != "" {
			t.Errorf("the request is %+v, or a tag was pushed", got)
		}
		s.AwaitEvent("watch.armed", 1)
		if len(forge.Calls()) > 5 {
			t.Errorf("opening a request took %q", forge.Calls())
		}

		s.Repo.Write("c.txt", "gamma\n")
		s.wantText(s.proposeRequest().text, "already open", forge.Ref(1).URL())
		s.wantText(s.yes(), "✓ already open")
		s.wantRequests(forge, 1)
		s.wantPushed(forge, s.Repo.Head())
	})
}

func TestFullModeInOwnWordsAsksForEachStage(t *testing.T) {
	s, forge := onGitHub(t)
	s.say("/herald", plan("a", "b"))
	id := s.proposal().id
	s.say("do all of it", approve(id), runAll(id), request("Two letters."))
	second := s.proposal().id
	s.say("hm", runAll(second))
	s.pi.AwaitTool("herald_run_command")
	s.wantRefusal("herald_run_command", "not-approved")
	s.wantPushed(forge, "")
	s.say("open it", approve(second), runStep(second, 0), runStep(second, 1))
	s.wantRequests(forge, 1)
}

func TestAForkPushesHomeAndOpensUpstream(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, upstream *forgetest.Repo) {
		fork := upstream.Fork()
		s := forgeStory(t, fork)
		s.wantText(s.proposeRequest().text, "1 outgoing commit", "Push  "+fork.Remote, "Into  main of "+upstream.String())
		s.yes()
		s.wantPushed(fork, s.Repo.Head())
		s.wantPushed(upstream, "")
		s.wantRequests(upstream, 1)
	})
}

func TestAChangeAfterTheProposalStopsThePush(t *testing.T) {
	for cause, change := range map[string]func(*story, *forgetest.Repo){
		"Propose again": func(s *story, _ *forgetest.Repo) { s.Repo.Git("commit", "--allow-empty", "-m", "Later") },
		"now pushes to": func(s *story, f *forgetest.Repo) {
			s.Repo.Git("remote", "set-url", "--push", "origin", f.Sibling().Remote)
		},
		"the hook balks": func(s *story, _ *forgetest.Repo) { s.Repo.Hook("pre-push", "echo the hook balks; exit 1") },
		"401":            func(_ *story, f *forgetest.Repo) { f.Inject(forgetest.Fault{Status: http.StatusUnauthorized}) },
	} {
		t.Run(cause, func(t *testing.T) {
			s, forge := onGitHub(t)
			s.Repo.Hook("pre-push", "true")
			s.proposeRequest()
			change(s, forge)
			s.wantText(s.yes(), "✗ failed", cause)
			s.wantEnd(1, "failed")
			s.wantPushed(forge, "")
			s.wantRequests(forge, 0)
			s.wantModelCalls(1)
		})
	}
}

func TestARejectedPushEndsTheRun(t *testing.T) {
	s, forge := onGitHub(t)
	s.proposeRequest()
	theirs := forge.Push(forgetest.Reviewer, "topic", "theirs.txt", "first\n")
	s.wantText(s.yes(), "✗ failed", "nothing was pushed")
	s.wantEnd(1, "failed")
	s.wantPushed(forge, theirs)
	s.wantRequests(forge, 0)
}

func TestAMergedRequestGetsNoPush(t *testing.T) {
	gittest.Long(t)
	s, forge := onGitHub(t)
	s.proposeRequest()
	s.yes()
	merged := s.Repo.Head()
	s.Repo.Write("c.txt", "gamma\n")
	s.proposeRequest()
	forge.Merge(1)
	s.wantText(s.yes(), "already merged")
	s.say("/herald request", request("Again."))
	s.pi.AwaitTool("herald_propose_request")
	s.pi.AwaitTool("herald_propose_request")
	s.wantRefusal("herald_propose_request", "already-merged")
	if head := forge.Head("topic"); head != merged && head != "" {
		t.Errorf("topic moved to %s", head)
	}
}

func TestALoginProblemIsSaidWithoutTheModel(t *testing.T) {
	for _, token := range []string{"", "expired-token-123"} {
		t.Run("token="+token, func(t *testing.T) {
			s, _ := onGitHub(t)
			s.Env = append(s.Env, forgetest.TokenEnv+"="+token)
			s.start()
			s.pi.Type("/herald")
			s.pi.AwaitNotify(forgetest.TokenEnv)
			s.wantModelCalls(0)
			s.propose() // commit mode needs no login
		})
	}
}

func TestALostReplyIsSettledByLooking(t *testing.T) {
	t.Parallel()
	forgetest.Story(t, func(t *testing.T, forge *forgetest.Repo) {
		s := forgeStory(t, forge)
		s.proposeRequest()
		forge.Inject(forgetest.Fault{On: forgetest.Creating, After: true, Status: http.StatusBadGateway})
		s.wantText(s.yes(), "✓ opened")
		s.wantRequests(forge, 1)
	})
}

func TestAfterKillBetweenPushAndRequestThereIsOneRequest(t *testing.T) {
	gittest.Long(t)
	for _, created := range []bool{false, true} {
		t.Run(fmt.Sprint("created=", created), func(t *testing.T) {
			s, forge := onGitHub(t)
			s.UseRealPi()
			s.proposeRequest()
			hold := forge.Hold(forgetest.Fault{On: forgetest.Creating, After: created})
			s.pi.Type("yes")
			<-hold.Reached
			s.pi.Crash()
			hold.Release()
			s.wantPushed(forge, s.Repo.Head())

			s.start()
			s.pi.AwaitNotify("was interrupted")
			s.pi.Type("/herald resume")
			if created {
				s.pi.AwaitNotify("anything left")
			} else {
				s.proposal()
				s.wantRequests(forge, 0)
				s.yes()
			}
			s.wantRequests(forge, 1)
			s.wantModelCalls(1)
		})
	}
}

func TestNoTokenReachesAnotherHostTheLogOrAMessage(t *testing.T) {
	s, forge := onGitHub(t)
	s.Repo.Git("remote", "set-url", "origin", strings.Replace(forge.Remote, "://", "://"+forgetest.Author+":"+forge.Token()+"@", 1))
	elsewhere := forgetest.New(t, change.GitHub)
	for _, fault := range []forgetest.Fault{
		{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {elsewhere.Root() + "/api/v3/user"}}},
		{Status: http.StatusUnprocessableEntity, Body: `{"message": "no use for ` + forge.Token() + `"}`},
	} {
		s.proposeRequest()
		fault.On, fault.Times = forgetest.Creating, 1
		forge.Inject(fault)
		s.wantText(s.yes(), "✗ failed")
	}
	everything, _ := json.Marshal([]any{s.Events(), s.pi.Seen(func(testkit.Output) bool { return true }), s.Model.Requests()[1].Messages})
	files, _ := filepath.Glob(s.Paths.Database() + "*")
	for _, file := range files {
		content, _ := os.ReadFile(file)
		everything = append(everything, content...)
	}
	if strings.Contains(string(everything), forge.Token()) || len(elsewhere.Calls()) > 0 {
		t.Errorf("the token leaked; the other host saw %q", elsewhere.Calls())
	}
}

func TestAnEarlierRequestOfTheSameNameIsNotTakenForALostOne(t *testing.T) {
	gittest.Long(t)
	s, forge := onGitHub(t)
	s.proposeRequest()
	s.yes()
	forge.Merge(1)
	s.Repo.Git("pull", "--quiet", "--ff-only", "origin", "main")
	s.Repo.Write("c.txt", "gamma\n")
	s.proposeRequest()
	forge.Inject(forgetest.Fault{On: forgetest.Creating, Status: http.StatusBadGateway})
	s.wantText(s.yes(), "✓ push", "✗ failed", "502")
}

func TestASlowStartCanBeCancelled(t *testing.T) {
	s, forge := onGitHub(t)
	hold := forge.Hold(forgetest.Fault{On: forgetest.Reading})
	defer hold.Release()
	s.start()
	s.pi.Send(args{"type": "prompt", "message": "/herald"})
	<-hold.Reached
	s.pi.Type("/herald cancel")
	s.propose()
	s.wantModelCalls(1)
}

func TestFullModeKeepsCommitsOffTheDefaultBranchUnlessAsked(t *testing.T) {
	s, _ := onGitHub(t)
	s.Repo.Git("switch", "main")
	on := func(branch string) testkit.Turn {
		return testkit.Call("herald_propose_commits", args{"branch": branch, "commits": []args{{"message": "Add a", "files": []string{"a.txt"}}}})
	}
	s.say("/herald", plan("a"), on("letters"))
	s.wantRefusal("herald_propose_commits", "default-branch")
	s.wantText(s.proposal().text, "on the new branch")
	s.say("on main, please", on("main"))
	s.wantText(s.proposal().text, "1 commit on** `main`")
}

func TestCancellingAPushIsNoFailure(t *testing.T) {
	s, forge := onGitHub(t)
	hook := s.trap("pre-push", "true")
	s.proposeRequest()
	s.pi.Type("yes")
	hook.sprung()
	s.pi.Type("/herald cancel")
	s.wantEnd(1, "cancelled")
	s.wantPushed(forge, "")
}
