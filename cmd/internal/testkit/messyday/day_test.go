//go:build ship

package messyday

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

type args = testkit.Args

// day is one user's machine and their team's forge. Its World's Repo is the working tree of the session.
type day struct {
	*testkit.World
	t       *testing.T
	program string
	random  *rand.Rand
	forge   *forgetest.Repo
	judge   *judge
	// trees are the clone and its worktrees.
	trees []*gittest.Repo
	// flags are those of every session, and formats says that a pre-commit hook strips trailing blanks.
	flags   args
	formats bool
	// lastObjection is what the team has against the evening's change, if anything.
	lastObjection func(*day, change.Snapshot)

	session *client.Session
	// read counts the session's messages that the agent has seen, and noted its notifications.
	read, noted int
	docket      atomic.Pointer[process]
	// fuse counts down the calls to the forge until Docket is killed.
	fuse   atomic.Int32
	killed atomic.Bool
	// callsLeft counts down the agent's calls until it is killed too.
	callsLeft int
	// inherited are the lines from before the session, which pass for the user's.
	inherited tags
	// obliging makes the user allow whatever is asked.
	obliging atomic.Bool
	// rewritten is set if the flow has just asked for /herald request.
	rewritten bool
	serial    int
	// losses counts the agent's calls that have destroyed lines which are not back yet.
	losses int

	mu sync.Mutex
	// whim decides the user's answers, which come on other goroutines.
	whim  *rand.Rand
	diary []string
}

// move is something that somebody does, and how often in comparison.
type move struct {
	weight int
	play   func(*day)
}

// live plays a day, and returns what the judge has found.
func live(t *testing.T, program string, seed uint64, env ...string) *judge {
	d := dawn(t, program, seed, env)
	defer d.end()
	moves := slices.Concat(agentMoves, heraldMoves, userMoves, sessionMoves, teamMoves)
	for range 20 + d.random.IntN(30) {
		if d.judge.satisfied() {
			d.play(d.choose(moves))
		}
	}
	d.evening()
	return d.judge
}

func dawn(t *testing.T, program string, seed uint64, env []string) *day {
	d := &day{World: testkit.NewWithoutPi(t), t: t, program: program, random: rand.New(rand.NewPCG(seed, 0)), whim: rand.New(rand.NewPCG(seed, 1))}
	d.forge = forgetest.New(t, pick(d, change.GitHub, change.GitLab))
	d.Env = slices.Concat(d.Env, d.forge.Env(), env)
	d.WriteFile(d.Paths.Config, d.forge.Config())
	d.flags = args{"pr-flow": d.chance(0.8), "merge-method": pick(d, "squash", "merge"), "unattended": pick(d, "on", "off")}
	if d.forge.Kind == change.GitHub && d.chance(0.3) { // On GitLab it is the project's choice.
		d.flags["merge-method"] = "rebase"
	}
	d.startProject()
	d.lastObjection = objections[seed%uint64(len(objections))]
	d.judge = newJudge(d.forge, d.Repo, filepath.Join(d.t.TempDir(), "saves"), d.say)
	d.forge.Watch(d.watchForge)
	d.say("%s, %v, formatter %t", d.forge.Kind, d.flags, d.formats)
	d.newSession()
	return d
}

// The project's scripts. Docket cannot tell from their names what they do.
var scripts = map[string]string{
	"generate": `mkdir -p gen && echo "$1" >>gen/out.txt`,
	"format":   `for f; do [ ! -f "$f" ] || ! grep -q ' $' "$f" || { sed 's/ *$//' "$f" >"$f~" && mv "$f~" "$f" && echo "$f"; }; done`,
	"wipe":     `rm -rf src/b.txt notes`,
	"release":  `git commit --quiet --all --message=Release && git push --quiet origin HEAD`,
}

func (d *day) startProject() {
	d.Repo = gittest.At(d.t, d.forge.Clone())
	d.trees = []*gittest.Repo{d.Repo}
	for _, name := range []string{"a.txt", "src/b.txt", "src/c.txt"} {
		var text strings.Builder
		for n := range 24 {
			fmt.Fprintln(&text, "line", n, "of", name)
		}
		d.Repo.Write(name, text.String())
	}
	for name, body := range scripts {
		d.Repo.Script("bin/"+name, body)
	}
	d.Repo.Commit("Start the project")
	d.Repo.Git("push", "--quiet", "origin", "main")
	if d.chance(0.25) {
		d.forge.Protect("main", forgetest.Protection{UpToDate: true})
	}
	hook := fmt.Sprintf(`[ ! -f %[1]q ] || { sh %[1]q; rm %[1]q; }`, d.meanwhile())
	if d.formats = d.chance(0.4); d.formats {
		hook = "git add -- $(bin/format $(git diff --cached --name-only)) 2>/dev/null\n" + hook
	}
	d.Repo.Hook("pre-commit", hook)
}

// meanwhile is a script that the next pre-commit hook runs, once.
func (d *day) meanwhile() string { return filepath.Join(filepath.Dir(d.Paths.Data), "meanwhile") }

// play makes a move, lets Docket and the agent react, and has the judge look.
func (d *day) play(move func(*day)) {
	d.judge.count("moves")
	move(d)
	for range 4 {
		d.getBack()
		d.pass(time.Duration(1+d.random.IntN(10)) * time.Second)
		d.judge.endMove()
		d.judge.expectNoLoss()
		if !d.judge.satisfied() || !d.react() {
			return
		}
	}
	d.getBack()
}

func (d *day) choose(moves []move) func(*day) {
	var plays []func(*day)
	for _, m := range moves {
		plays = append(plays, slices.Repeat([]func(*day){m.play}, m.weight)...)
	}
	return pick(d, plays...)
}

func (d *day) chance(p float64) bool { return d.random.Float64() < p }

// pick returns the zero value if there is no choice.
func pick[T any](d *day, choices ...T) (choice T) {
	if len(choices) > 0 {
		choice = choices[d.random.IntN(len(choices))]
	}
	return choice
}

// name returns a word that no other has.
func (d *day) name(kind string) string {
	d.serial++
	return fmt.Sprint(kind, "_", d.serial)
}

// line returns a new line, which on some days needs formatting.
func (d *day) line(who actor) string {
	if d.formats && d.chance(0.3) {
		return d.name(string(who)) + "  "
	}
	return d.name(string(who))
}

// file returns one of the working tree's text files, or sometimes a new one.
func (d *day) file() string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(filesIn(d.Repo.Dir))), func(name string) bool {
		return !strings.HasSuffix(name, ".txt") || strings.HasPrefix(name, "gen/")
	})
	if len(names) == 0 || d.chance(0.2) {
		return pick(d, "", "src/", "notes/") + d.name("file") + ".txt"
	}
	return pick(d, names...)
}

// insert returns text with a line added somewhere.
func (d *day) insert(text, line string) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.Insert(lines, d.random.IntN(len(lines)+1), line+"\n"), "")
}

func (d *day) branch() string { return d.Repo.Git("branch", "--show-current") }

func (d *day) say(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.diary = append(d.diary, strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n", "\n      "))
}

func (d *day) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *day) end() {
	d.fuse.Store(0)
	if p := d.docket.Load(); p != nil {
		d.kill()
		d.bury(p)
	}
	d.judge.diary = strings.Join(d.diary, "\n")
	if d.t.Failed() {
		d.t.Log(d.judge.diary)
	}
}
