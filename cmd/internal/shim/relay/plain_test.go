package relay

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"docket/cmd/internal/inspect"
	"docket/domain/command/footprint"
)

// plainAndValid returns whether the hook lets a command through unread, and whether a shell could run it.
func plainAndValid(command string) (plain, valid bool) {
	event, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": command}})
	_, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	return plainCall(event), err == nil
}

// commands returns those of the guard's corpus, and random ones near what is plain.
func commands(t *testing.T) (commands []string) {
	files, _ := filepath.Glob("../../../../testdata/guard/*.jsonl")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			var entry struct{ Command string }
			_ = json.Unmarshal([]byte(line), &entry) // The corpus has a test of its own.
			commands = append(commands, entry.Command)
		}
	}
	parts := append(strings.Split(`git ,git ,git diff ,git log , , , ,push,commit,-p,-o,-O,-z,--output=x,--out,put,--pre=sh,--pre ,--ext-diff,rm ,sh,x,=,',",'',&&,&,|,||,;,~,^, 2>&1, 2>/dev/null,#,$,(,),>,<,\,`+"`,\n", ","), gitReaders...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		command := append(readers, "git diff", "git show")[random.IntN(len(readers)+2)] + " "
		for range random.IntN(7) {
			command += parts[random.IntN(len(parts))]
		}
		commands = append(commands, command)
	}
	return commands
}

func TestOnlyTheCallItselfCanBePlain(t *testing.T) {
	for event, want := range map[string]bool{
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git status && grep -n \"a|b\" 'c d'\n"}}`:        true,
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`:                                          false,
		`{"hook_event_name":"PreToolUse","tool_name":"other","tool_input":{"command":"ls","tool_name":"Bash"}}`:                       false,
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"x":{"tool_input":{"command":"ls"}},"command":"git push"}}`: false,
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls \u003b git push"}}`:                           false,
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls`:                                              false,
	} {
		if plainCall([]byte(event)) != want {
			t.Errorf("plain is %t for %s", !want, event)
		}
	}
}

// checkPlain reports whether a command is plain, and holds it to what the real reader says.
func checkPlain(t *testing.T, command, dir string) bool {
	if plain, valid := plainAndValid(command); !plain || !valid {
		return false
	}
	input, _ := json.Marshal(map[string]string{"command": command})
	call, _ := inspect.Tool("bash", input, dir)
	if reach := inspect.Use("bash", input, dir, dir).Reach; len(call.Acts) > 0 || reach != footprint.Nothing {
		t.Errorf("%q passes as plain, but has the acts %v and the reach %d", command, call.Acts, reach)
	}
	return true
}

func TestTheRealReaderAgreesWithAllThatIsPlain(t *testing.T) {
	dir, count := t.TempDir(), 0
	for _, command := range commands(t) {
		if checkPlain(t, command, dir) {
			count++
		}
	}
	if count < 500 {
		t.Errorf("only %d commands were plain", count)
	}
}
