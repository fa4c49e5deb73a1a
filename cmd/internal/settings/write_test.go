package settings_test

import (
	"os"
	"path/filepath"
	"testing"

	"docket/cmd/internal/settings"
)

func TestSetFieldKeepsTheRestOfTheFile(t *testing.T) {
	for before, want := range map[string]string{
		"":                                      "{\n  \"k\": 1\n}\n",
		"{\n  \"z\": 1e3,\n  \"a\": \"<\"\n}":   "{\n  \"z\": 1e3,\n  \"a\": \"<\",\n  \"k\": 1\n}",
		"\ufeff{\r\n  \"z\": {\"k\": 0}\r\n}":   "{\r\n  \"z\": {\"k\": 0},\r\n  \"k\": 1\r\n}",
		`{ "k" : {"old": [true]} , "z": null }`: `{ "k" : 1 , "z": null }`,
		`{"broken": }`:                          `{"broken": }`,
	} {
		dir := t.TempDir()
		target, link := filepath.Join(dir, "target"), filepath.Join(dir, "settings.json")
		if os.WriteFile(target, []byte(before), 0o600) != nil || os.Symlink(target, link) != nil {
			t.Fatal("cannot set up the file")
		}
		err := settings.SetField(link, "k", 1)
		got, _ := os.ReadFile(target)
		if string(got) != want || (err != nil) != (before == want) {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
		if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%q lost its mode", before)
		}
	}
}
