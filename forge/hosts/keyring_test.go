package hosts_test

import (
	"fmt"
	"os"
	"testing"

	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// No keyring runs in tests, so a script answers as a glab that has one would.
func TestLoginOfGlabThatIsOnlyInTheKeyring(t *testing.T) {
	f, home := forgetest.New(t, change.GitLab), t.TempDir()
	write(t, home, ".config/glab-cli/config.yml", "hosts:\n  gitlab.com:\n    api_protocol: https\n", 0o600)
	write(t, home, "bin/glab", fmt.Sprintf("#!/bin/sh\n[ \"$*\" != 'config get token --host %s' ] || echo %s\n", f.Host, f.Token()), 0o700)
	t.Setenv("PATH", home+"/bin:"+os.Getenv("PATH"))
	if !sees(t, registry(t, config{f.Host: {Kind: change.GitLab, URL: f.Root()}}, "HOME="+home), f) {
		t.Error("the login was not used")
	}
	if sees(t, registry(t, nil, "HOME="+home), f) {
		t.Error("the token went over plain HTTP to a host that a link named")
	}
}

func TestTokenThatGlabGivesForAnyHostIsNotSent(t *testing.T) {
	gittest.Need(t, "glab")
	f, home := forgetest.New(t, change.GitLab), t.TempDir()
	write(t, home, ".config/glab-cli/config.yml", "check_update: false\ntelemetry: false\ntoken: "+f.Token()+"\nhosts:\n  other.invalid:\n    user: author\n", 0o600)
	if sees(t, registry(t, config{f.Host: {Kind: change.GitLab, URL: f.Root()}}, "HOME="+home), f) {
		t.Error("a token that is bound to no host was sent")
	}
}
