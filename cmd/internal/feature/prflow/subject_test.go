package prflow_test

import (
	"strings"
	"testing"

	"docket/forge/local/gittest"
)

func TestTheAgentNamesTheFirstCommit(t *testing.T) {
	s := onGitHub(t)
	s.pi = s.Start("--pr-flow")
	s.say(flow("begin", "title", "Use ghp_"+strings.Repeat("MadeUp123", 4)))
	s.equal("refusal", s.pi.AwaitTool("pr_flow").Details["refusal"], "credential")
	dialog := s.change("Allow", flow("begin", "title", "Add a greeting\n\nAnd more."), write("greeting.txt", "hello\n"))
	s.contains(dialog.Text, `as "Add a greeting"`)
	s.equal("the first commit", s.Repo.Git("log", "-1", "--format=%s"), "Add a greeting")
}

func TestWithNoUIAPromptIsNotPublished(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.UseRealPi()
	s.Model.Script(write("greeting.txt", "hello\n"))
	s.Print("Greet the visitors from Acme", "--pr-flow")
	s.equal("the first commit", s.Repo.Git("log", "-1", "--format=%s"), "Add greeting.txt")
}
