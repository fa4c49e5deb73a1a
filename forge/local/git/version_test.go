package git_test

import (
	"os"
	"strings"
	"testing"

	"docket/forge/local/git"
)

func TestTheReadmeNamesTheOldestVersion(t *testing.T) {
	readme, err := os.ReadFile("../../../README.md")
	if want := "git " + git.OldestVersion; err != nil || strings.Count(string(readme), want) != 1 {
		t.Errorf("README.md does not say %q once (%v)", want, err)
	}
}
