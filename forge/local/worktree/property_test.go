package worktree_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain"
)

// Each line that anyone writes is a word of its own: who wrote it, and at which move.
var written = regexp.MustCompile(`(agent|user)-(\d+)`)

var (
	// In these, F and G are files, and W is a new word.
	userMoves = []string{"echo W >> F", "sed -i '1i W' F", "git add F", "git add -A; git commit -qm W", "git commit -qam W"}
	toolMoves = []string{"echo W >> F", "echo W > F", "sed -i '2s/.*/W/' F"}
	callMoves = []string{
		"rm -rf F", "rm -rf d", "mv F G", "cp F G", "sed -i 1d F", "echo W > F", "git show HEAD:F > F", "perl -e 'open O, q(>F); print O qq(W\\n)'",
		"git restore F", "git reset -q --hard", "git reset -q --hard HEAD~", "git reset -q HEAD~", "git clean -qfd", "git add -A",
		"git stash -qu", "git stash pop -q", "git stash drop -q", "git commit -qam W", "git commit -qa --amend -m W",
		"git switch -qc W", "git switch -q main", "git checkout -qf main",
	}
)

type game struct {
	*scene
	move int
	// words holds all that were ever in a file, and steps the move that made each.
	words map[string]bool
	steps map[string]int
	names []string
}

func TestNothingIsLostAndNoUndoTakesLaterWork(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		g := &game{scene: newScene(t, ""), words: map[string]bool{}, steps: map[string]int{}}
		for g.move = range rapid.IntRange(8, 16).Draw(r, "moves") {
			g.play(r)
			for _, word := range g.inFiles() {
				g.words[word] = true
			}
		}
		g.checkAuthors(r)
		g.checkReachable(r)
	})
}

func (g *game) play(r *rapid.T) {
	files := rapid.SampledFrom([]string{"a", "long", "d/b", "n"})
	file := files.Draw(r, "file")
	script := func(who string, moves []string) string {
		names := strings.NewReplacer(" F", " "+file, ":F", ":"+file, ">F", ">"+file, " G", " "+files.Draw(r, "other"), "W", fmt.Sprint(who, "-", g.move))
		return "{ " + names.Replace(rapid.SampledFrom(moves).Draw(r, who)) + "; } || true"
	}
	step := ""
	switch rapid.SampledFrom([]string{"user", "user", "tool", "call", "call", "undo", "undo"}).Draw(r, "who") {
	case "user":
		g.sh(script("user", userMoves))
	case "tool":
		step = g.tool(file, script("agent", toolMoves))
	case "call":
		step = g.agent(script("agent", callMoves))
	default:
		step = g.tryUndo(r, rapid.SampledFrom(append(slices.Clone(g.names), "last")).Draw(r, "name"))
	}
	if step != "" {
		g.steps[step], g.names = g.move, append(g.names, step)
	}
}

func (g *game) found(script string) []string {
	out, _ := g.try(script) // Finding nothing is no failure.
	return written.FindAllString(out, -1)
}

func (g *game) inFiles() []string { return g.found("grep -rh --exclude-dir=.git .") }

// standing lists the words in files, and the user's commits on any branch.
func (g *game) standing() []string {
	words := g.inFiles()
	for _, word := range g.found("git log --branches --format=%s") {
		words = append(words, word+" as a commit")
	}
	return words
}

func (g *game) tryUndo(r *rapid.T, name string) string {
	before, whole := g.standing(), g.everything()
	request, err := g.journal.Resolve(g.t.Context(), g.Dir, name)
	if err != nil {
		return ""
	}
	outcome, err := g.journal.Undo(g.t.Context(), request)
	if err != nil {
		if domain.RefusalCode(err) == "" || !slices.Equal(whole, g.everything()) {
			r.Fatalf("undo %s: %v", name, err)
		}
		return ""
	}
	after := g.standing()
	for _, word := range before {
		var move int
		_, _ = fmt.Sscan(written.FindStringSubmatch(word)[2], &move)
		if move > g.steps[request.Steps[0].ID] && !slices.Contains(after, word) {
			r.Fatalf("undoing %s, of move %d, removed %s", request.Brief(), g.steps[request.Steps[0].ID], word)
		}
	}
	return outcome.Step.ID
}

// checkAuthors checks that what counts as the agent's has no uncommitted word of the user's.
func (g *game) checkAuthors(r *rapid.T) {
	work, err := g.journal.Work(g.t.Context(), g.Dir, "session")
	g.check(err)
	committed := g.found("git log --reflog --all --patch --format= --no-merges --exclude=refs/stash --invert-grep --grep='^index on' --grep='^untracked files on'")
	for _, f := range work.Files {
		own := f.Claimable.Text
		if content, _ := os.ReadFile(g.Path(string(f.Path))); !f.User {
			own = string(content)
		}
		for _, word := range written.FindAllString(own, -1) {
			if strings.HasPrefix(word, "user") && !slices.Contains(committed, word) {
				r.Fatalf("%s counts as the agent's in %s: %+v", word, f.Path, f)
			}
		}
	}
}

// checkReachable looks for each word where a user would: in files, in git, and with --to.
func (g *game) checkReachable(r *rapid.T) {
	g.sh(collect)
	out := g.t.TempDir()
	for _, name := range g.names {
		_, _, err := g.journal.WriteOut(g.request(name), out+"/"+name)
		g.check(err)
	}
	reachable := g.found("grep -rh --exclude-dir=.git . . " + out + "; git log --all --patch --format=; git diff --cached")
	for word := range g.words {
		if !slices.Contains(reachable, word) {
			r.Fatalf("%s is lost", word)
		}
	}
}
