package footprint_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain/command/footprint"
	"docket/domain/command/shell"
)

// disk has the repository /r, with the folder src and a link to it.
type disk struct{}

func (disk) Real(name string) string {
	return path.Clean(strings.Replace(name, "/r/link", "/r/src", 1))
}
func (disk) Exists(name string) bool { return slices.Contains([]string{"/r", "/r/src", "/r/a"}, name) }
func (disk) IsDir(name string) bool  { return name == "/r" || name == "/r/src" }

func (disk) Repository(string) (top, gitDir string) { return "/r", "/r/.git" }

func bash(text string) footprint.Footprint {
	return footprint.Bash(shell.Start{Dir: "/r", Env: []string{"HOME=/home"}}, disk{}, text)
}

var reading = []string{
	"git clean -fdn", "git apply --check p", "git commit --help", "git reflog -n 5", "git -c color.ui=never --git-dir=.git diff", "man git commit",
	"bash -euo pipefail -c 'git log | cat'", "gh pr merge --help", "gh api -X GET a -f b=c", "gh api graphql -f query='{viewer}'",
	"ls -la", "cat a b | head -5", "grep -rn 'x > y' src 2>/dev/null", "cd src && wc -l *.go", "git status --short", "git -C src log --oneline -5 2>&1",
	"git diff HEAD~ -- a", "sed -n '1,20p' a", "sed -n '/^func/,/^}/p' src/*.go", "find . -name '*.go' -type f", "rg -n foo", "sort -u a | uniq -c",
	"git branch -a", "git branch --list 'f*'", "git stash list", "git config user.name", "echo $HOME", "cat <<EOF\nhi\nEOF", "(pwd; ls) || true", "git tag",
	`cd "$(git rev-parse --show-toplevel)" && ls`, `for f in src/*.go; do wc -l "$f"; echo "${f##*/}"; done`, "if git diff --quiet; then echo clean; fi",
	`git ls-files | while IFS= read -r f; do git log -1 -- "$f"; done`, "GIT_PAGER=cat git log", "env LC_ALL=C sort a", "timeout 10 gh pr checks 4",
	`[ -f "$f" ] && cat "$f"`, "time git diff", "git ls-files | xargs -r wc -l", `gh -R a/b pr view "$n"`, "glab mr diff 7", "gh api repos/a/b", "git symbolic-ref --short HEAD", "n=$(ls | wc -l)",
}

var writing = []string{
	"echo x > f", "cat a >> b", "ls &> out", "ls >&out", "cat <> f", "echo $(rm a)", "echo `rm a`", "cat <(rm a)", "cat <<EOF\n$(rm a)\nEOF", "ls &",
	"sed -i s/a/b/ f", "sed -n 'w out' a", "sed -n '1p;w out' a", "sed 's/a/b/w out' a", "sed -n 1p -i a", "sed -n 1p *", "sed -f script a", "sed --in-pl 1d a",
	"find . -delete", "find . -exec rm {} +", "find . -fprint out", "find $args", "find . {-delete,-true}", "sort -o a a", "sort --output=a a", "uniq a b",
	"tree -o out", "rg --pre ./x y", "awk '{print > \"f\"}' a", "tee f", "xargs rm", "./ls", "/tmp/cat a", "$cmd", "PATH=. ls", "ls() { rm a; }; ls", "env rm a",
	"echo ${x:=$(rm a)}", "echo $((x++))", "git diff --output=f", "git log --outp=f", "git -c core.pager=./x log", "git grep -O./x y", "git stash", "git checkout a",
	"git config user.name x", "git st", "git diff $opts", "git reflog expire", "git remote remove x", "source x", "ls; rm a", "ls\nrm a", "ls 'open", "file -C -m x",
	"for f in a; do rm $f; done", "for PATH in .; do ls; done", "for ((i=x;;)); do ls; done", "if true; then rm a; fi", "while read PATH; do ls; done", "read 'a[$(rm a)]'",
	"case a in $(rm a)) ;; esac", "x=$(rm a)", "a[x]=1", "echo ${x@P}", "echo ${!x}", "echo ${x:y}", "echo ${x:-$(rm a)}", "echo ${x/a/$(rm a)}", "[[ $x -eq 1 ]]",
	"GIT_PAGER=./x git log", "PAGER=$x git log", "GIT_EXTERNAL_DIFF=./x git diff", "env GIT_TRACE=/r/a git log", "env -S 'rm a'", "timeout 1 rm a", "time rm a",
	"ls | xargs git diff", "ls | xargs sort", "xargs -I{} {}", "git diff $(cat opts) -- a", "git $(echo stash)", "git symbolic-ref HEAD refs/heads/x",
	"gh pr checkout 4", "gh run download", "gh $x view", "gh co view", "gh api -X POST a", "gh api a -f b=c", "glab repo clone a/b", "gh pr view > f",
	"git clean -f", "git clean -f -e -n", "git clean -n --no-dry-run -f", "git apply --check --apply p", "git apply p", "git st -h", "git -c color.ui=never stash",
	"bash -c 'rm a'", "bash -lc ls", "sh -c 'ls > f'", "sh script -c ls", "man -P ./x ls", "gh api graphql -f query='mutation {}'", "gh api graphql -F query=@q",
}

