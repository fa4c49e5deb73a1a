package herald_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func TestAProposalMarksWhatIsNotTheAgents(t *testing.T) {
	s := newStory(t)
	s.Repo.Git("add", "b.txt")
	s.Repo.Git("commit", "-m", "Add b")
	s.Repo.Write("b.txt", "mine\nbeta\n")
	s.say("work", write("c.txt", "gamma\n"), testkit.Bash("echo more >>b.txt"))
	s.say("commit this", plan("a", "b", "c"))
	s.wantText(s.proposal().text, "a.txt  +1 -0  (yours)", "b.txt  +2 -0  (partly yours)", "c.txt  +1 -0\n", "⚠ Not only the agent's changes: a.txt, b.txt")
}

func TestTheUserEditsAMessageWithoutTheModel(t *testing.T) {
	s := newStory(t)
	s.Repo.Hook("pre-commit", formatter)
	s.Repo.Hook("commit-msg", `grep -q '^Add' "$1" || { echo 'start with Add'; exit 1; }`)
	s.offer()
	s.pi.Send(args{"type": "prompt", "message": "/herald edit"})
	s.pi.Answer(s.pi.AwaitDialog(), "2. Add b")
	s.pi.Answer(s.pi.AwaitDialog(), "b")
	s.pi.AwaitNotify("start with Add")
	s.pi.Answer(s.pi.AwaitDialog(), "Add beta\r\n\r\nIt was missing.  \r\n")
	s.wantText(s.proposal().text, "Commit 2 has a new message: Add beta", "│ It was missing.", "(yours)")
	s.yes()
	s.wantCommits("Add a", "Add beta")
	s.wantFile(".git/ran", "a.txt\nb.txt\n")
	s.wantModelCalls(1)
}

func TestTheDiffLeavesSecretsOutAndNeverReachesTheModel(t *testing.T) {
	s := newStory(t)
	s.Repo.Write(".env", "COLOUR=mauve\n")
	s.say("commit this", testkit.Call("herald_propose_commits", args{"commits": []args{{"message": "Add all", "files": []string{"."}}}}))
	shown := s.proposal()
	s.wantText(shown.expanded, "+alpha", "likely secrets are left out", "⚠ .env: looks like a secret")
	s.say("hm")
	if strings.Contains(shown.expanded, "mauve") || strings.Contains(s.lastRequest().Text(), "+alpha") {
		t.Errorf("too much got out:\n%s", shown.expanded)
	}
}

func TestASubmoduleWithEditsStaysUncommitted(t *testing.T) {
	s := newStory(t)
	s.Repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "./", "lib x")
	s.Repo.Git("commit", "-m", "Add lib")
	s.wantText(s.offer().text, "Nothing stays uncommitted")
	s.Repo.Write("lib x/README.md", "edited\n")
	s.wantText(s.offer().text, "**Stays uncommitted**\n```\nlib x")
}
