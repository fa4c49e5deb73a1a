package joblog_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"docket/domain/joblog"
)

func pick(e *joblog.Excerpt, parts ...string) string {
	for _, part := range parts {
		_, _ = io.WriteString(e, part)
	}
	return e.Text()
}

func noise(lines int) string {
	return strings.Repeat("2027-01-04T09:00:00.1234567Z ok  example.com/app/pkg 0.012s\n", lines)
}

func TestTellingFindsTheCauseAmongTheNoise(t *testing.T) {
	key := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat("c2VjcmV0\n", 40) + "-----END RSA PRIVATE KEY-----\n"
	for name, c := range map[string]struct{ log, has, lacks string }{
		"a test, far from the end":   {noise(500) + "--- FAIL: TestLogin\n    login_test.go:12: got 500\n" + noise(500), "--- FAIL: TestLogin\n    login_test.go:12: got 500", "2027-"},
		"after many harmless errors": {strings.Repeat("ERROR retrying\n"+noise(9), 99) + "not ok 7 - login\n" + noise(99), "not ok 7", "\x00"},
		"colours and line ends":      {noise(99) + "a.ts:1 - \x1b[91merror\x1b[0m TS2322\r\n" + noise(99), "a.ts:1 - error TS2322\n", "\x1b"},
		"before GitHub tidies up":    {noise(99) + "no such table\n##[error]Process completed with exit code 1.\n" + strings.Repeat("Post job\n", 99), "no such table", "Post job"},
		"before GitLab tidies up":    {noise(99) + "no such table\nsection_end:17:step_script\r\x1b[0K\n" + strings.Repeat("Uploading\n", 99), "no such table", "section_end"},
		"a progress bar":             {"10%\r50%\rstopped at 70%", "stopped at 70%", "50%"},
		"half of a key":              {key + "exit 1\n", "exit 1", "c2VjcmV0"},
		"a token across the cut":     {strings.Repeat("word ", 78) + "ghp_" + strings.Repeat("a", 36), "word […]", "ghp_"},
	} {
		if got := pick(joblog.Telling(), c.log); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestPagesAndSearches(t *testing.T) {
	var log strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&log, "Line %d.\n", n+1)
	}
	for want, e := range map[[2]string]*joblog.Excerpt{
		{"[line 801 of 1000]\nLine 801.", "Line 1000."}: joblog.From(0), {"[line 1 of 1000]\nLine 1.", "Line 200."}: joblog.From(1),
		{"[line 75 of 1000]", "Line 81."}: joblog.Search("line 77.", 0), {"", ""}: joblog.Search("line 77.", 78),
	} {
		if got := pick(e, log.String()); !strings.HasPrefix(got, want[0]) || !strings.HasSuffix(got, want[1]) || want[0] == "" && got != "" {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestAnExcerptIsBoundedHoweverTheLogArrives(t *testing.T) {
	pieces := []string{"\n", "\n", "\r", "FAIL ", "error: ", "\x1b[", "\x1b[1m", "\xff", "é", strings.Repeat("long ", 1000), "##[error]Process completed"}
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 300).Draw(t, "log")
		whole := pick(joblog.Telling(), strings.Join(parts, ""))
		if piecemeal := pick(joblog.Telling(), parts...); whole != piecemeal || len(whole) > 7000 || !utf8.ValidString(whole) {
			t.Fatalf("%d bytes: %q and %q", len(whole), whole, piecemeal)
		}
	})
}
