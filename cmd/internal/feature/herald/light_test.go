package herald_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/herald"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/testkit"
)

// offer proposes a and b without a command, and returns the proposal.
func (s *story) offer() proposal {
	s.t.Helper()
	s.say("commit this", plan("a", "b"))
	return s.proposal()
}

func (s *story) lastRequest() testkit.Request {
	requests := s.Model.Requests()
	return requests[len(requests)-1]
}

func (s *story) wantOffered(want bool) {
	s.t.Helper()
	request := s.lastRequest()
	if tool, line := slices.Contains(request.Tools, "herald_propose_commits"), strings.Contains(request.Messages[0], "herald_propose_commits"); tool != want || line != want {
		s.t.Errorf("the tool is offered: %v, and named in the system prompt: %v; want %v", tool, line, want)
	}
}

func TestCommitThisTakesOneModelCallAndOneYes(t *testing.T) {
	s := newStory(t)
	s.Configure(args{"herald": args{"model": "mock/vendor/fast"}})
	s.offer()
	s.wantOffered(true)
	if model := s.pi.State().Model.ID; model != "main" {
		t.Errorf("the chat is on %s", model)
	}
	s.pi.Type("Yes, please 👍")
	s.wantEnd(1, "completed")
	s.wantCommits("Add a", "Add b")
	s.wantModelCalls(1)
	s.awaitTidy()
	s.wantOffered(true)
}

func TestWhatIsAlwaysOfferedStaysUnder400Tokens(t *testing.T) {
	s := newStory(t)
	s.say("hello")
	_, line, _ := strings.Cut(s.lastRequest().Messages[0], "To commit")
	line, _, _ = strings.Cut(line, "\n\n")
	added := len("To commit" + line)
	for _, tool := range herald.New(engine.New(settings.Paths{}), nil, nil).Feature().Tools {
		if slices.Contains(s.lastRequest().Tools, tool.Name) {
			declared, _ := json.Marshal(args{"type": "function", "function": args{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}})
			added += len(declared)
		}
	}
	const bytesPerToken = 3.75 // Compact JSON takes a little more than 4.
	if added < 500 || added > 400*bytesPerToken {
		t.Errorf("Herald adds %d bytes to every request", added)
	}
}

func TestNothingIsOfferedWhereACommitWouldNotAsk(t *testing.T) {
	rule := func(text string) func(*story) {
		return func(s *story) { s.WriteFile(s.Paths.Config, "[[rule]]\nacts = [\"commit\"]\n"+text) }
	}
	for name, c := range map[string]struct {
		prepare func(*story)
		offered bool
	}{
		"a rule allows":           {rule(`verdict = "allow"`), false},
		"a rule blocks":           {rule(`verdict = "block"`), false},
		"a rule for another name": {rule("verdict = \"allow\"\nbranches = [\"wip/*\"]"), true},
		"the guard is off":        {func(s *story) { s.Env = append(s.Env, "PI_GIT_SAFEGUARD=off") }, false},
		"allowed for the session": {func(s *story) {
			s.start()
			s.Model.Script(testkit.Bash("git commit --allow-empty -m Empty"))
			s.pi.Type("go")
			s.pi.Answer(s.pi.AwaitDialog(), "Allow for this session")
			s.pi.AwaitSettled()
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			c.prepare(s)
			s.say("hello")
			s.wantOffered(c.offered)
		})
	}
	t.Run("no user interface", func(t *testing.T) {
		s := newStory(t)
		s.Print("hello")
		s.wantOffered(false)
	})
}

func TestALightRunEndsAtAReplyAboutSomethingElse(t *testing.T) {
	s := newStory(t)
	s.offer()
	s.Model.Script(testkit.Bash("git commit --allow-empty -m Other"))
	s.pi.Type("make an empty commit")
	s.pi.Answer(s.pi.AwaitDialog(), "Block") // It asks as ever, and is not blocked for Herald's sake.
	s.pi.AwaitSettled()
	s.wantEnd(1, "cancelled")
	s.say("yes")
	s.wantCommits()
}

func TestALightRunTakesARevisionAndOwnWords(t *testing.T) {
	s := newStory(t)
	s.offer()
	s.say("only a", plan("a"))
	id := s.proposal().id
	s.say("sieht gut aus", approve(id), runAll(id))
	s.wantEnd(1, "completed")
	s.wantCommits("Add a")
}

func TestCommitAndPushGoesOnToThePush(t *testing.T) {
	more := testkit.Call("herald_propose_commits", args{"more": true, "commits": []args{{"message": "Add a", "files": []string{"a.txt"}}}})
	for request, turn := range map[string]testkit.Turn{"commit and push": plan("a"), "einchecken und hochladen": more} {
		t.Run(request, func(t *testing.T) {
			s, forge := onGitHub(t)
			s.say(request, turn)
			s.Model.Script(testkit.Bash("git push origin topic"))
			s.yes()
			s.pi.Answer(s.pi.AwaitDialog(), "Allow once")
			s.pi.AwaitSettled()
			s.wantCommits("Add a")
			s.wantPushed(forge, s.Repo.Head())
		})
	}
}

func TestTheCommandTakesALightRunsPlace(t *testing.T) {
	s := newStory(t)
	s.offer()
	s.propose()
	s.wantEnd(1, "cancelled")
	s.yes()
	s.wantCommits("Add a", "Add b")
}

func TestARefusedPlanStartsNoRun(t *testing.T) {
	s := newStory(t)
	s.say("commit this", plan("missing"))
	if result := s.pi.AwaitTool("herald_propose_commits"); !result.Failed || len(s.Events("herald.started")) > 0 {
		t.Errorf("a run has started after %q", result.Text)
	}
}
