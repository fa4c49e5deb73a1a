package classify_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain/command/shell"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000") // The command line can still override them.
	os.Exit(m.Run())
}

// In a construct, RAW is the inner text, QUOTED that text as one word, and N a
// number that no other level has.
var (
	running = []string{
		"(\nRAW\n)", "{\nRAW\n} 2>&1", "true && {\nRAW\n}", "false || {\nRAW\n}", "ls | {\nRAW\n} | cat", "{\nRAW\n} &",
		"if test -f a; then\nRAW\nfi", "if ls; then :; else\nRAW\nfi", "while ls; do\nRAW\ndone", "for iN in a b; do\nRAW\ndone",
		"case $x in a) ;; *)\nRAW\n;; esac", "fN() {\nRAW\n}; fN", "xN=$(\nRAW\n)", "echo \"$(\nRAW\n)\"", "cat <(\nRAW\n)",
		"bash -c QUOTED", "sudo -u deploy env A=1 timeout 5 sh -ec QUOTED", "eval QUOTED", "vN=QUOTED; eval \"$vN\"",
		"trap QUOTED EXIT", "ssh build QUOTED", "su -c QUOTED", "flock lock -c QUOTED", "bash <<< QUOTED",
		"printf %s QUOTED | sh", "bash <<'EN'\nRAW\nEN", "cat > sN.sh <<'EN'\nRAW\nEN\n. ./sN.sh", "source <(printf %s QUOTED)",
		"find . -exec sh -c QUOTED ';'", "ls | xargs -n1 sh -c QUOTED", "git submodule foreach QUOTED",
	}
	mentioning = []string{
		"echo QUOTED", "grep -r QUOTED .", "vN=QUOTED", "cat > notes <<'EN'\nRAW\nEN", "git log --grep QUOTED",
		"unusedN() {\nRAW\n}", "sh -c 'echo \"$1\"' _ QUOTED", "bash -n -c QUOTED",
	}
	prefixes = []string{"", "command ", "A=1 ", "nice -n 5 ", "env -i ", "time ", "! ", "nohup stdbuf -oL ", "\\", "/usr/bin/"}
	writes   = []string{"git push", "git commit -m 'a b'", "git reset --hard", "git -C a clean -fd", "gh pr merge 1", "glab mr create", "gh api -X DELETE a"}
	reads    = []string{"git status", "git push -n", "git log --grep 'git push'", "git add .", "gh pr view 1", "glab mr list", "gh api a"}
)

func wrap(construct, text string, level int) string {
	return strings.NewReplacer("RAW", text, "QUOTED", shell.Quote([]string{text}), "N", fmt.Sprint(level)).Replace(construct)
}

func TestTheVerdictSurvivesShellConstructs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		asks, commands := rapid.Bool().Draw(t, "write"), reads
		if asks {
			commands = writes
		}
		text := rapid.SampledFrom(prefixes).Draw(t, "prefix") + rapid.SampledFrom(commands).Draw(t, "command")
		want := kinds(bash(text))
		if asks == (want == "") {
			t.Fatalf("%s gives %q", text, want)
		}
		for level := range rapid.IntRange(1, 6).Draw(t, "depth") {
			constructs := running
			if rapid.IntRange(0, 9).Draw(t, "mention") == 9 {
				constructs, want = mentioning, ""
			}
			text = wrap(rapid.SampledFrom(constructs).Draw(t, "construct"), text, level)
		}
		if got := kinds(bash(text)); got != want {
			t.Fatalf("got %q, want %q for:\n%s", got, want, text)
		}
	})
}
