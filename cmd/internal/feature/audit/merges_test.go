package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func onForge(t *testing.T, forge *forgetest.Repo) *machine {
	m := newMachine(t, "Ann")
	m.Repo, m.Env = gittest.At(t, forge.Clone()), append(m.Env, forge.Env()...)
	m.WriteFile(m.Paths.Config, "poll_interval = \"1s\"\n"+forge.Config())
	return m
}

func TestARawMergeIsTiedToItsCommitsAndReviews(t *testing.T) {
	t.Parallel()
	forge, tools := forgetest.New(t, change.GitHub), gittest.New(t)
	m := onForge(t, forge)
	// It ends once the test has merged in its place.
	tools.Script("gh", fmt.Sprintf("until [ -e %s/merged ]; do sleep 0.02; done", tools.Dir))
	m.Env = append(m.Env, "PATH="+tools.Dir+":"+strings.TrimSpace(m.Run(m.Command("printenv", "PATH")).Stdout))
	m.Repo.Git("switch", "--create", "topic")
	m.write("add a", "a.txt", "a\n")
	m.write("add b", "b.txt", "b\n")
	commits := m.commit("a.txt", "b.txt")
	m.Repo.Git("push", "--set-upstream", "origin", "topic")
	ref := forge.Open("topic")
	forge.Approve(forgetest.Reviewer, ref.Number)

	m.Model.Script(testkit.Bash("gh pr merge --squash"))
	m.agent().Type("merge it")
	m.agent().Answer(m.agent().AwaitDialog(), "Allow once")
	forge.Merge(ref.Number)
	tools.Write("merged", "")
	m.AwaitEvent("guard.finished", 1)
	m.Repo.Git("fetch")
	for _, subject := range []string{commits[0], "origin/main", ref.URL()} {
		m.says("why "+subject, 0, "A command of the agent's merged "+ref.String(), annAllowed, "Change a.txt")
	}
	m.says("report origin/main --format csv", 0, ref.URL()+",approved by reviewer", "0 with no permission")
}

func TestTheForgesMergeOfAFlowKeepsItsGrantAndReviews(t *testing.T) {
	gittest.Long(t)
	for _, method := range []string{"squash", "rebase", "merge"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			forge := forgetest.New(t, change.Gitea)
			m := onForge(t, forge)
			write := func(name string) testkit.Turn {
				return testkit.Call("write", args{"path": name, "content": name + "\n"})
			}
			m.Model.Script(write("a.txt"), testkit.Call("pr_flow", args{"action": "publish", "message": "Add a"}),
				write("b.txt"), testkit.Call("pr_flow", args{"action": "ready", "title": "Add two", "description": "Both."}))
			m.pi = m.Start("--pr-flow", "--wait-for-checks", "off", "--merge-method", method)
			m.pi.Type("add two files")
			m.pi.Answer(m.pi.AwaitDialog(), "Allow")
			m.pi.AwaitSettled()
			forge.Push(forgetest.Reviewer, "main", "other.txt", "other\n")
			forge.Approve(forgetest.Reviewer, 1)
			m.AwaitEvent("prflow.ended", 1)
			m.pi.Quit()

			m.Repo = gittest.At(t, forge.Clone())
			agents := 0
			for _, c := range m.report("main") {
				if c.ByAgent {
					agents++
					if c.Approval == nil || c.Approval.Login == "" || c.Reviewers() != "approved by reviewer" || c.Descent != nil && c.Descent.Content != "same" {
						t.Errorf("%s has %+v", c.Subject, c.Account)
					}
				}
			}
			if want := map[string]int{"squash": 1, "rebase": 2, "merge": 3}[method]; agents != want {
				t.Errorf("%d commits are the agent's, want %d", agents, want)
			}
			m.says("why a.txt:1", 0, "add two files", "granted a PR flow", forge.Ref(1).URL())
		})
	}
}
