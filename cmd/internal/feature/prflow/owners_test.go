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

func TestWhatOnlyTheIndexHasOfTheUsersStaysStaged(t *testing.T) {
	const text = "a\nb\nc\nd\ne\n"
	s := onGitHub(t)
	for _, name := range []string{"deleted", "edited", "reviewed"} {
		s.forge.Push(forgetest.Reviewer, "main", name, text)
	}
	s.Repo.Git("pull", "--ff-only")
	s.draft()
	s.Repo.Write("deleted", "mine\n"+text)
	s.Repo.Write("edited", "mine\n"+text)
	s.Repo.Git("add", "deleted", "edited")
	s.Repo.Write("edited", text)
	s.say(testkit.Bash("rm deleted; echo agent >> edited; echo first >> reviewed; git add reviewed"), testkit.Bash("echo second >> reviewed"), flow("publish"))
	s.equal("published", s.Repo.Git("show", "HEAD:edited", "HEAD:reviewed"), text+"agent\n"+text+"first\nsecond")
	s.equal("staged", s.Repo.Git("show", ":deleted", ":edited"), "mine\n"+text+"mine\n"+text+"agent")
	s.equal("status", s.Repo.Status(), "AD deleted\nMM edited")
}
