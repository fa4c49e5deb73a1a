package prflow_test

import (
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/forgetest"
)

func TestWhatTheUserWritesDuringAFlowStaysOut(t *testing.T) {
	s := onGitHub(t)
	s.forge.Push(forgetest.Reviewer, "main", "config.js", "a\r\nb\r\nc\r\n")
	s.Repo.Git("pull", "--ff-only")
	s.draft()
	s.Repo.Write("config.js", "a\r\nprivate\r\nc\r\n")
	s.Repo.Write("notes.md", "mine\n")
	s.Repo.Script("../generate", "echo made > generated.txt")
	s.say(testkit.Bash(`printf 'd\r\n' >> config.js; cp notes.md copy.md; ../generate`), publishing("files", "generated.txt", "config.js"))
	s.equal("published", s.published(), "config.js\ngenerated.txt\ngreeting.txt")
	s.equal("config.js", s.Repo.Git("show", "HEAD:config.js"), "a\r\nb\r\nc\r\nd\r")

	s.say(testkit.Bash("mv config.js settings.js"), flow("publish"))
	s.equal("settings.js", s.Repo.Git("show", "HEAD:settings.js"), "a\r\nb\r\nc\r\nd\r")
	s.equal("status", s.Repo.Status(), " M settings.js\n?? copy.md\n?? notes.md")
}
