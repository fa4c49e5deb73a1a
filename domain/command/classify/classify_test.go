package classify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"docket/domain/command/classify"
)

func kinds(acts []classify.Act) string {
	var names []string
	for _, act := range acts {
		names = append(names, string(act.Kind))
	}
	return strings.Join(names, " ")
}

func TestKinds(t *testing.T) {
	for command, want := range map[string]string{
		"git commit -m x && git push":             "commit push",
		"git push --force-with-lease":             "force-push",
		"git push origin +main":                   "force-push",
		"git push origin :old":                    "force-push",
		"gh pr create --fill; glab mr new":        "request-create request-create",
		"gh api repos/a/b/pulls -f head=x":        "request-create",
		"gh pr ready; glab mr update --ready":     "request-update request-update",
		"gh api -X PUT repos/a/b/pulls/1/merge":   "request-merge",
		"git restore .; git branch -D x":          "discard ref-rewrite",
		"git rebase -x 'git commit --amend' main": "commit ref-rewrite",
		"gh gist create -d '- the notes' a.txt":   "forge-write",
		"echo x | docket erase --yes":             "docket-control",
		"docket prune --before 52w":               "docket-control",
		"docket team retire":                      "docket-control",
		"docket undo":                             "docket-control",
		"git $verb; gh dash":                      "unknown unknown",
		"rm -rf .git":                             "discard",
		`"$SHELL" -c 'git push'`:                  "push",
		"echo '$(git push)' | xargs echo":         "",
	} {
		if got := kinds(bash(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAnActSaysWhereAndWhat(t *testing.T) {
	got := bash(`(cd /tmp); cd web && git -C app push fork HEAD:topic; cd "$x"; git commit -m "at $(date)"`)
	want := []classify.Act{
		{
			Kind: classify.Push, Args: []string{"git", "push", "fork", "HEAD:topic"}, Dir: "/repo/web/app",
			Effect: "pushes HEAD:topic to fork", Remote: "fork", Refspecs: []string{"HEAD:topic"}, Plain: true,
		},
		{Kind: classify.Commit, Args: []string{"git", "commit", "-m", "at …"}, Effect: "makes a commit", Operands: classify.Operands{Vague: true, Branches: []string{"HEAD"}}},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestTheUsersAliasesAndFilesCount(t *testing.T) {
	m := &machine{
		config: map[string]string{
			"alias.st": "status -sb", "alias.ci": "commit", "alias.loop": "loop", "alias.again": "!git again",
			"alias.do": `!f() { git "$1"; }; f`, "clean.requireforce": "false",
		},
		aliases:   map[string]string{"gh land": "pr merge $1", "gh mine": "pr list", "gh pr ship": "!git push", "glab co": "mr close"},
		files:     []string{"/repo/src", "/repo/docs"},
		revisions: []string{"docs", "topic/next.js"},
	}
	for command, want := range map[string]string{
		"git st": "", "git ci -m x": "commit", "git ci --dry-run": "", "git loop": "unknown", "git again": "unknown",
		"git do push": "push", "git do log": "", "git clean -d": "discard",
		"gh land 7": "request-merge", "gh mine": "", "gh pr ship": "push", "glab co 1": "forge-write",
		"git checkout src": "discard", "git checkout docs": "", "git checkout topic/next.js": "",
		"git reset src": "", "git reset docs": "ref-rewrite",
	} {
		if got := kinds(classify.Classifier{Dir: "/repo", Lookup: m}.Bash(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestHarmlessCommandsCostNoProcess(t *testing.T) {
	m := &machine{}
	for _, c := range corpus(t, "sample") {
		if c.Want == "allow" {
			classify.Classifier{Dir: "/repo", Lookup: m}.Bash(c.Command)
		}
	}
	if m.processes > 0 {
		t.Errorf("they cost %d", m.processes)
	}
}

func TestPowerShell(t *testing.T) {
	for command, want := range map[string]string{
		`git status; Write-Output "git push" # git push`:        "",
		`Get-Content a.txt | Select-String git commit`:          "",
		`$text = @'` + "\ngit push\n'@":                         "",
		`if ($ok) { & 'C:\Program Files\Git\git.exe' push }`:    "push",
		`$out = git commit -m "it's done"`:                      "commit",
		`$verb = 'push'; git $verb`:                             "push",
		`$words = 'reset', '--hard'; git @words`:                "discard",
		`'git push' | iex`:                                      "push",
		`Write-Host "result: $(git stash drop)"`:                "discard",
		`Start-Process git -ArgumentList 'push','origin' -Wait`: "push",
		"git `\r\n  push":                                       "push",
	} {
		if got := kinds(classify.Classifier{Dir: "/repo", Lookup: &machine{}}.PowerShell(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func nest(open, inner, closing string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}

func TestLimits(t *testing.T) {
	const mib = 1 << 20
	fill := func(unit string) string { return strings.Repeat(unit, mib/len(unit)) }
	doubling := "f0() { ls; };"
	for i := range 25 {
		doubling += fmt.Sprintf("f%d() { f%d; f%[2]d; };", i+1, i)
	}
	for name, c := range map[string]struct{ command, want string }{
		"many commands":  {fill("ls;"), ""},
		"a long list":    {fill("ls && ")[6:] + "ls", ""},
		"a long pipe":    {fill("cat | ")[6:] + "ls", ""},
		"many reads":     {fill("git status\n"), ""},
		"a late write":   {fill("ls -l\n")[12:] + "git push", "pushes"},
		"a large file":   {"cat > a <<'E'\n" + fill("git push\n")[27:] + "E", ""},
		"nested loops":   {nest("for i in {1..99999}; do ", "echo $i", "; done", 12), ""},
		"small loops":    {nest("for i in 1 2 3 4 5 6; do ", "echo $i", "; done", 12), ""},
		"64 deep":        {nest("echo $(", "ls", ")", 64), ""},
		"65 deep":        {nest("echo $(", "ls", ")", 65), "64 deep"},
		"endlessly deep": {fill("$("), "64 deep"},
		"deep sums":      {"((" + fill("(")[2:], "64 deep"},
		"wrappers":       {fill("env "), "cannot be checked"},
		"too long":       {fill("l") + "s", "1 MiB"},
		"doubling calls": {doubling + "f25", "too many"},
		"doubling text":  {"a=xx;" + strings.Repeat("a=$a$a;", 60), "too many"},
	} {
		t.Run(name, func(t *testing.T) {
			acts := bash(c.command)
			if got := classify.Summary(acts); (len(acts) == 0) != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
