package forgetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	api "code.gitea.io/sdk/gitea"
)

// owner owns every repository on Gitea, and is the admin.
const owner = "owner"

const giteaSettings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
PUBLIC_URL_DETECTION = auto
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[repository]
DEFAULT_REPO_UNITS = repo.code,repo.issues,repo.pulls
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
BATCH_LENGTH = 1
MAX_WORKERS = 8
; A unique queue of the type channel marks an item as queued after handing it on. If it
; is taken in between, the mark stays for ever, and that request is never tested again.
[queue.pr_patch_checker]
TYPE = level
[log]
LEVEL = Warn
[git.config]
core.hooksPath = %[2]s
`

// hook replaces Gitea's own hooks, which start Gitea three times for each push.
// That is most of a test's cost, and does nothing for Gitea's internal pushes.
const hook = `#!/bin/sh
[ "$GITEA_INTERNAL_PUSH" = true ] || exec gitea hook --config="%s" "${0##*/}"
`

// supervisor runs Gitea until its own standard input closes, which happens
// however the test binary ends.
const supervisor = `gitea web >"$GITEA_WORK_DIR/web.log" 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$GITEA_WORK_DIR"`

// giteaServer is the one Gitea of a test binary.
type giteaServer struct {
	url    *url.URL
	dir    string
	tokens map[Account]string
	// lifeline is never closed, only kept from the garbage collector.
	lifeline io.Closer
}

var sharedGitea = sync.OnceValues(func() (*giteaServer, error) {
	g := &giteaServer{tokens: map[Account]string{}}
	for _, step := range []func() error{g.configure, g.start, g.await, g.addAccounts} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("start Gitea: %w\n%s", err, g.log())
		}
	}
	return g, nil
})

func (g *giteaServer) log() []byte {
	log, _ := os.ReadFile(filepath.Join(g.dir, "web.log")) // It only adds to an error.
	return log
}

func (g *giteaServer) configure() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	g.url = &url.URL{Scheme: "http", Host: listener.Addr().String()}
	if g.dir, err = os.MkdirTemp("", "gitea"); err != nil {
		return err
	}
	conf, hooks := filepath.Join(g.dir, "custom", "conf", "app.ini"), filepath.Join(g.dir, "hooks")
	return errors.Join(os.MkdirAll(filepath.Dir(conf), 0o700), os.Mkdir(hooks, 0o700),
		os.WriteFile(conf, fmt.Appendf(nil, giteaSettings, g.url.Port(), hooks), 0o600),
		os.WriteFile(filepath.Join(hooks, "pre-receive"), fmt.Appendf(nil, hook, conf), 0o700),
		os.Symlink("pre-receive", filepath.Join(hooks, "post-receive")))
}

func (g *giteaServer) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = g.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.dir, "USER=gitea", "GOGC=400", "GITEA_WORK_DIR=" + g.dir, "GITEA_CUSTOM=" + filepath.Join(g.dir, "custom")}
	return cmd
}

func (g *giteaServer) start() (err error) {
	cmd := g.command("sh", "-c", supervisor)
	// In a group of its own, the supervisor outlives a Ctrl-C and cleans up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	return cmd.Start()
}

func (g *giteaServer) await() error {
	return eventually(func() error {
		resp, err := http.Get(g.url.String() + "/api/healthz")
		if err != nil {
			return err
		}
		return resp.Body.Close()
	})
}

// eventually repeats try until it succeeds. Gitea gives no signal for its background work.
func eventually(try func() error) error {
	deadline := time.Now().Add(2 * time.Minute)
	for {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (g *giteaServer) addAccounts() error {
	password := rand.Text()
	if out, err := g.command("gitea", "admin", "user", "create", "--admin", "--username", owner, "--password", password,
		"--email", owner+"@example.com", "--must-change-password=false").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	for _, who := range []Account{owner, Author, Reviewer, Outsider} {
		if who != owner {
			user := api.CreateUserOption{Username: who, Email: who + "@example.com", Password: password, MustChangePassword: new(false)}
			if _, _, err := g.as(owner).AdminCreateUser(user); err != nil {
				return err
			}
		}
		token, _, err := g.client(api.SetBasicAuth(who, password)).CreateAccessToken(api.CreateAccessTokenOption{Name: "tests", Scopes: []api.AccessTokenScope{api.AccessTokenScopeAll}})
		if err != nil {
			return err
		}
		g.tokens[who] = token.Token
	}
	return nil
}

func (g *giteaServer) as(who Account) *api.Client { return g.client(api.SetToken(g.tokens[who])) }

func (g *giteaServer) client(login api.ClientOption) *api.Client {
	client, _ := api.NewClient(g.url.String(), login, api.SetGiteaVersion("")) // With no version to check, it cannot fail.
	return client
}
