package secret_test

import (
	"strings"
	"testing"

	"docket/domain/secret"
)

// tokenLike is built here so that no scanner takes this file for a leak.
var tokenLike = strings.Repeat("aB3", 12)

func TestRedaction(t *testing.T) {
	redactor := secret.New([]string{
		"FORGE_TOKEN=plainletters", `DB_PASSWORD=p"w\d-12345`, "PGPASSWORD=postgres", "TOKEN_FILE=/run/secrets/token1", "HOME=/home/user12345",
	})
	for text, want := range map[string]string{
		"https://user:pa@ss@host/x.git":          "https://[redacted]@host/x.git",
		"HTTPS://onlytoken@host":                 "HTTPS://[redacted]@host",
		"postgres://me:secret@db/x":              "postgres://me:[redacted]@db/x",
		"use plainletters here":                  "use [redacted] here",
		`p"w\d-12345`:                            "[redacted]",
		"line\nghp_" + tokenLike:                 "line\n[redacted]",
		"glpat-" + tokenLike + ".":               "[redacted].",
		"key sk-" + tokenLike:                    "key [redacted]",
		"-H 'Authorization: token " + tokenLike:  "-H 'Authorization: token [redacted]",
		"GH_TOKEN=" + tokenLike + " gh pr merge": "GH_TOKEN=[redacted] gh pr merge",
	} {
		if got := redactor.Redact(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"ssh://git@host/x.git", "git@host:x.git", "https://host/@scope/x", "https://host?to=a@b.example", "postgres/schema.sql",
		"/run/secrets/token1", "/home/user12345", "task-" + tokenLike, "GH_TOKEN=$TOKEN", "3fa91c2e5d7b4a0918273645aabbccddeeff0011",
	} {
		if got := redactor.Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
