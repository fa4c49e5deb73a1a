package audit_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain/step"
	"docket/forge/local/gittest"
	"docket/projections"
	"docket/projections/logtest"
)

// onTopic leaves three approved commits on topic, and main ahead by one that changes a line near theirs.
func onTopic(t *testing.T) (m *machine, commits []string) {
	t.Parallel()
	m = newMachine(t, "Ann")
	m.Repo.Write("a.py", numbers)
	m.Repo.Commit("Count")
	m.Repo.Git("branch", "topic")
	m.Repo.Write("a.py", "0\none\n"+numbers[2:])
	m.Repo.Commit("Count from nought")
	m.Repo.Git("switch", "topic")
	m.write("stop at three", "a.py", strings.Replace(numbers, "3\n", "3\n  stop()\n", 1))
	m.write("add b", "b.txt", "b\n")
	m.Repo.Write("c.txt", "the user's own\n")
	return m, m.commit("a.py", "b.txt", "c.txt")
}

func TestTheUsersRewritesAreFollowedByContent(t *testing.T) {
	m, commits := onTopic(t)
	m.says("why HEAD", 0, annApproved, "The agent was pi with mock/main")
	m.says("log --actions", 0, commits[0][:10]+` Change a.py  · allowed by Ann <ann@example.com>, replying "yes"`, commits[2][:10], "!step.")

	m.Repo.Git("rebase", "main")
	m.Repo.Git("commit", "--amend", "--message=Reword")
	m.Repo.Git("switch", "--create", "squashed", "main")
	m.Repo.Git("merge", "--squash", "topic")
	m.Repo.Git("commit", "--message=All three")
	m.Repo.Git("switch", "--create", "picked", "main")
	m.Repo.Git("cherry-pick", "topic~1")
	m.Repo.Git("switch", "topic")
	m.forgetOldCommits()
	for _, revision := range []string{"topic", "topic~2", "squashed", "picked"} {
		m.is(revision, "allowed content same")
	}
	m.says("why topic~2", 0, "It was made from "+commits[0][:10]+", as its content shows. Its content is the same as what was approved.", annApproved)
	m.says("why squashed", 0, "It is a squash of "+commits[0][:10], commits[2][:10]+": Committed by Docket.")
	m.says("why a.py:5", 0, "stop()", `The prompt was "stop at three"`, "Written by pi with mock/main", annApproved)
	m.says("why c.txt:1", 0, "no step of an agent's", annApproved)
	m.says("why a.py:1", 1, "no record")
	m.says("why a.py:99", 2, "has 10 lines")
	m.says("report --check", 0, "6 commits, 3 by an agent: 3 allowed")
	m.says("export", 0, "!stop at three")
}

func TestACommitThatOnlyLooksSimilarGetsNoApproval(t *testing.T) {
	m, commits := onTopic(t)
	for _, content := range []string{strings.Replace(numbers, "3\n", "3\n    stop()\n", 1), strings.Replace(numbers, "6\n", "6\n  stop()\n", 1)} {
		m.Repo.Git("switch", "--detach", commits[0]+"~1")
		m.Repo.Write("a.py", content)
		m.Repo.Commit("Change a.py")
		m.is("HEAD", "no-agent")
		m.says("why HEAD", 1, "no record", "!approved")
	}
	m.Repo.Git("switch", "topic")
	m.Repo.Write("c.txt", "something else\n")
	m.Repo.Git("commit", "--all", "--amend", "--no-edit")
	m.is("HEAD", "changed authorship changed")
	m.says("why HEAD", 0, commits[2][:10], "Its content has changed, so no approval covers it.")
}

func TestTheAgentsRewritesAreFollowedByTheirIDs(t *testing.T) {
	m, commits := onTopic(t)
	m.Repo.Write("d.txt", "d\n")
	m.Repo.Commit("The user's")
	m.run("git rebase main")
	m.is("HEAD", "no-agent ids same")
	if got := m.is("HEAD~1", "allowed ids same"); got.Approval.Words != "yes" {
		t.Errorf("a rebased commit rests on %v", got.Approval)
	}
	m.says("why HEAD~1", 0, annAllowed, "It was made from "+commits[2][:10]+", as the recorded ids show.", annApproved)
	m.says("why "+commits[2], 0, "Replaced with "+m.Repo.Git("rev-parse", "HEAD~1")[:10])

	m.Repo.Git("reset", "--hard", "HEAD~1")
	m.run(`GIT_SEQUENCE_EDITOR="sed -i.old 2s/pick/fixup/" git rebase -i HEAD~2`)
	m.is("HEAD", "allowed ids same")
	m.Repo.Write("e.txt", "e\n")
	m.Repo.Commit("Another of the user's")
	m.run(`GIT_SEQUENCE_EDITOR="sed -i.old 2s/pick/fixup/" git rebase -i HEAD~2`)
	if got := m.is("HEAD", "allowed ids changed"); got.Approval.How != "dialog" {
		t.Errorf("a squash with the user's commit rests on %v", got.Approval)
	}
	m.run("echo more >> b.txt && git commit -a --amend --no-edit")
	if got := m.is("HEAD", "allowed ids changed"); got.Approval.How != "dialog" {
		t.Errorf("an amended commit rests on %v", got.Approval)
	}
}

