package herald_test

import "testing"

func TestARuleThatBlocksBindsHerald(t *testing.T) {
	s := newStory(t)
	const rule = "[[rule]]\nverdict = 'block'\nacts = ['commit']\nbranches = ['main']\n"
	s.propose()
	s.Repo.Write(".docket.toml", rule)
	s.pi.Type("yes")
	s.pi.AwaitNotify("A rule forbids")
	s.AwaitEvent("herald.ended", 1)

	s.say("/herald commit", plan("a"))
	s.pi.AwaitTool("herald_propose_commits")
	s.wantRefusal("herald_propose_commits", "blocked-by-rule")
	s.wantCommits()
}
