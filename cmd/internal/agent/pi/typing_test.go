package pi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/cmd/internal/testkit"
)

// prose is a few lines as people type them. Each begins with a word and ends with Enter.
var prose = rapid.Custom(func(t *rapid.T) (keys []string) {
	words := []string{"wait,", "do not", "y", "yes", "1", "2", "a", "j", "k", "Allow", "größe", testkit.Pasted("y\r1\r"), testkit.Pasted("ok")}
	others := []string{" ", " ", up, down, down, testkit.Left, testkit.Right, "\n"}
	for range rapid.IntRange(1, 3).Draw(t, "lines") {
		keys = append(keys, rapid.SampledFrom(words).Draw(t, "first"))
		keys = append(keys, rapid.SliceOfN(rapid.SampledFrom(append(others, words...)), 0, 8).Draw(t, "rest")...)
		keys = append(keys, rapid.SampledFrom([]string{enter, down + enter, up + enter, enter + enter}).Draw(t, "end"))
	}
	return keys
})

func TestProseTypedAcrossADialogsOpeningNeverAnswers(t *testing.T) {
	t.Parallel()
	const rounds = 16
	w, heard, release := testkit.New(t), filepath.Join(t.TempDir(), "keys"), make(chan struct{}, 1)
	w.Env = append(w.Env, "KEYS="+heard)
	w.Configure(testkit.Args{"steeringMode": "all"})
	w.Repo.Write("README.md", "An hour's work\n")
	w.Model.Otherwise(func(r testkit.Request) testkit.Reply {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return testkit.Bash("git reset --hard")(r)
	})
	term, typed := w.Terminal("-e", fixture("spy.ts")), ""
	write := func(keys ...string) {
		typed += strings.Join(keys, "")
		term.Type(keys...)
	}
	term.Await("listening")
	write("go", enter)

	for round := range rounds {
		w.Eventually("the model's turn", func() bool { return len(w.Model.Requests()) > round })
		keys := prose.Example(round)
		opening := rapid.IntRange(0, len(keys)).Example(round)
		for i, key := range append(keys, "so") {
			if i == opening {
				release <- struct{}{}
			}
			// Left to itself, the opening falls among the next keys.
			if i == opening && round%2 == 0 {
				term.Await("Allow once")
			}
			write(key)
		}
		term.Await("Allow once")
		if round == 1 {
			awaitTick(term)
		}
		write(prose.Example(rounds + round)...)
		write("wait, do not reset anything", enter)
		w.Eventually("every key to reach the editor, in order", func() bool {
			got, _ := os.ReadFile(heard)
			return string(got) == typed
		})
		if answers := w.Events("guard.answered"); len(answers) != round {
			t.Fatalf("typing %q answered: %s", keys, answers[round].Data)
		}
		term.Await("Allow once", "Block", " s left")
		term.Type(ctrlR, up, enter)
		w.AwaitEvent("guard.answered", round+1)
		term.AwaitGone("Allow once")
	}

	w.Eventually("the words to reach the model", func() bool { return len(w.Model.Requests()) > rounds })
	if got := strings.Count(w.Model.Requests()[rounds].Text(), "wait, do not reset anything"); got < rounds {
		t.Errorf("the model was told to wait %d times of %d", got, rounds)
	}
	if w.Repo.Git("status", "--short") == "" {
		t.Error("the reset ran")
	}
}
