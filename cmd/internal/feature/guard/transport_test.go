package guard_test

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/forge/local/gittest"
)

// serve returns the URL of a remote that git's own server for HTTP offers on loopback.
func serve(t *testing.T, git string, remote *gittest.Repo) string {
	remote.Git("config", "http.receivepack", "true")
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Dir(remote.Dir)}})
	t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(remote.Dir)
}

func TestAPushPastTheShimsAndHooksIsAskedAbout(t *testing.T) {
	eachGit(t, func(t *testing.T, git string) {
		w, origin := withRemote(inprocess.New(t), git)
		w.Repo.Write("sub/file", "x")
		w.Repo.Commit("Add a file")
		tools := gittest.New(t)
		tools.Script("ssh", `for command; do :; done; exec sh -c "$command"`)
		w.Env = append(w.Env, "PATH="+tools.Dir+":"+variable(w, "PATH"), "TOOLS="+tools.Dir)
		w.Repo.Git("remote", "add", "web", serve(t, git, origin))
		w.Repo.Git("remote", "add", "shell", "unused")
		w.Repo.Git("config", "remote.shell.pushurl", "nowhere.invalid:"+origin.Dir)
		w.Repo.Git("config", "alias.publish", "push --no-verify")
		origin.Git("branch", "kept", "main")
		pi := w.Start()
		script := func(body string, answers ...string) string {
			t.Helper()
			w.Repo.Script(".git/script", body)
			return asks(t, w, pi, ".git/script", answers...)
		}
		for _, remote := range []string{"origin", "web", "shell"} {
			wantText(t, script(`cd sub; "$G" push --no-verify `+remote+` :kept`, block), "deletes kept from "+remote, "did not allow")
		}
		wantText(t, script(`PATH=${G%/*}; cd /; git -C "$OLDPWD" publish origin topic:main`, block), "default branch")
		script(`GIT_SSH_COMMAND=$TOOLS/ssh "$G" -c remote.shell.receivepack="$G receive-pack" push --no-verify shell topic`, block)
		wantBranches(t, origin, "kept", "main")

		script(`set -e; for remote in origin web shell; do "$G" push -q $remote topic:$remote; done; "$G" fetch -q web`, once, once, once)
		asks(t, w, pi, "cd sub && "+git+" push -q --no-verify origin topic", once)
		pi.Do(testkit.Args{"type": "bash", "command": `"$G" push -q web topic:users`})
		wantBranches(t, origin, "kept", "main", "origin", "shell", "topic", "users", "web")
		wantText(t, string(w.Events("guard.finished")[0].Data), "origin/origin")

		w.Repo.Hook("post-commit", `"$G" push -q --no-verify origin topic:hooked`)
		wantText(t, asks(t, w, pi, commit, once, block), "hooked", "did not allow")
	})
}

func TestAnotherGitKeepsItsOwnPrograms(t *testing.T) {
	t.Parallel()
	other := gittest.Newest(t)
	w, origin := withRemote(inprocess.New(t), gittest.Need(t, "git"))
	w.Env = append(w.Env, "OTHER="+other)
	w.Repo.Script(".git/script", `"$OTHER" -c 'alias.inner=!git version' inner; "$OTHER" submodule status; "$OTHER" fetch; "$OTHER" push -qf --no-verify origin topic`)
	printed := asks(t, w, w.Start(), ".git/script 2>&1", once)
	if version := w.Run(w.Command(other, "version")).Stdout; !strings.HasSuffix(strings.TrimSpace(printed), strings.TrimSpace(version)) {
		t.Errorf("want nothing but %s in:\n%s", version, printed)
	}
	wantBranches(t, origin, "main", "topic")
}

func TestGitWorksThroughAMirrorOnceDocketIsGone(t *testing.T) {
	t.Parallel()
	git := gittest.Need(t, "git")
	w, origin := withRemote(inprocess.New(t), git)
	w.Repo.Script(".git/script", `cp -RP "$DOCKET_SHIMS" .git/shims; echo "mirror=$PWD/.git/shims/${GIT_EXEC_PATH##*/}"`)
	mirror := strings.TrimPrefix(strings.TrimSpace(asks(t, w, w.Start(), ".git/script")), "mirror=")
	if err := os.Remove(w.Repo.Path(".git/shims/docket-hook")); err != nil {
		t.Fatal(err)
	}
	push := w.Command(git, "push", "-q", serve(t, git, origin), "topic")
	push.Env = append(push.Env, "GIT_EXEC_PATH="+mirror)
	w.Run(push)
	wantBranches(t, origin, "main", "topic")
}
