package prflow_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// withGH logs the real gh in to the fake. It speaks plain HTTP only over a socket.
func withGH(t *testing.T) *story {
	gittest.Need(t, "gh")
	s := onGitHub(t)
	dir, err := os.MkdirTemp("", "gh") // A socket's path must be short.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "forge"))
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: s.forge}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	s.WriteFile(filepath.Join(dir, "config.yml"), "version: \"1\"\nhttp_unix_socket: "+listener.Addr().String()+"\n")
	s.Env = append(s.Env, "GH_CONFIG_DIR="+dir, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1",
		"GH_HOST=forge.localhost", "GH_REPO=forge.localhost/"+s.forge.Project, "GH_ENTERPRISE_TOKEN="+s.forge.Token())
	return s
}

// withGLab logs the real glab in to the fake.
func withGLab(t *testing.T) *story {
	gittest.Need(t, "glab")
	t.Parallel()
	s, dir := on(t, forgetest.New(t, change.GitLab)), t.TempDir()
	s.WriteFile(filepath.Join(dir, "config.yml"), fmt.Sprintf(
		"check_update: false\ntelemetry: false\nhost: %q\nhosts:\n  %[1]q:\n    token: %s\n    api_protocol: http\n    git_protocol: http\n    api_host: %s\n",
		s.forge.Host, s.forge.Token(), strings.TrimPrefix(s.forge.Root(), "http://")))
	s.Env = append(s.Env, "GLAB_CONFIG_DIR="+dir, "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false",
		"GITLAB_REPO="+s.forge.Project, "GITLAB_HEAD_REPO="+s.forge.Project) // glab takes the relative root for a group.
	return s
}

func TestOpeningAndReadyingWithTheForgesOwnTools(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for name, tool := range map[string]struct {
		login         func(*testing.T) *story
		create, ready string
	}{
		"gh":   {withGH, "gh pr create --head topic --base main --title Greet --body Greets.", "gh pr ready 1"},
		"glab": {withGLab, "glab mr create --source-branch topic --target-branch main --title Greet --description Greets. --yes", "glab mr update 1 --ready"},
	} {
		t.Run(name+" readies the draft", func(t *testing.T) {
			s := tool.login(t)
			s.draft()
			s.say(testkit.Bash(tool.ready))
			s.succeeded("bash")
			s.AwaitEvent("prflow.window_started", 1)
			s.equal("dialogs", s.count("dialog", ""), 1)
		})
		t.Run(name+" opens it as ready", func(t *testing.T) {
			s := tool.login(t)
			s.Repo.Git("switch", "--create", "topic")
			remove := s.forge.Inject(forgetest.Fault{On: forgetest.Creating, Status: 422})
			s.draft("--review-minutes", "0", "--wait-for-checks", "off")
			remove()
			s.say(testkit.Bash(tool.create))
			s.succeeded("bash")
			s.awaitMerge()
			s.equal("dialogs", s.count("dialog", ""), 1)
		})
	}
}

func TestAFirstChangeThatCommitsPushesAndOpensByItself(t *testing.T) {
	s := withGH(t)
	s.Repo.Git("switch", "--create", "topic")
	s.pi = s.Start("--pr-flow")
	s.Model.Script(testkit.Bash("echo a > a.txt && git add a.txt && git commit -qm A && git push -q origin topic && gh pr create --head topic --title A --body A"))
	s.pi.Type("go on")
	guards := s.pi.AwaitDialog()
	s.pi.Answer(guards, guards.Options[slices.IndexFunc(guards.Options, func(option string) bool { return strings.Contains(option, "once") })])
	s.pi.Answer(s.pi.AwaitDialog(), "Allow")
	s.contains(s.succeeded("bash"), "took up", "ready for review")
}
