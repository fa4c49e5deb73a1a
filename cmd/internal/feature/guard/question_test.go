package guard_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestTheQuestionSaysWhatACommitTakes(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.Repo.Write("sub/tracked", "1\n")
	w.Repo.Write(".gitignore", "ignored\n")
	w.Repo.Commit("Track a file")
	for _, name := range []string{"staged", "sub/tracked", "sub/new", ".env", "ignored"} {
		w.Repo.Write(name, "2\n")
	}
	w.Repo.Git("add", "staged")
	w.Repo.Remove("README.md")
	objects := w.Repo.Git("count-objects")
	for command, want := range map[string]string{
		"git commit -m x":                                "A staged",
		"git commit -am x":                               "D README.md A staged M sub/tracked",
		"git add -A && git commit -m x":                  "A .env looks like a secret D README.md A staged A sub/new M sub/tracked",
		"git add . && git reset .env && git commit -m x": "D README.md A staged A sub/new M sub/tracked",
		"cd sub && git add . && git commit -m x":         "A staged A sub/new M sub/tracked",
		"git add -f ignored && git commit -m x":          "A ignored A staged",
		"git commit -m x sub":                            "M sub/tracked",
	} {
		_, files, _ := strings.Cut(w.Docket("check", command).Stdout, "The commit takes:")
		wantEqual(t, command+": "+strings.Join(strings.Fields(strings.ReplaceAll(files, "\n-", "")), " "), command+": "+want)
	}
	wantEqual(t, w.Repo.Git("count-objects"), objects)
}

func TestTheQuestionSaysWhichCommitsGoWhere(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	remote := w.Repo.AddRemote("origin")
	w.Repo.Git("push", "-q", "origin", "main:production")
	remote.Git("symbolic-ref", "HEAD", "refs/heads/production")
	w.Repo.Git("switch", "-qc", "feature", "--track", "origin/production")
	for _, subject := range []string{"First", "Second"} {
		w.Repo.Write(subject, "1\n")
		w.Repo.Commit(subject)
	}
	w.Repo.Git("push", "-q", "origin", "HEAD:shared")
	w.Repo.Git("config", "push.default", "upstream")
	for command, want := range map[string][]string{
		"git push origin feature":             {"pushes feature to production on origin", "push-default-branch", "To " + remote.Dir, "2 commits", "First"},
		"git push -f origin HEAD~:shared":     {"force-push", "overwrites 1 commit on the remote", "Second"},
		"git rebase --onto main HEAD~":        {"drops 1 commit", "First"},
		"git reset --hard main":               {"drops 2 commits", "Second"},
		"git push " + remote.Dir + " HEAD:up": {"pushes feature to up on " + remote.Dir},
	} {
		wantText(t, w.Docket("check", command).Stdout, want...)
	}
	if got := w.Docket("check", "git rebase main").Stdout; strings.Contains(got, "drops") {
		t.Errorf("a plain rebase: %s", got)
	}
}

func TestTheQuestionSaysThatTheBranchHasMerged(t *testing.T) {
	t.Parallel()
	forge := forgetest.New(t, change.GitHub)
	w := inprocess.New(t)
	w.Repo, w.Env = gittest.At(t, forge.Clone()), append(w.Env, forge.Env()...)
	w.WriteFile(w.Paths.Config, forge.Config())
	forge.Push(forgetest.Author, "topic", "a.txt", "a\n")
	number := forge.Open("topic").Number
	w.Repo.Git("fetch", "-q")
	w.Repo.Git("switch", "-q", "topic")
	forge.Merge(number)
	pi := w.Start()
	run(w, pi, commit, "git push")
	for range 2 {
		wantText(t, answer(pi, "Block").Text, "already merged: "+forge.Ref(number).URL())
	}
	wantDialogs(t, pi, 2)
}

func TestTheModelLearnsHowAQuestionEnded(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	w.WriteFile(w.Paths.Config, `ask_timeout = "2 m"`)
	pi := w.Start()
	run(w, pi, commit, commit, commit)
	dialog := pi.AwaitDialog()
	wantText(t, string(dialog.Raw), `"timeout":120000`)
	w.WriteFile(w.Paths.Config, "ask_timeout = 0")
	inprocess.Expire(pi, dialog)
	wantText(t, pi.AwaitTool("bash").Text, "nobody was there")

	if raw := string(answer(pi, "Block with a reason").Raw); strings.Contains(raw, `"timeout":`) && !strings.Contains(raw, `"timeout":0`) {
		t.Errorf("the dialog does not wait: %s", raw)
	}
	answer(pi, "run the tests first")
	wantText(t, pi.AwaitTool("bash").Text, "run the tests first")
	pi.Dismiss(pi.AwaitDialog())
	wantText(t, pi.AwaitTool("bash").Text, "did not allow")
	pi.AwaitSettled()

	inbox := w.Docket("inbox").Stdout
	if strings.Count(inbox, "Not run: "+commit) != 1 {
		t.Errorf("the inbox is:\n%s", inbox)
	}
	wantCommits(t, w, "1")
}
