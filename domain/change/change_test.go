package change_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/change"
)

func TestLinksAsPeoplePasteThem(t *testing.T) {
	for want, links := range map[string][]string{
		"https://github.com/o/r/pull/12": {
			"github.com/o/r/pull/12/", " <https://www.GitHub.com/o/r/pull/12/files#diff-1>\r\n",
			"https://user:secret@github.com:443/o/r/pull/12?w=1", "https://github.com/o/r/pull/12.diff", "https://github.com/o/r/pull/12.",
		},
		"https://github.com/pull/pull/pull/3":                {"https://github.com/pull/pull/pull/3/commits/4"},
		"https://gitlab.com/g/sub/my.p/-/merge_requests/7":   {"gitlab.com/g/sub/my.p/-/merge_requests/7/diffs#note_1", "gitlab.com/g/sub/my.p/merge_requests/7"},
		"http://git.example.com:3000/gitea/o/r/pulls/5":      {"http://git.example.com:3000/gitea/o/r/pulls/5/files"},
		"https://review.example.com/r/c/tools/c/cli/+/40123": {"review.example.com/r/c/tools/c/cli/+/40123/2/a.go", "review.example.com/r/#/c/tools%2Fc%2Fcli/+/40123/"},
	} {
		for _, link := range append(links, want) {
			if ref, err := change.ParseLink(link); err != nil || ref.URL() != want {
				t.Errorf("ParseLink(%q) = %+v, %v; want %s", link, ref, err, want)
			}
		}
	}
}

func TestOtherTextIsNoLink(t *testing.T) {
	for _, text := range []string{
		"", "12", "github.com/o/r", "github.com/o/r/issues/3", "github.com/o/r/pull/0", "github.com/o/r/pull/new",
		"github.com/o/../pull/1", "github.com/o/r%3Fx/pull/1", "github.com/o/r%1b/pull/1", "ftp://github.com/o/r/pull/1",
		"github.com/o/r/pull/99999999999999999999",
	} {
		if ref, err := change.ParseLink(text); domain.RefusalCode(err) != "bad-link" {
			t.Errorf("ParseLink(%q) = %+v, %v", text, ref, err)
		}
	}
}

func TestNewRefNamesTheBadPart(t *testing.T) {
	for parts, want := range map[[3]string]string{
		{"GitHub.com", "/o/r/", "#4"}: "",
		{"", "o/r", "4"}:              "bad-host",
		{"github.com", "r", "4"}:      "bad-project",
		{"github.com", "o/r", "-4"}:   "bad-number",
	} {
		if _, err := change.NewRef(change.GitHub, parts[0], parts[1], parts[2]); domain.RefusalCode(err) != want {
			t.Errorf("NewRef(%q) = %v, want code %q", parts, err, want)
		}
	}
}

func TestOnlyGerritKeysKeepLetterCase(t *testing.T) {
	for kind, same := range map[change.Kind]bool{change.GitHub: true, change.Gerrit: false} {
		upper, lower := change.Repo{Kind: kind, Project: "O/R"}.Ref(1), change.Repo{Kind: kind, Project: "o/r"}.Ref(1)
		if (upper.Key() == lower.Key()) != same {
			t.Errorf("%s: keys %s and %s", kind, upper.Key(), lower.Key())
		}
	}
}

func TestEveryURLParsesBackToItsRef(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := change.Repo{
			Kind:    rapid.SampledFrom([]change.Kind{change.GitHub, change.GitLab, change.Gitea, change.Gerrit}).Draw(t, "kind"),
			Host:    "example.com",
			Project: rapid.StringMatching(`[a-zé][\w.-]{0,6}/\w[\w.-]{0,6}`).Draw(t, "project"),
		}.Ref(rapid.IntRange(1, 1<<30).Draw(t, "number"))
		if got, err := change.ParseLink(want.URL()); got != want {
			t.Fatalf("ParseLink(%s) = %+v, %v", want.URL(), got, err)
		}
	})
}

func TestStandingKeepsEachReviewersLastVerdict(t *testing.T) {
	first, second, third := change.User{ID: 1}, change.User{ID: 2}, change.User{ID: 3}
	reviews := []change.Review{
		{Author: first, Verdict: change.ChangesRequested},
		{Author: third, Verdict: change.Approved},
		{Author: second, Verdict: change.ChangesRequested},
		{Author: first, Verdict: change.Approved},
		{Author: third, Verdict: change.Dismissed},
	}
	if diff := cmp.Diff(reviews[2:4], change.Standing(reviews)); diff != "" {
		t.Error(diff)
	}
}
