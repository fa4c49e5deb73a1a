package guard_test

import (
	"path/filepath"
	"testing"

	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

func TestAScriptThatPassesAllGuardsByIsAskedAboutBeforeItRuns(t *testing.T) {
	t.Parallel()
	git := gittest.Need(t, "git")
	w, origin := withRemote(inprocess.New(t), git)
	tools := gittest.New(t)
	tools.Script("gh", `echo "gh ran $1"`)
	w.Env = append(w.Env, "PATH="+tools.Dir+":"+variable(w, "PATH"))
	w.Repo.Script("ci/release", `cd "$(dirname "$0")" && ./publish`)
	w.Repo.Script("ci/publish", "GH="+tools.Path("gh")+`; "$GH" pr view; "$GH" release create v1; gh pr merge 1`)
	w.Repo.Script("ci/bare", "env -i "+git+" push -q origin topic")
	pi := w.Start()
	wantText(t, asks(t, w, pi, "ci/release", block), "gh release create) from a script", "did not allow")
	wantText(t, asks(t, w, pi, "ci/release", once, block), "gh ran release", "merges")
	asks(t, w, pi, "ci/bare", block)
	wantBranches(t, origin, "main")
}

func TestAPushFromAnotherCloneAsksUnlessItStaysInTheTestSuite(t *testing.T) {
	t.Parallel()
	w, origin := withRemote(inprocess.New(t), gittest.Need(t, "git"))
	w.Env = append(w.Env, "SCRATCH="+t.TempDir(), "ORIGIN="+origin.Dir, "GIT_SSH_COMMAND=false")
	w.Repo.Script(".git/script", `cd "$SCRATCH"; git clone -q "$ORIGIN" site; git init -q --bare own; cd site; `+commit+`
		git push -q ../own HEAD:pages; git push -q origin HEAD:pages; "$G" push -q "file://$ORIGIN/" HEAD:pages; git push -q git@forge.invalid:a/b HEAD`)
	wantText(t, asks(t, w, w.Start(), ".git/script", block, block, block), "pages on origin", "forge.invalid")
	wantBranches(t, origin, "main")
}

func TestAnActIsRecordedWhereItTurnsOutToRun(t *testing.T) {
	t.Parallel()
	w := inprocess.New(t)
	other := gittest.New(t)
	other.Commit("Start")
	other.AddRemote("origin")
	w.Env = append(w.Env, "X="+other.Dir)
	asks(t, w, w.Start(), `cd "$X" && `+commit+` && git push -q origin HEAD:topic`, once)
	wantEvents(t, w, "asked answered passed finished passed finished finished")
	top, _ := filepath.EvalSymlinks(other.Dir)
	finished := w.Events("guard.finished")
	for i, effect := range []string{other.Head(), "origin/topic"} {
		wantEqual(t, finished[i].Repo, top)
		wantText(t, string(finished[i].Data), effect)
	}
	wantEqual(t, string(finished[2].Data), "{}")
}

func TestAForcedPushNamesTheCommitsThatNobodyHasFetched(t *testing.T) {
	t.Parallel()
	w, origin := withRemote(inprocess.New(t), gittest.Need(t, "git"))
	w.Repo.Git("push", "-q", "origin", "topic")
	origin.Git("update-ref", "refs/heads/topic", origin.Git("commit-tree", "-p", "topic", "-m", "A teammate's", "topic^{tree}"))
	wantText(t, asks(t, w, w.Start(), "git push -f origin topic", block), "overwrites 1 commit", "A teammate's")
}