func TestHeraldsRewriteKeepsEachApproval(t *testing.T) {
	m, commits := onTopic(t)
	m.Model.Script(testkit.Call("herald_propose_rewrite", args{"onto": "main"}))
	m.agent().Prompt("/herald rewrite")
	m.agent().Type("ok")
	m.AwaitEvent("herald.ended", 2)
	m.is("HEAD~2", "allowed ids same")
	m.says("why HEAD~2", 0, `Rewritten by Docket. Ann <ann@example.com> approved it with "ok"`, commits[0][:10]+": Committed by Docket. "+annApproved)
}

func TestCheckFailsOnACommitWithNoPermission(t *testing.T) {
	for _, mode := range []string{"off", "warn"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, "Ann")
			m.Env = append(m.Env, "PI_GIT_SAFEGUARD="+mode)
			m.says("report --check", 2, "none of them an agent's", "nothing to go by")
			m.Model.Script(testkit.Bash("echo a > a.txt && git add a.txt && git commit -m '=1+1'"))
			m.agent().Prompt("commit")
			m.is("HEAD", "unpermitted")
			m.Repo.Git("commit", "--amend", "--message=@SUM(1);+2")
			m.is("HEAD", "unpermitted content same")
			m.says("report --check --format csv", 1, ",'@SUM(1);'+2,unpermitted,pi,", "1 with no permission")
			m.says("report nonsense", 2, "no range")
			m.says("report -- --output=x", 2, "no range")
		})
	}
}

func TestAForcePushRecordsWhatNobodyHadFetched(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "Ann")
	remote := m.Repo.AddRemote("origin")
	m.run("git switch -c topic && echo a > a.txt && git add a.txt && git commit -m A && git push origin topic")
	first := m.Repo.Head()
	m.says("why HEAD", 0, "Made by a command of the agent's. "+annAllowed, "pushed "+first[:10]+" to origin/topic")

	other := gittest.At(t, remote.Clone().Dir)
	other.Git("switch", "topic")
	other.Write("b.txt", "b\n")
	lost := other.Commit("A teammate's")
	other.Git("push")
	m.run("git push --force origin topic")
	m.says("why "+lost, 0, "Taken off origin/topic", "overwriting "+lost[:10], annAllowed)
	m.run("git push origin :topic")
	m.says("log --actions push", 0, "force-pushed "+first[:10], "deleted origin/topic at "+first[:10])
}

func TestAnEarlierCommitIsNoCopyOfALaterOne(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "Ann")
	m.Repo.Git("remote", "add", "origin", "https://ann:12/sesame@example.invalid/app")
	m.Repo.Write("a.txt", "a\n")
	m.Repo.Git("add", "a.txt")
	early := m.Command("git", "commit", "--message=Add a")
	early.Env = append(early.Env, "GIT_AUTHOR_DATE=2020-01-01T00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00Z")
	m.Run(early)
	m.Repo.Git("revert", "--no-edit", "HEAD")
	m.write("bring it back", "a.txt", "a\n")
	m.commit("a.txt")
	m.is("HEAD~2", "no-agent")
	m.says("export", 0, "!sesame")

	m.Repo.Git("switch", "--orphan", "fresh")
	m.run("echo b > b.txt && git add b.txt && git commit -m B")
	m.is("main~1", "no-agent")
	m.is("fresh", "allowed")
}

func TestACommitOfFormatOneIsFollowedWhileTheCloneHasIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "Ann")
	m.Repo.Write("a.txt", "a\n")
	original, records := m.Repo.Commit("Add a"), logtest.Recording("herald-own-words")
	var recorded string
	for _, r := range records {
		if built, ok := (projections.Entry{Record: r}).Event().(step.Built); ok {
			recorded = built.Commit
		}
	}
	for i, r := range records {
		records[i].Repo, records[i].Time = m.Repo.Dir, time.Now()
		records[i].Data = bytes.ReplaceAll(r.Data, []byte(recorded), []byte(original))
	}
	logtest.Add(m.Store(), records...)
	m.Repo.Git("commit", "--amend", "--message=Reword")
	m.says("why HEAD", 0, "It was made from "+original[:10], "The user approved it")
	m.forgetOldCommits()
	m.says("why HEAD", 1, "no record")
}
