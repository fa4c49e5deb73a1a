package secret_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/command/shell"
	"docket/domain/secret"
)

var madeUpToken = "ghp_" + strings.Repeat("MadeUp123", 4)

func TestWhichVariablesHoldSecrets(t *testing.T) {
	for pair, want := range map[string]bool{
		"JIRA_ISSUE_KEY=PROJ-1234": false, "STORY_KEY=PROJ-1234": false, "CACHE_KEY=deps-2027-01": false, "SONAR_PROJECT_KEY=acme_web-2024": false,
		"SECRET_NAME=prod-database-login": false, "SSH_KEY_PATH=/home/me/.ssh/id_ed25519": false, "PWD=/home/me/project2": false,
		"SSH_AUTH_SOCK=/tmp/agent.4021": false, "GIT_CONFIG_KEY_0=url.file:///tmp/a.insteadOf": false,
		"MAILGUN_KEY=made-up-123": true, "DB_PASSWORD=PROJ-1234": true, "MYSQL_PWD=made-up-123": true, "AWS_ACCESS_KEY_ID=madeup123": true,
	} {
		_, value, _ := strings.Cut(pair, "=")
		if got := secret.New([]string{pair}).Redact(value) != value; got != want {
			t.Errorf("%s counts as a secret: %t", pair, got)
		}
	}
}

func TestSparedNamesStayWholeForTheAgentAlone(t *testing.T) {
	d := secret.New([]string{"DB_PASSWORD=orchid42"})
	d.Spare("main", "orchid42-fix")
	const text = "on orchid42-fix, log in with orchid42"
	got := []string{d.ForAgent(text), d.Redact(text)}
	if diff := cmp.Diff([]string{"on orchid42-fix, log in with [redacted]", "on [redacted]-fix, log in with [redacted]"}, got); diff != "" {
		t.Error(diff)
	}
}

type ran struct {
	Question string   `log:"text"`
	Command  string   `log:"command"`
	Args     []string `log:"text"`
	Dir      string   `log:"name"`
}

func (ran) Type() string { return "ran" }

func TestACommandsCredentialGoesFromAllOfItsEvent(t *testing.T) {
	event := func(password string) domain.Event {
		return ran{"It logs in with " + password, "deploy --password " + password, []string{"deploy", "--password", password}, "/srv/tiger"}
	}
	if diff := cmp.Diff(event(secret.Redacted), secret.New(nil).RedactEvent(event("tiger"))); diff != "" {
		t.Error(diff)
	}
}

func TestNoPasswordSurvivesHoweverItIsQuoted(t *testing.T) {
	forms := []string{"deploy --password %s now", "deploy --password=%s", "mysql -p%s app", "gh secret set A --body %s", "curl -u me:%s x", "sudo env DB_PASSWORD=%s run", "DB_PASSWORD=%s run"}
	rapid.Check(t, func(t *rapid.T) {
		password := "Qq" + rapid.StringOfN(rapid.RuneFrom([]rune(`a1 '"\$;&!#(),=é`)), 0, 8, -1).Draw(t, "middle") + "Zz"
		escaped := `\` + strings.Join(strings.Split(password, ""), `\`)
		word := rapid.SampledFrom([]string{shell.Quote([]string{password}), escaped}).Draw(t, "word")
		got := secret.New(nil).RedactCommand(fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), word))
		if strings.ContainsAny(got, "QZ") {
			t.Fatalf("got %s", got)
		}
	})
}

func TestAKnownSecretSurvivesInNoText(t *testing.T) {
	const known = `n"quo\ted-123`
	d := secret.New([]string{"A_SECRET=" + known})
	pieces := []string{"a", " ", "\n", `\`, `"`, "'", "é", "\xff", ":", "=", "@", "password", "--token", "mysql -p", "curl -u ", "https://", "key", "PRIVATE KEY-----", "-----BEGIN "}
	filler := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom([]string{known, madeUpToken}).Draw(t, "secret")
		text := filler.Draw(t, "before") + value + filler.Draw(t, "after")
		if got := d.RedactCommand(text); strings.Contains(got, value) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestASecretIsFoundOnItsLineWhereverAPieceEnds(t *testing.T) {
	for _, lines := range []int{0, 6551, 6552, 6553, 6554, 20000} {
		diff := "@@ -1,0 +5,1 @@\n" + strings.Repeat("+some text\n", lines) + "-" + madeUpToken + "\n context\n+" + madeUpToken + "\n"
		if got, err := secret.New(nil).FirstAdded(t.Context(), "a.js", diff, secret.AllowList{}); got != 6+lines || err != nil {
			t.Errorf("after %d lines: line %d, %v", lines, got, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := secret.New(nil).FirstAdded(ended, "a.js", added("some text"), secret.AllowList{}); err == nil {
		t.Error("a search that was stopped passed for a clean one")
	}
}

func TestAllowLists(t *testing.T) {
	for config, allowed := range map[string]bool{
		"\ufeff[allowlist]\r\npaths = ['^src/']\r\n":                                  true,
		"[[allowlists]]\nregexes = ['MadeUp123$']":                                    true,
		"[[allowlists]]\nregexTarget = 'line'\nregexes = ['^const token']":            true,
		"[[allowlists]]\nstopwords = ['MADEUP']":                                      true,
		"[extend]\nuseDefault = true\ndisabledRules = ['github-pat']":                 true,
		"[[rules]]\nid = 'github-pat'\n[[rules.allowlists]]\npaths = ['a.js']":        true,
		"[[allowlists]]\ncondition = 'AND'\npaths = ['^src/']\nregexes = ['Made']":    true,
		"[[allowlists]]\ncondition = 'AND'\npaths = ['^src/']\nregexes = ['another']": false,
		"[[allowlists]]\ntargetRules = ['jwt']\npaths = ['^src/']":                    false,
		"[[allowlists]]\ncommits = ['abc']":                                           false,
		"[allowlist]\npaths = ['^test/']":                                             false,
	} {
		list, err := secret.ParseAllowList(config, "")
		line, _ := secret.New(nil).FirstAdded(t.Context(), "src/a.js", added("const token = '"+madeUpToken+"'"), list)
		if err != nil || (line == 0) != allowed {
			t.Errorf("%q: line %d, %v", config, line, err)
		}
	}
	for _, broken := range []string{"[allowlist", "[allowlist]\npaths = ['.*', '(']"} {
		list, err := secret.ParseAllowList(broken, "")
		if line, _ := secret.New(nil).FirstAdded(t.Context(), "a.js", added(madeUpToken), list); err == nil || line == 0 {
			t.Errorf("%q: line %d, %v", broken, line, err)
		}
	}
}
