package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
)

func expect(t *testing.T, result testkit.Result, status int, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "") {
		if result.Status != status || !strings.Contains(result.Stdout+result.Stderr, part) {
			t.Fatalf("want status %d and %q, got %d:\n%s%s", status, part, result.Status, result.Stdout, result.Stderr)
		}
	}
}

func TestTheDemoCommitsOnlyAfterYes(t *testing.T) {
	t.Parallel()
	for reply, commits := range map[string]bool{"yes\n": true, "Yes\r\n": true, "no\n": false, "": false} {
		w := testkit.NewWithoutPi(t)
		command := w.Command("docket", "demo")
		command.Stdin = strings.NewReader(reply)
		result := w.Run(command)
		expect(t, result, 0, "Proposal: 2 commits", "Restored")
		if strings.Contains(result.Stdout, "(yours)") || strings.Contains(result.Stdout, "approved") != commits {
			t.Errorf("after %q it printed:\n%s", reply, result.Stdout)
		}
		_, history, _ := strings.Cut(result.Stdout, "$ git log")
		history, _, _ = strings.Cut(history, "$ docket")
		if strings.Contains(history, "Greet by name") != commits {
			t.Errorf("after %q the history is %s", reply, history)
		}
		if _, err := os.Stat(w.Paths.Data); err == nil {
			t.Error("the demo used the reader's own log")
		}
	}
}

func TestFromInstallToAuditInACloneOfDocket(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.NewUninstalled(t)
	if _, err := os.Stat(filepath.Join(testkit.Root(), ".git")); err == nil {
		w.Repo = gittest.At(t, testkit.Root()).Clone()
		w.Repo.Git("switch", "-C", "try-docket")
	}
	expect(t, w.Docket("doctor"), 1, "FAIL  extension", "docket install")
	expect(t, w.Docket("install"), 0, "Installed")
	expect(t, w.Docket("install"), 0, "already installed")
	expect(t, w.Docket("doctor", "--json"), 0, `{"check":"pi","ok":true`)

	w.Repo.Write("README.md", "# Shorter\n")
	w.Model.Script(testkit.Call("herald_propose_commits", testkit.Args{"commits": []testkit.Args{{"message": "Shorten the README", "files": []string{"README.md"}}}}))
	pi := w.Start()
	pi.Prompt("/herald commit")

	// An upgrade replaces the files under the running sidecar.
	w.WriteFile(filepath.Join(w.Paths.Extension(), "host.ts"), "// older")
	expect(t, w.Docket("doctor"), 1, "not this Docket's")
	expect(t, w.Docket("install"), 0, "Installed")

	pi.Type("yes")
	pi.AwaitMessage("✓")
	if subject := w.Repo.Git("log", "-1", "--format=%s"); subject != "Shorten the README" {
		t.Errorf("HEAD is %q", subject)
	}
	expect(t, w.Docket("log"), 0, "Shorten the README", `approved with "yes", judged by the rule`, w.Repo.Head()[:10])
	expect(t, w.Docket("verify"), 0)
	pi.Quit()

	expect(t, w.Docket("uninstall"), 0)
	expect(t, w.Docket("uninstall"), 0)
	expect(t, w.Docket("log"), 0, "Shorten the README")
	if settings, _ := os.ReadFile(w.Paths.UserSettings()); strings.Contains(string(settings), "pi-docket") {
		t.Errorf("Pi still lists the extension: %s", settings)
	}
	if _, err := os.Stat(w.Paths.Binary()); err == nil {
		t.Error("the binary is still installed")
	}
}

func TestInstallStopsAtAReplacedExtension(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.Configure(testkit.Args{"packages": []any{
		"npm:@manuelstolze/pi-git-integration@1.2.2", testkit.Args{"source": "git:example.com/x/pi-merge-watcher.git"}, "./my copy", "npm:unrelated",
	}})
	w.WriteFile(filepath.Join(w.Paths.Agent, "my copy", "package.json"), `{"name": "@pikibun/pi-pr-flow"}`)
	w.WriteFile(filepath.Join(w.Paths.Agent, "extensions", "git-safeguard.ts"), "")
	w.Repo.Write(".pi/settings.json", `{"packages": ["npm:pi-git-delegate"]}`)
	result := w.Docket("install")
	expect(t, result, 1, "pi remove npm:@manuelstolze/pi-git-integration@1.2.2", "pi remove git:example.com/x/pi-merge-watcher.git",
		"/my copy'", "git-safeguard.ts out of", "pi remove -l npm:pi-git-delegate")
	if _, err := os.Stat(w.Paths.Extension()); err == nil || strings.Contains(result.Stderr, "unrelated") {
		t.Errorf("it went on, or named too much: %s", result.Stderr)
	}
}

func TestDoctorSaysHowToFix(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	w.Env = append(w.Env, "PATH="+t.TempDir())
	w.WriteFile(w.Paths.Database(), strings.Repeat("rubbish ", 1000))
	w.WriteFile(w.Paths.Config, "\ufeffpoll_interval = \"30s\"\r\npol = 1\r\n")
	expect(t, w.Docket("doctor"), 1, "install git", "npm install -g", "restore a backup", `line 2: unknown setting "pol"`)
	w.WriteFile(w.Paths.Config, "poll_interval = “30s”\n")
	expect(t, w.Docket("doctor"), 1, "line 1", "straight quotes")
}

func TestDoctorNamesALoginButNotItsToken(t *testing.T) {
	t.Parallel()
	w := testkit.NewUninstalled(t)
	w.Env = append(w.Env, "EXAMPLE_TOKEN=never-shown-123")
	w.WriteFile(w.Paths.Config, "[hosts.\"127.0.0.1:1\"]\nkind = \"gitea\"\ntoken_env = \"EXAMPLE_TOKEN\"\n")
	result := w.Docket("doctor")
	expect(t, result, 1, "127.0.0.1:1 (gitea)", "EXAMPLE_TOKEN")
	if strings.Contains(result.Stdout, "never-shown") {
		t.Error(result.Stdout)
	}
}

func TestMistakesInUsageExitWithTwo(t *testing.T) {
	t.Parallel()
	w := testkit.NewWithoutPi(t)
	for _, args := range [][]string{{"instal"}, {"doctor", "--nope"}, {"demo", "extra"}} {
		expect(t, w.Docket(args...), 2, "--help")
	}
	expect(t, w.Docket("--version"), 0, "docket version")
	expect(t, w.Docket("completion", "bash"), 0, "complete")
}

func TestInstallIntoFoldersAsPeopleNameThem(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w := testkit.NewUninstalled(t)
	if err := os.MkdirAll(w.Repo.Path("real home"), 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.Symlink("real home", w.Repo.Path("my home")); err != nil {
		t.Fatal(err)
	}
	w.Env = append(w.Env, "HOME="+w.Repo.Path("my home"), "DOCKET_HOME=~/it's #1", "PI_CODING_AGENT_DIR=my home/agent")
	expect(t, w.Docket("install"), 0, "Installed")
	expect(t, w.Docket("install"), 0, "already installed")
	expect(t, w.Docket("doctor"), 0)
	expect(t, w.Docket("uninstall"), 0)
	if settings := w.Repo.Read("real home/agent/settings.json"); strings.Contains(settings, "pi-docket") {
		t.Errorf("Pi still lists the extension: %s", settings)
	}
}
