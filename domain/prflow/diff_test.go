package prflow_test

import (
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
)

func TestASubjectIsReadFromTheDiff(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ status, file, hunks, want string }{
		{"A", "src/login.js", "\n+x", "Add src/login.js"},
		{"D", "old.js", "\n-x", "Remove old.js"},
		{"R", "lib/a.js", "", "Move a.js to lib/a.js"},
		{"M", "src/login.js", "\n+export async function logOut() {\n+  let x = 1\n+}", "Add logOut to login.js"},
		{"M", "a.go", "\n-func (s *S) Stop() {}", "Remove Stop from a.go"},
		{"M", "a.py", "\n-def old():\r\n+def new():\r", "Replace old with new in a.py"},
		{"M", "a.go", " func Check() {\n-\treturn 1\n+\treturn 2", "Change Check in a.go"},
		{"M", "README.md", "\n+## Getting started\n+class is no code", `Add "Getting started" to README.md`},
		{"M", "go.mod", "\n-require x v1.2.0\n+require x v1.3.1", `Change "v1.2.0" to "v1.3.1" in go.mod`},
		{"M", "notes.txt", "\n-see it\n+fixes #12 @ann", "Rewrite 1 line of notes.txt"},
		{"M", "notes.txt", "\n+a\n+b", "Add 2 lines to notes.txt"},
		{"M", "run.sh", "", "Change the mode of run.sh"},
	} {
		file := step.File{Status: c.status, Path: domain.Path(c.file), From: "a.js", Added: strings.Count(c.hunks, "\n+"), Removed: strings.Count(c.hunks, "\n-")}
		if got := prflow.SubjectOfDiff([]step.File{file}, "--- a\n+++ b\n@@ -1 +1 @@"+c.hunks+"\n"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	files := []step.File{{Status: "M", Path: "a", Added: 1}, {Status: "A", Path: "b", Added: 9}}
	if got := prflow.SubjectOfDiff(files, ""); got != "Add b, and change 1 other file" {
		t.Errorf("got %q for two files", got)
	}
}
