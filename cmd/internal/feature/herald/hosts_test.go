package herald_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func TestGitHubItselfNeedsOnlyItsTokenVariable(t *testing.T) {
	gittest.Long(t)
	if runtime.GOOS != "linux" {
		t.Skip("this test needs SSL_CERT_FILE, which only Linux honours")
	}
	s, forge := onGitHub(t)
	s.UseRealPi()
	proxy, certificate := poseAsGitHub(t, forge)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	s.WriteFile(authority, certificate)
	s.WriteFile(s.Paths.Config, "")
	s.Env = append(s.Env, "GITHUB_TOKEN="+forge.Token(), "HTTPS_PROXY="+proxy, "https_proxy="+proxy, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1", "SSL_CERT_FILE="+authority)
	overSSH(s, forge, "git@github.com:")
	s.wantText(s.proposeRequest().text, "Push  github.com:"+forge.Project, "Into  main of github.com/"+forge.Project)
	s.wantText(s.yes(), "✓ opened")
	s.wantRequests(forge, 1)
}

// poseAsGitHub returns a proxy at which every tunnel ends in the fake forge,
// and the certificate that it shows.
func poseAsGitHub(t *testing.T, forge *forgetest.Repo) (proxy, certificate string) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{DNSNames: []string{"api.github.com"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = "/api/v3" + r.URL.Path
		forge.ServeHTTP(w, r)
	}))
	api.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	api.StartTLS()
	t.Cleanup(api.Close)
	tunnel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		if far, err := net.Dial("tcp", api.Listener.Addr().String()); err == nil {
			defer far.Close()
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}
	}))
	t.Cleanup(tunnel.Close)
	return tunnel.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// overSSH gives origin an SSH address, behind which a local repository hands
// each push on to the forge. It returns that repository.
func overSSH(s *story, forge *forgetest.Repo, prefix string) *gittest.Repo {
	relay := gittest.At(s.t, forge.Clone())
	relay.Hook("post-receive", "git push --quiet origin topic")
	relay.Script("ssh", `for last; do :; done; exec ${last%% *} "$(dirname "$0")"`)
	s.Repo.Git("config", "core.sshCommand", relay.Path("ssh"))
	s.Repo.Git("config", "ssh.variant", "ssh")
	s.Repo.Git("config", "url."+prefix+".insteadOf", "short:")
	s.Repo.Git("remote", "set-url", "origin", "short:"+forge.Project+".git")
	return relay
}

func TestARemoteThatDeclinesThePushGivesItsReason(t *testing.T) {
	gittest.Long(t)
	s, forge := onGitHub(t)
	relay := overSSH(s, forge, "ssh://git@127.0.0.1:2222/")
	relay.Hook("pre-receive", "echo sign your commits; exit 1")
	s.proposeRequest()
	s.wantText(s.yes(), "✗ failed", "sign your commits")
	s.wantEnd(1, "failed")
	s.wantRequests(forge, 0)

	relay.Hook("pre-receive", "true")
	s.pi.Type("/herald resume")
	s.proposal()
	s.wantText(s.yes(), "✓ opened")
}

func TestAHostThatOnlyGlabKnows(t *testing.T) {
	t.Parallel()
	gittest.Need(t, "glab")
	forge := forgetest.New(t, change.GitLab)
	s := forgeStory(t, forge)
	s.WriteFile(s.Paths.Config, "")
	s.start()
	s.pi.Type("/herald")
	s.pi.AwaitNotify("glab auth login")
	s.pi.Quit()

	folder := t.TempDir()
	s.Env = append(s.Env, "GLAB_CONFIG_DIR="+folder)
	s.WriteFile(filepath.Join(folder, "config.yml"), "hosts:\n  "+forge.Host+":\n    token: "+forge.Token()+
		"\n    api_protocol: http\n    api_host: "+strings.TrimPrefix(forge.Root(), "http://")+"\n")
	s.start()
	s.proposeRequest()
	s.wantText(s.yes(), "✓ opened")
}
