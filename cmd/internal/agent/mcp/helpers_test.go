package mcp_test

import (
	"regexp"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func proposal(message string, files ...string) testkit.Args {
	return testkit.Args{"commits": []testkit.Args{{"message": message, "files": files}}}
}

var proposalID = regexp.MustCompile(`proposal-[a-z0-9]{10}`)

func lastProposal(text string) string {
	ids := append([]string{""}, proposalID.FindAllString(text, -1)...)
	return ids[len(ids)-1]
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text[max(0, len(text)-3000):])
		}
	}
}
