package prflow

import (
	"encoding/json"
	"os"
	"path/filepath"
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
		"env A=b tea pulls create":        {true, true},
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
