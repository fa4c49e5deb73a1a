package secret_test

import (
	"strings"
	"testing"

	"docket/domain/secret"
)

func FuzzDetector(f *testing.F) {
	for i, e := range readSet(f, "first", 0) {
		if i%4 == 0 {
			f.Add(e.text, uint(i))
		}
	}
	known := "kn0wn-" + tokenLike
	f.Fuzz(func(t *testing.T, text string, at uint) {
		d := secret.New([]string{"FORGE_TOKEN=" + known})
		if line, err := d.FirstAdded(t.Context(), "file", added(text), secret.AllowList{}); err != nil || line > strings.Count(text, "\n")+1 {
			t.Errorf("line %d of %q is flagged (%v)", line, text, err)
		}
		_, _ = d.FirstAdded(t.Context(), "file", text, secret.AllowList{}) // It need not be a diff.
		at %= uint(len(text) + 1)
		for _, redact := range []func(string) string{d.Redact, d.RedactCommand, d.ForAgent} {
			if got := redact(text); got != text && !strings.Contains(got, secret.Redacted) {
				t.Errorf("%q is changed to %q without a mark", text, got)
			}
			if got := redact(text[:at] + known + text[at:]); strings.Contains(got, known) {
				t.Errorf("a known secret is left in %q", got)
			}
		}
	})
}
