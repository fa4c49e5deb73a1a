package git_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain/command/classify"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

func TestAPushIsResolvedAsGitResolvesIt(t *testing.T) {
	t.Parallel()
	scratch := gittest.New(t)
	scratch.Write("file", "1\n")
	scratch.Commit("First")
	scratch.AddRemote("origin")
	scratch.AddRemote("fork")
	scratch.Git("branch", "local")
	scratch.Git("switch", "-qc", "topic")
	scratch.Git("push", "-q", "origin", "main", "topic")
	scratch.Git("tag", "v1")
	settings := scratch.Read(".git/config")
	repo, err := git.Open(t.Context(), scratch.Dir)
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(rt *rapid.T) {
		scratch.Write(".git/config", settings+strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			"[push]\ndefault=upstream", "[push]\ndefault=current", "[push]\ndefault=matching", "[remote]\npushDefault=fork",
			"[branch \"topic\"]\nremote=origin\nmerge=refs/heads/main", "[branch \"topic\"]\npushRemote=origin",
			"[remote \"origin\"]\npush=refs/heads/*:refs/heads/mine/*", "[remote \"fork\"]\npush=HEAD:refs/for/main",
		}), 0, 3).Draw(rt, "settings"), "\n"))
		args := strings.Fields("push " + rapid.SampledFrom([]string{
			"", "origin", "fork", "--all origin", "--tags origin", "origin topic", "origin HEAD", "origin @ main", "origin v1", "origin tag v1", "origin local:main",
			"origin HEAD:refs/heads/new", "origin v1:v2", "origin :topic", "-d origin topic", "origin heads/local", "origin :", "origin refs/heads/*:refs/heads/x/*",
		}).Draw(rt, "arguments"))
		printed, err := scratch.Try(append(args, "--dry-run", "--porcelain")...)
		if err != nil {
			return // Then it pushes nothing, whatever was said.
		}
		var want, got []string
		for line := range strings.Lines(printed) {
			if fields := strings.Split(line, "\t"); len(fields) == 3 {
				want = append(want, fields[1][strings.Index(fields[1], ":")+1:])
			} else if url, ok := strings.CutPrefix(line, "To "); ok {
				want = append(want, strings.TrimSpace(url))
			}
		}
		clone, err := repo.Clone(t.Context(), "topic")
		if err != nil {
			rt.Fatal(err)
		}
		push := clone.Resolve(classify.Classifier{Dir: scratch.Dir}.Args(append([]string{"git"}, args...))[0])
		got, _ = repo.PushURLs(t.Context(), push.Remote)
		for _, update := range push.Updates {
			got = append(got, update.To)
		}
		slices.Sort(got)
		slices.Sort(want)
		if len(want) > 1 && !slices.Equal(slices.Compact(got), want) {
			rt.Fatalf("got %q, and git pushes %q", got, want)
		}
	})
}
