package worktree_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/forge/local/worktree"
)

// shares describes each file as its owners, and then the agent's version if it has other owners too.
func (s *scene) shares() string {
	work, err := s.journal.Work(s.t.Context(), s.Dir, "session")
	s.check(err)
	var files []string
	for _, f := range work.Files {
		text := string(f.Path)
		for _, owner := range []struct {
			has  bool
			name string
		}{{f.Agent, "agent"}, {f.Unclear, "unclear"}, {f.User, "user"}, {f.Tangled, "tangled"}} {
			if owner.has {
				text += " " + owner.name
			}
		}
		if f.Agent && (f.User || f.Unclear) && !f.Tangled {
			text += fmt.Sprint(" ", strings.Fields(f.Own.Text))
		}
		files = append(files, text)
	}
	return strings.Join(files, "; ")
}

func TestLinesKeepTheirAuthors(t *testing.T) {
	const mixed = "user: sed -i s/beta/private/ f | tool f: echo agent >> f | "
	const own = " agent user [alpha beta gamma agent]"
	for name, c := range map[string]struct{ story, want string }{
		"before the session":              {"user: echo x >> f; echo n > n", "f user; n user"},
		"a file tool":                     {"tool f: echo x >> f | tool n: echo n > n", "f agent; n agent"},
		"a named file":                    {"agent: echo x >> f; rm c", "c agent; f agent"},
		"a generator":                     {"agent: perl -e 'open F, q(>n)'", "n unclear"},
		"a generator in their new file":   {"user: echo mine > n | agent: perl -e 'open F, q(>>n); print F qq(made\\n)'", "n unclear user tangled"},
		"a claim":                         {"user: echo mine >> f | agent: perl -e 'open F, q(>>f); print F qq(made\\n)' | claim: f", "f agent user [alpha beta gamma made]"},
		"a gift":                          {"user: echo given >> f | give: f | user: sed -i s/beta/private/ f", "f agent user [alpha beta gamma given]"},
		"a gift beside a stash":           {"user: sed -i s/beta/private/ f | agent: git stash -q | user: echo given >> f | give: f | user: git commit -qam given | agent: git stash pop -q", "f user"},
		"a claim beside a stash":          {"agent: perl -e 'open F, q(>f); print F qq(saved\\nalpha\\nbeta\\ngamma\\n)' | user: git stash -q | agent: perl -e 'open F, q(>>f); print F qq(made\\n)' | claim: f | user: git commit -qam made; git stash pop -q", "f unclear"},
		"a claim after a stash":           {"agent: perl -e 'open F, q(>>f); print F qq(made\\n)' | agent: git stash -q | user: git stash pop -q | claim: f", "f agent"},
		"a like line on another branch":   {"tool f: echo 'key = abc' >> f | user: git switch -qc other; git commit -qam key | tool n: echo n > n | user: git switch -q main; echo 'key = env' >> f", "f user; n agent"},
		"another session":                 {"other: sed -i s/beta/private/ f | tool f: echo agent >> f", "f" + own},
		"another session edits one":       {"tool f: echo 'the agent wrote this' >> f | other: sed -i s/this/that/ f", "f user tangled"},
		"a cut-off formatter":             {"tool f: echo 'the agent wrote this' >> f | killed: sed -i 's/this/this;/' f", "f user tangled"},
		"a cut-off stash":                 {mixed + "killed: git stash -q | user: git stash pop -q", "f" + own},
		"side by side":                    {mixed, "f" + own},
		"the user comes later":            {"tool f: echo agent >> f | user: sed -i s/beta/private/ f", "f" + own},
		"the user's deletion":             {"user: sed -i /beta/d f | tool f: echo agent >> f", "f" + own},
		"a rewrite":                       {"user: sed -i s/beta/private/ f | tool f: printf 'alpha\\nprivate\\ngamma\\nagent\\n' > f", "f" + own},
		"a stash":                         {mixed + "agent: git stash -q | agent: git stash pop -q && sleep 0", "f" + own},
		"a stashed deletion":              {"user: sed -i /beta/d f | tool f: echo agent >> f | agent: git stash -q | agent: git stash pop -q", "f" + own},
		"the user's own stash":            {"user: echo mine >> f; echo n > n; git stash -qu | agent: git stash pop -q", "f user; n user"},
		"a stash across commits":          {mixed + "agent: git stash -q | user: git commit -q --allow-empty -m x | agent: git stash apply -q", "f" + own},
		"a switch":                        {mixed + "agent: git switch -qc other", "f" + own},
		"a switch that merges":            {"user: git switch -qc other; sed -i '1i top' f; git commit -qam top; git switch -q main; echo mine >> f | agent: git stash -q && git switch -q other && git stash pop -q", "f user"},
		"a move after a formatter":        {"user: echo 'mine  ' >> f | agent: sed -i 's/ *$//' f | user: git commit -qam mine | agent: mv f g", "f agent; g agent"},
		"a copy":                          {"user: echo mine > n | agent: cp n m", "m user; n user"},
		"a copy and back":                 {mixed + "agent: cp f f.log; git checkout -q f | agent: cp f.log f", "f" + own},
		"a copy by a script":              {"user: echo mine > n | agent: perl -MFile::Copy -e 'copy q(n), q(m)'", "m user; n user"},
		"a move":                          {mixed + "agent: git mv f g", "f agent; g" + own},
		"a move of a new file":            {"user: echo mine > n | agent: mv n m | agent: mv m o", "o user"},
		"an append":                       {"user: echo mine > n | agent: cat n >> f", "f user; n user"},
		"typed out again":                 {"user: echo mine > n | tool m n: echo mine > m", "m user; n user"},
		"cut and pasted":                  {"user: echo 'a sentence that the user has written, and has not committed' >> f | tool f: git checkout -q f | tool c: echo 'a sentence that the user has written, and has not committed' >> c", "c user"},
		"a short line pasted":             {"user: echo mine >> f | tool f: git checkout -q f | tool c: echo mine >> c", "c user tangled"},
		"a short line moved":              {"user: echo mine >> f | tool f: sed -i '1h;1s/.*/mine/;1G;$d' f", "f user"},
		"deleted and retyped":             {"user: echo 'a sentence that the user has written, and has not committed' > n | agent: rm n | agent: echo '  a sentence that the user has written, and has not committed' >> c", "c user"},
		"a licence that is committed too": {"user: echo 'this file is under the very same licence as all of the others' > l; git add l; git commit -qm l; (cat l; echo mine) > n | tool m n l: (cat l; echo agent) > m", "m agent; n user"},
		"their stash as a patch":          {"user: echo mine >> f; git stash -q | agent: git stash show -p |git apply", "f user"},
		"a file from their stash":         {"user: echo mine >> f; git stash -q | agent: git checkout -q stash@{0} -- f", "f user"},
		"their stash and more":            {"user: sed -i s/beta/private/ f; git stash -q | agent: git stash pop -q && echo agent >> f", "f" + own},
		"their commit taken back":         {"user: git switch -qc other; echo mine >> f; git commit -qam wip; git switch -q main | agent: git switch -q other | user: git reset -q HEAD~", "f user"},
		"a formatter":                     {"user: echo 'x=user' >> f | tool f: echo 'x=agent' >> f | agent: sed -i 's/=/ = /' f", "f agent user [alpha beta gamma x = agent]"},
		"the user copies":                 {"tool n: echo agent > n | user: cp n m", "m user; n agent"},
		"an undo":                         {mixed + "agent: git restore f | undo: last", "f" + own},
		"an edit of their line":           {"user: echo 'retries = 3' >> f | tool f: sed -i s/3/5/ f", "f user tangled"},
		"an edit of its line":             {"tool f: echo 'key = abc' >> f | user: sed -i s/abc/env/ f", "f user tangled"},
		"overruled":                       {"user: sed -i s/beta/private/ f | tool f: sed -i s/private/agent/ f", "f agent"},
		"a change taken back":             {"tool f: sed -i s/beta/new/ f | user: git commit -qam new | tool f: sed -i s/new/beta/ f", "f agent"},
		"part is committed":               {"tool f: echo agent >> f | user: git commit -qam x; sed -i s/beta/private/ f | tool f: echo more >> f", "f agent user [alpha beta gamma agent more]"},
		"the user discards":               {"tool f: echo agent >> f | user: git checkout -q f; echo mine >> f", "f user"},
		"the user replaces one":           {"tool f: sed -i '1i top' f; echo agent >> f | user: sed -i s/agent/mine/ f", "f agent user tangled"},
		"the user deletes":                {"tool f: sed -i /beta/d f | user: rm f", "f user"},
		"a mode":                          {"user: chmod +x f | tool f: echo agent >> f", "f" + own},
		"an image":                        {"user: printf 'a\\0' > i | tool i: printf 'b\\0' > i | tool j: printf 'c\\0' > j", "i user tangled; j agent"},
		"a function beside theirs": {
			"user: printf '/**\\nmine\\n}\\n\\n' > f; git show HEAD:f >> f | tool f: sed -i '1i /**\\nagent\\n}\\n' f", "f agent user [/** agent } alpha beta gamma]",
		},
		"a new submodule":   {"agent: git -c protocol.file.allow=always submodule -q add ./ sub", ".gitmodules agent; sub agent"},
		"their inner clone": {"user: git clone -q . sub | agent: git add sub", "sub user"},
		"an environment":    {"agent: mkdir -p env/lib; touch env/pyvenv.cfg env/lib/x.py | tool d/build/plan.js: mkdir d/build; echo x > d/build/plan.js", "d/build/plan.js agent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, `printf 'alpha\nbeta\ngamma\n' > f; git add f; git commit -qm f`)
			for act := range strings.SplitSeq(strings.TrimSuffix(c.story, " | "), " | ") {
				who, script, _ := strings.Cut(act, ": ")
				switch words := strings.Fields(who); words[0] {
				case "user":
					s.sh(script)
				case "agent":
					s.agent(script)
				case "tool":
					s.tool(words[1], script, words[2:]...)
				case "undo":
					s.undo(script)
				case "other":
					call := s.call(script)
					call.Step.Session = "another"
					recording := s.begin(call)
					s.sh(script)
					s.end(recording)
				case "killed":
					worktree.Abandon(s.begin(s.call("./script")))
					s.sh(script)
					s.journal = worktree.Open(s.store, time.Now)
					_, err := s.journal.Recover(t.Context(), s.Dir, "")
					s.check(err)
				case "give":
					_, err := s.journal.Give(t.Context(), s.Dir, "session", []domain.Path{domain.Path(script)})
					s.check(err)
				case "claim":
					_, err := s.journal.Claim(t.Context(), s.Dir, "session", []domain.Path{domain.Path(script)})
					s.check(err)
				}
			}
			if got := s.shares(); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
