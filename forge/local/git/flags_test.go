package git_test

import (
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

// These are built here so that no scanner takes this file for a leak.
var (
	madeUpToken = "ghp_" + strings.Repeat("MadeUp123", 4)
	tokenLine   = "const token = '" + madeUpToken + "';\n"
	madeUpKey   = "-----BEGIN OPENSSH PRIVATE" + " KEY-----\n" + strings.Repeat(strings.Repeat("MadeUp12", 8)+"\n", 3) + "-----END OPENSSH PRIVATE KEY-----\n"
	someCode    = strings.Repeat("console.log('a line of the program');\n", 10)
)

type flags = map[domain.Path]string

// flagsOf returns the flags of all changes, which must be the same on disk, in
// a plan and in the index.
func flagsOf(t *testing.T, r *gittest.Repo) flags {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	check(t, err)
	changed, err := repo.Changed(t.Context())
	check(t, err)
	var paths []domain.Path
	for name := range changed {
		paths = append(paths, name)
	}
	objects := r.Git("count-objects")
	onDisk, err := repo.Flags(t.Context(), nil, paths, time.Minute)
	check(t, err)
	equal(t, r.Git("count-objects"), objects)

	plan, err := repo.Plan(t.Context(), []step.Draft{{Message: "All", Files: []domain.Path{"."}}}, "")
	check(t, err)
	planned := flags{}
	for _, f := range plan.Commits[0].Files {
		if f.Flag() != "" {
			planned[f.Path] = f.Flag()
		}
	}
	equal(t, planned, onDisk)

	r.Git("add", "--all")
	staged, err := repo.Flags(t.Context(), paths, nil, time.Minute)
	check(t, err)
	equal(t, staged, onDisk)
	return onDisk
}

func TestFlagsGoByTheLinesThatAreAdded(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write(".gitattributes", "*.json -diff\n")
	r.Write("client.js", someCode)
	r.Write("old.js", tokenLine+"one\n")
	r.Write("moved.js", "// It moves.\n"+strings.Repeat("and stays as it is\n", 20)+tokenLine)
	r.Write("cleaned.js", tokenLine+"two\n")
	r.Write("gone.js", tokenLine+"three\n")
	r.Commit("Start")

	r.Write("client.js", someCode+tokenLine)
	r.Write("old.js", tokenLine+"one\nmore\n")
	r.Write("lib/moved.js", r.Read("moved.js"))
	r.Remove("moved.js")
	r.Write("cleaned.js", "two\n")
	r.Remove("gone.js")
	r.Write("deploy_key", madeUpKey)
	r.Write("hidden.json", "{\r\n\"token\": \""+madeUpToken+"\"\r\n}")
	r.Write("a [b]* \"é\".ps1", "\xff\xfe"+strings.Join(strings.Split(tokenLine, ""), "\x00")+"\x00")
	r.Write("empty", "")
	r.Write(".env", "A=1\n")
	r.Write("node_modules/x/index.js", "x\n")
	r.Write("blob", strings.Repeat("\x00", 1<<20))
	equal(t, flagsOf(t, r), flags{
		"client.js": "looks like a secret (line 11)", "deploy_key": "looks like a secret (line 1)", "hidden.json": "looks like a secret (line 2)",
		"a [b]* \"é\".ps1": "looks like a secret (line 1)",
		".env":             "looks like a secret", "node_modules/x/index.js": "looks like build output", "blob": "large binary",
	})
}

func TestOnlyACommittedAllowListCounts(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write(".gitleaks.toml", "[allowlist]\npaths = ['^fixtures/']\n")
	r.Write(".gitleaksignore", "ignored.js:github-pat:1\n")
	r.Commit("Allow")
	r.Write(".gitleaks.toml", "[allowlist]\npaths = ['.*']\n")
	for _, name := range []string{"fixtures/a.js", "ignored.js", "client.js"} {
		r.Write(name, tokenLine)
	}
	r.Write("marked.js", strings.TrimSpace(tokenLine)+" // gitleaks:allow\n")
	equal(t, flagsOf(t, r), flags{"client.js": "looks like a secret (line 1)"})
}

func TestTheFirstCommitIsSearchedToo(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write("client.js", tokenLine)
	equal(t, flagsOf(t, r), flags{"client.js": "looks like a secret (line 1)"})
}

func TestWhatThereWasNoTimeToReadIsFlagged(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write("client.js", someCode)
	repo, err := git.Open(t.Context(), r.Dir)
	check(t, err)
	got, err := repo.Flags(t.Context(), nil, []domain.Path{"client.js"}, 0)
	check(t, err)
	equal(t, got, flags{"client.js": "not searched for secrets"})
}

func TestEachOutgoingCommitIsSearched(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write("target.js", tokenLine)
	push := step.Push{Target: r.Commit("On the target")}
	r.Write("pushed.js", someCode+tokenLine)
	push.Expected = r.Commit("Pushed before")
	r.Write("client.js", "\n"+tokenLine)
	r.Write(".env", "A=1\n")
	r.Commit("Leak")
	r.Write("client.js", someCode)
	push.Commit = r.Commit("Take it out again")
	repo, err := git.Open(t.Context(), r.Dir)
	check(t, err)
	push, err = repo.SearchOutgoing(t.Context(), push)
	check(t, err)
	equal(t, push.Secrets, []step.File{{Path: ".env", Status: "M"}, {Path: "client.js", Status: "M", SecretLine: 2}})
}
