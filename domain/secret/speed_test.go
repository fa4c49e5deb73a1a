package secret_test

import (
	"os/exec"
	"strings"
	"testing"

	"docket/domain/secret"
)

// BenchmarkHistory searches every line that this repository's history adds, and
// fails if it flags anything but a test's fixture.
func BenchmarkHistory(b *testing.B) {
	history, err := exec.Command("git", "log", "--patch", "--format=", "--unified=0", "--no-color", "--no-prefix").Output()
	if err != nil {
		b.Skip("there is no history here:", err)
	}
	diffs, detector := strings.Split(string(history), "\ndiff --git "), secret.New(nil)
	flagged := map[string]int{}
	b.SetBytes(int64(len(history)))
	for b.Loop() {
		for _, diff := range diffs {
			header, _, _ := strings.Cut(diff, "\n")
			path := header[strings.LastIndex(header, " ")+1:]
			if line, _ := detector.FirstAdded(b.Context(), path, diff, secret.AllowList{}); line > 0 {
				flagged[path] = line
			}
		}
	}
	b.Log("flagged:", flagged)
	for path, line := range flagged {
		if !strings.HasSuffix(path, "_test.go") && !strings.Contains(path, "testdata/") && !strings.Contains(path, "test/") {
			b.Errorf("%s:%d is no fixture", path, line)
		}
	}
}

// BenchmarkRedact takes a megabyte of ordinary code, and of text that is all keywords.
func BenchmarkRedact(b *testing.B) {
	for name, piece := range map[string]string{
		"code":        "\tif token, ok := keys[name]; ok && len(token) > 0 {\n\t\treturn s.Ask(ctx, token)\n\t}\n",
		"assignments": "password=",
		"clients":     "mysql -pa ",
		"tokens":      "key = '" + tokenLike + "'\n",
		"keys":        "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(tokenLike+tokenLike+"\n", 25),
		"addresses":   "https://a:",
	} {
		b.Run(name, func(b *testing.B) {
			text, detector := strings.Repeat(piece, 1<<20/len(piece)), secret.New(nil)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				detector.RedactCommand(text)
			}
		})
	}
}
