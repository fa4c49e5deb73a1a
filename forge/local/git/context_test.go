package git_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/domain"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

func (f fixture) context() git.Context {
	f.t.Helper()
	c, err := f.repo.Context(f.t.Context())
	check(f.t, err)
	return c
}

func lacks(tb testing.TB, text, part string) {
	tb.Helper()
	if strings.Contains(text, part) {
		tb.Errorf("%q should not be in:\n%.3000s", part, text)
	}
}

func TestContextCoversAllUncommittedWork(t *testing.T) {
	f := started(t)
	f.Write("docs/Contributing.MD", "\ufeffUse the imperative.\r\n")
	f.Write(".env", "TOKEN=old\n")
	f.Commit("docs: explain\n\nWith a body.")
	equal(t, len(f.context().Changes), 0)

	f.Git("config", "diff.external", "false")
	f.Git("config", "diff.noprefix", "true")
	f.Git("config", "color.ui", "always")
	f.Git("config", "status.showUntrackedFiles", "no")
	f.Write("a", "staged line\n")
	f.Git("add", "a")
	f.Write("b", "unstaged line\n")
	f.Write("new/é x", "```\nuntracked line\n")
	f.Write(".env", "TOKEN=hunter2\n")
	f.Write("id_rsa", "hunter2\n")
	check(t, os.Symlink("id_rsa", f.Path("link")))
	c := f.context()
	equal(t, len(c.Changes), 6)
	contains(t, c.Text, "branch is main", "M  a\n", "?? new/é x\n", "+++ b/a\n", "+staged line", "+unstaged line", "````\n==> new/é x",
		"?? id_rsa (looks like a secret)", "* docs: explain\n", "  With a body.", "```\nUse the imperative.\n```")
	lacks(t, c.Text, "hunter2")
}

func TestContextBeforeTheFirstCommit(t *testing.T) {
	f := wrap(t, gittest.New(t))
	f.Write("a", "first\n")
	f.Git("add", "a")
	equal(t, f.context().Head, git.Head{Branch: "main"})
	contains(t, f.context().Text, "no commits yet", "+first")
}

func TestContextStaysSmallAndNamesWhatItLeavesOut(t *testing.T) {
	f := started(t)
	f.Write("a", strings.Repeat("a very large file\n", 500_000))
	f.Write("b", strings.Repeat("one long line ", 50_000))
	f.Write("n", topEdited)
	for i := range 1500 {
		f.Write(fmt.Sprintf("flood/file-%04d", i), strings.Repeat("text\n", 100))
	}
	text := f.context().Text
	contains(t, text, "+one\n", "[cut short]", "Unstaged changes left out", "```\na, b\n```", "more in flood/", "Untracked files left out")
	if len(text) > 120<<10 {
		t.Errorf("the context has %d bytes", len(text))
	}
}

func TestDocumentsAreNotReadThroughLinksThatLeave(t *testing.T) {
	f := started(t)
	outside := filepath.Join(t.TempDir(), "private")
	check(t, os.WriteFile(outside, []byte("private"), 0o600))
	f.Write(".env", "private")
	for target, want := range map[string]string{outside: "", ".git/config": "", ".env": "", "a": "a\n"} {
		f.Remove("CONTRIBUTING.md")
		check(t, os.Symlink(target, f.Path("CONTRIBUTING.md")))
		equal(t, f.repo.Contributing().Text, want)
	}
}

func TestRequestTemplates(t *testing.T) {
	for _, c := range []struct{ files, want string }{
		{".github/PULL_REQUEST_TEMPLATE.md", ".github/PULL_REQUEST_TEMPLATE.md"},
		{".gitea/pull_request_template.md", ".gitea/pull_request_template.md"},
		{"docs/pull_request_template.txt", "docs/pull_request_template.txt"},
		{".gitlab/merge_request_templates/Bug.md .gitlab/merge_request_templates/Default.md", ".gitlab/merge_request_templates/Default.md"},
		{".github/PULL_REQUEST_TEMPLATE/only.md", ".github/PULL_REQUEST_TEMPLATE/only.md"},
		{".github/PULL_REQUEST_TEMPLATE/one.md .github/PULL_REQUEST_TEMPLATE/two.md", ""},
	} {
		f := wrap(t, gittest.New(t))
		for name := range strings.FieldsSeq(c.files) {
			f.Write(name, name)
		}
		equal(t, f.repo.RequestTemplate(), git.Document{Path: domain.Path(c.want), Text: c.want})
	}
}

func TestRequestContext(t *testing.T) {
	f, _ := onTopic(t)
	f.Write("CONTRIBUTING.md", "\xff\xfeB\x00e\x00 \x00k\x00i\x00n\x00d\x00")
	f.Write(".github/pull_request_template.md", "## Why\n")
	text, err := f.repo.RequestContext(t.Context(), f.planPush())
	check(t, err)
	contains(t, text, "1 outgoing commit", "* Edit a", "a | 2 +-", "Be kind", "## Why")
	lacks(t, text, "Start")
}

func TestChangedNoticesEditsButNotStaging(t *testing.T) {
	f := started(t)
	changed := func() map[domain.Path]string {
		prints, err := f.repo.Changed(t.Context())
		check(t, err)
		return prints
	}
	f.Write("a", "one\n")
	f.Remove("b")
	f.Write("new/x", "x\n")
	before := changed()
	equal(t, slices.Sorted(maps.Keys(before)), []domain.Path{"a", "b", "new/x"})
	f.Git("add", "-A")
	equal(t, changed(), before)
	f.Write("a", "two\n")
	equal(t, changed()["a"] == before["a"], false)
}
