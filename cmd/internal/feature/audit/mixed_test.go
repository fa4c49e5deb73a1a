package audit_test

import "testing"

func TestASquashOfAnAgentsCommitsAndTheUsersIsNotTheUsersAlone(t *testing.T) {
	m, commits := onTopic(t)
	m.Repo.Write("d.txt", "by hand\n")
	m.Repo.Commit("Add d")
	m.Repo.Write("NEWS", "news\n")
	m.Repo.Commit("Tell the news\n\n* Change a.py")
	m.is("HEAD", "no-agent")

	for name, message := range map[string]string{"by-git": "--no-edit", "by-a-forge": "--message=Topic (#3)\n\n* Change a.py\n\n* Change b.txt\n\n* Add d"} {
		m.Repo.Git("switch", "--create", name, "main")
		m.Repo.Git("merge", "--squash", "topic")
		m.Repo.Git("commit", message)
	}
	m.Repo.Git("branch", "--delete", "--force", "topic")
	m.forgetOldCommits()
	m.is("by-git", "changed message changed")
	m.is("by-a-forge", "changed message changed")
	m.says("why by-a-forge", 0, "It is a squash of "+commits[0][:10]+", "+commits[1][:10]+", as its message suggests", "no approval covers it")
}
