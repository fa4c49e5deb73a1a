package secret_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"docket/domain/secret"
)

const (
	digits  = "0123456789"
	small   = "abcdefghijklmnopqrstuvwxyz"
	capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	alphabets = map[string]string{
		"b": small + capital + digits, "l": small + digits, "u": capital + "234567", "h": digits + "abcdef", "d": digits,
		"s": small + capital + digits + "+/", "w": small + capital + digits + "-_",
	}
	gap    = regexp.MustCompile(`‹(\w)(\d+)›`)
	marked = regexp.MustCompile(`«(.*?)»`)
)

// example is a line of a set; see testdata/secrets/README.md.
type example struct {
	place, text string
	secrets     []string
}

func readSet(t testing.TB, name string, seed uint64) (examples []example) {
	data, err := os.ReadFile("../../testdata/secrets/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for line := range strings.Lines(string(data)) {
		place, text, _ := strings.Cut(strings.TrimSuffix(fill(line, random), "\n"), " ")
		e := example{place: place, text: strings.NewReplacer("«", "", "»", "", "⏎", "\n").Replace(text)}
		for _, found := range marked.FindAllStringSubmatch(text, -1) {
			e.secrets = append(e.secrets, found[1])
		}
		examples = append(examples, e)
	}
	return examples
}

func fill(text string, random *rand.Rand) string {
	return gap.ReplaceAllStringFunc(text, func(found string) string {
		parts := gap.FindStringSubmatch(found)
		length, _ := strconv.Atoi(parts[2])
		drawn, alphabet := make([]byte, length), alphabets[parts[1]]
		for i := range drawn {
			drawn[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(drawn)
	})
}

func added(text string) string {
	return "@@ -0,0 +1 @@\n+" + strings.ReplaceAll(text, "\n", "\n+") + "\n"
}

// judge returns the example as the log or a model gets it, and whether it
// counts as holding a secret: a file by its flag, other text by being changed.
func (e example) judge(t *testing.T, d *secret.Detector) (redacted string, flagged bool) {
	switch e.place {
	case "$":
		redacted = d.RedactCommand(e.text)
	case "-":
		redacted = d.Redact(e.text)
	default:
		line, _ := d.FirstAdded(t.Context(), e.place, added(e.text), secret.AllowList{})
		return d.Redact(added(e.text)), line > 0
	}
	return redacted, redacted != e.text
}

// leaks reports whether the secret, or either end of a long one, is left.
func (e example) leaks(redacted string) bool {
	for _, s := range e.secrets {
		if n := min(len(s), 12); strings.Contains(redacted, s[:n]) || strings.Contains(redacted, s[len(s)-n:]) {
			return true
		}
	}
	return false
}

var draws = flag.Uint64("draws", 5, "how often to fill in each example")

func TestSets(t *testing.T) {
	for _, name := range []string{"first", "second"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var secrets, missed, lookAlikes, wronglyFlagged int
			for seed := range *draws {
				for _, e := range readSet(t, name, seed) {
					redacted, flagged := e.judge(t, secret.New(nil))
					switch {
					case len(e.secrets) > 0 && (!flagged || e.leaks(redacted)):
						t.Logf("missed in %s (flagged: %t): %q", e.place, flagged, redacted)
						missed++
					case len(e.secrets) == 0 && flagged:
						t.Logf("flagged in %s: %q", e.place, redacted)
						wronglyFlagged++
					}
					secrets, lookAlikes = secrets+min(1, len(e.secrets)), lookAlikes+1-min(1, len(e.secrets))
				}
			}
			t.Logf("%d draws: %d of %d secrets missed, %d of %d look-alikes flagged", *draws, missed, secrets, wronglyFlagged, lookAlikes)
			if missed*2000 >= secrets { // A random value can happen to read like a word.
				t.Error("one in 2,000 or more of the secrets are missed")
			}
			if wronglyFlagged*50 >= lookAlikes {
				t.Error("2% or more of the look-alikes are flagged")
			}
		})
	}
}
