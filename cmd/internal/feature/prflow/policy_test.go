package prflow_test

import (
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/local/gittest"
)

func TestAGrantIsForTheRemotesURLsNotItsName(t *testing.T) {
	s := onGitHub(t)
	s.UseRealPi()
	s.draft()
	branch, url := s.state().Grant.Branch, s.Repo.Git("remote", "get-url", "origin")
	other := gittest.New(t)
	other.Git("pull", "-q", s.Repo.Dir, "main")
	other.Write("foreign.txt", "not the team's\n")
	other.Commit("Elsewhere")

	s.say(testkit.Bash("git push origin " + branch + " && git fetch -q && git merge --no-edit origin/main"))
	s.succeeded("bash")
	for _, commands := range [][2]string{
		{"git remote set-url --push origin " + other.Dir, "git push origin " + branch},
		{"git remote set-url origin " + other.Dir + " && git fetch -q", "git merge --no-edit origin/main"},
		{"git remote set-url origin " + url, "git merge --no-edit origin/main"},
		{"true", "git commit --allow-empty --no-verify -m more"},
	} {
		s.contains(s.change("Block", testkit.Bash(commands[0]), testkit.Bash(commands[1])).Text, commands[1])
	}
	s.equal("the other repository's branches", other.Git("for-each-ref", "--format=%(refname)"), "refs/heads/main")
	s.equal("files", s.Repo.Git("ls-files", "foreign.txt"), "")
}

func TestARepositorysRulesBindTheFlow(t *testing.T) {
	s := onGitHub(t)
	s.draft("--review-minutes", "0", "--wait-for-checks", "off")
	s.Repo.Write(".git/info/exclude", ".docket.toml\n")
	rule := func(verdict, act string) {
		s.Repo.Write(".docket.toml", "[[rule]]\nverdict = '"+verdict+"'\nacts = ['"+act+"']\n")
	}
	first := s.request().Head

	rule("block", "push")
	s.say(write("greeting.txt", "hello\n"), flow("publish"))
	s.contains(s.pi.AwaitTool("pr_flow").Text, "A rule forbids", ".docket.toml, rule 1")
	rule("ask", "push")
	s.contains(s.change("Block", flow("publish")).Text, "The PR flow is about to push", "A rule asks")
	s.pi.AwaitTool("pr_flow")
	s.equal("the head", s.request().Head, first)
	s.change("Allow once", flow("publish"))
	s.succeeded("pr_flow")
	s.equal("the head", s.request().Head, s.Repo.Head())

	rule("ask", "request-merge")
	s.say(flow("ready", "title", "Add a greeting"))
	s.blocked("a rule leaves merging to you")
	s.Repo.Remove(".docket.toml")
	s.awaitMerge()
	s.equal("the state", s.request().State, change.Merged)
}
