package prflow_test

import "testing"

func TestAHooksPushBeyondTheGrantAsks(t *testing.T) {
	s := onGitHub(t)
	s.Repo.Hook("pre-push", `git push --no-verify origin HEAD:refs/heads/backup; true`)
	s.pi = s.Start("--pr-flow")
	s.Model.Script(write("greeting.txt", "hello\n"))
	s.pi.Type("make the change")
	s.pi.Answer(s.pi.AwaitDialog(), "Allow")
	for range 2 { // Docket runs the hook with the branch's name, and git with the commit's.
		dialog := s.pi.AwaitDialog()
		s.contains(dialog.Text, "backup")
		s.pi.Answer(dialog, "Block")
	}
	s.pi.AwaitSettled()
	s.equal("requests", len(s.forge.Requests()), 1)
	s.equal("backup", s.Repo.Git("ls-remote", "origin", "backup"), "")
}
