package prflow

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"docket/cmd/internal/agent"
)

func bashCall(command string) agent.ToolCall {
	input, _ := json.Marshal(map[string]string{"command": command})
	return agent.ToolCall{Name: "bash", Input: input}
}

func TestACommandIsReadAsTheShellReadsIt(t *testing.T) {
	s := agent.Session{Dir: t.TempDir()}
	t.Setenv("GH_CONFIG_DIR", s.Dir)
	if err := os.WriteFile(filepath.Join(s.Dir, "config.yml"), []byte("aliases:\n  propose: pr create\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]struct{ opens, publishes bool }{
		"gh  pr   create --fill":          {true, true},
		"gh -R team/project pr create":    {true, true},
		"gh propose --fill":               {true, true},
		`bash -c 'glab mr new --yes'`:     {true, true},
		"git -C . push":                   {false, true},
		"env A=b tea pulls create":        {false, true},
		`echo "gh pr create"`:             {},
		"gh pr create --help":             {},
		"cat <<EOF\ngh pr create\nEOF":    {},
		"grep push notes # gh pr create ": {},
	} {
		if opens, publishes := opensRequest(s, bashCall(command)), mayPublish(s, bashCall(command)); opens != want.opens || publishes != want.publishes {
			t.Errorf("%q: opens a request: %v, may publish: %v", command, opens, publishes)
		}
	}
}

func TestTheFlowLooksWhereACommandGoes(t *testing.T) {
	s := agent.Session{Dir: t.TempDir()}
	other := filepath.Join(s.Dir, "other clone")
	if err := os.Mkdir(other, 0o700); err != nil {
		t.Fatal(err)
	}
	for command, goes := range map[string]bool{
		`cd "other clone" && echo x > f`:           true,
		`D='other clone'; (cd -- "$D"; touch f)`:   true,
		`cd /; cd "$OLDPWD/other clone/new"; make`: true,
		`env -C 'other clone' touch f`:             true,
		`echo cd 'other clone'`:                    false,
	} {
		if folders := foldersOf(s, bashCall(command)); slices.Contains(folders, other) != goes {
			t.Errorf("%q goes to %q", command, folders)
		}
	}
}