func TestOnlyWhatIsProvenToReadIsReading(t *testing.T) {
	for _, text := range reading {
		if bash(text).Reach != footprint.Nothing {
			t.Errorf("%q only reads", text)
		}
	}
	for _, text := range writing {
		if bash(text).Reach != footprint.Anything {
			t.Errorf("%q can write", text)
		}
	}
	for _, text := range []string{"git branch -D x", "git branch new && git tag -d v1 | cat"} {
		if bash(text).Reach != footprint.Refs {
			t.Errorf("%q changes only refs", text)
		}
	}
}

func TestNoCompanyMakesAWriteARead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := append(rapid.SliceOfN(rapid.SampledFrom(reading), 0, 3).Draw(t, "reads"), rapid.SampledFrom(writing).Draw(t, "write"))
		text := "(" + strings.Join(rapid.Permutation(parts).Draw(t, "order"), "\n)"+rapid.SampledFrom([]string{";", "&&", "||", "|"}).Draw(t, "joint")+"(") + "\n)"
		if bash(text).Reach != footprint.Anything {
			t.Fatalf("%q", text)
		}
	})
}

func TestNamedPaths(t *testing.T) {
	for text, want := range map[string]string{
		"echo x > f 2>>err; cat a | tee -a src/g":         "writes f err src/g",
		"cd src && sed -i.bak -e s/a/b/ x y":              "writes src/x src/y",
		"echo x > link/f; gofmt -l a; prettier --write b": "writes src/f b",
		"f=a; sudo rm -rf -- $f link link/ \"$other\"":    "removes a link src",
		"mv a src; cp -r src new":                         "fills src/a new removes a",
		"git mv a b":                                      "fills b removes a",
		"rm -rf $(git rev-parse --git-dir)/objects":       "removes .git/objects",
		"find src -type f -delete":                        "removes src",
		"find . -name '*.pyc' -delete":                    "",
		"python3 -c 'shutil.rmtree(\"src\")'":             "removes src",
		"npm test 2>&1 >/dev/null":                        "",
	} {
		f, got := bash(text), []string{}
		for i, paths := range []footprint.Patterns{f.Writes, f.Fills, f.Removes} {
			if len(paths) > 0 {
				got = append(append(got, []string{"writes", "fills", "removes"}[i]), paths...)
			}
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), "/r/", ""); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestPatternsMatchAsTheShellDoes(t *testing.T) {
	for _, c := range []struct {
		pattern, file string
		covers        bool
	}{
		{"/r/*", "/r/a/b", true}, {"/r/*", "/r/.git", false}, {"/r/.[!.]*", "/r/.git", true}, {"/r/a", "/r/ab", false},
		{"/r/[id]", "/r/[id]/page", true}, {"/", "/r", true}, {"/r/*/b", "/r/a", false},
	} {
		if (footprint.Patterns{c.pattern}).Cover(c.file) != c.covers {
			t.Errorf("%+v", c)
		}
	}
}

func TestWhereACommandGoes(t *testing.T) {
	for text, goes := range map[string]bool{
		`cd "/other clone" && make`: true, `D='/other clone'; (cd -- "$D"; make)`: true, `env -C '/other clone' make`: true,
		`git -C '/other clone' commit`: true, `echo cd '/other clone' > f`: false,
	} {
		if dirs := bash(text).Dirs; slices.Contains(dirs, "/other clone") != goes {
			t.Errorf("%q runs in %q", text, dirs)
		}
	}
}
