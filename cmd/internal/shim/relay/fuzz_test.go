package relay

import "testing"

func FuzzPlain(f *testing.F) {
	for _, command := range []string{"git status && git diff --stat | tail -n 5", `grep -n "a|b" 'c d' 2>&1`, "cd a; rg --pre=sh x || ls\n", "git log -3 2>/dev/null | sort -r | uniq -c"} {
		f.Add(command)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, command string) {
		plainCall([]byte(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"` + command))
		checkPlain(t, command, dir)
	})
}
