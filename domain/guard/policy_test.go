package guard_test

import (
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/command/classify"
	"docket/domain/guard"
)

// bash classifies a command that needs nothing looked up.
func bash(command string) []classify.Act {
	return classify.Classifier{Dir: "/repo", Lookup: bare{}}.Bash(command)
}

type bare struct{ classify.Lookup }

func (bare) Exists(string) bool { return false }

func granted(branch string, config map[string]string) guard.Situation {
	request := change.Ref{Repo: change.Repo{Kind: change.GitHub, Host: "github.com", Project: "acme/app"}, Number: 7}
	return guard.Situation{
		HasUI:     true,
		Grant:     &guard.Grant{Repo: "/repo", Branch: "topic", Remote: "origin", DefaultBranch: "main", Request: request, MayMerge: true},
		Checkouts: map[string]guard.Checkout{"/repo": {Top: "/repo", Branch: branch, Config: config}, "/other": {Top: "/other", Branch: "topic"}},
	}
}

func TestWhatAGrantCovers(t *testing.T) {
	for want, commands := range map[guard.Verdict][]string{
		guard.Record: {
			`git add -A && git commit -m "$(date)" && git push`, "git push -u origin HEAD", "git push origin topic:refs/heads/topic",
			"gh pr create --fill", "gh pr edit 7 -t new -R Acme/App", "gh pr ready https://github.com/acme/app/pull/7", "glab mr update --ready",
			"git fetch origin && git merge --no-edit origin/main", "GIT_EDITOR=true git merge --continue",
		},
		guard.Ask: {
			"git merge origin/other", "git merge fork/main", "git merge -X theirs origin/main", "git merge --abort", "git rebase origin/main",
			"git push -f", "git push origin +topic", "git push origin main", "git push origin HEAD:main", "git push fork topic",
			"git push --tags", "git push --all", "git push origin topic v1", `git push origin "$b"`, "git push origin --delete topic",
			"git commit --amend", "git commit -m x && git reset --hard", "git -C /other commit -m x", "cd $d && git push",
			"git switch main && git commit -m x", "git commit -m x; git switch main; git commit -m x",
			"git remote set-url origin elsewhere; git push", "git -c remote.origin.pushurl=elsewhere push", "GIT_DIR=/other/.git git push",
			"ssh build git push", "gh pr merge", "gh pr close", "gh pr edit 8 -t x", "gh pr edit --base other", "gh pr create -H other",
			"gh pr create -R other/app", "GH_REPO=other/app gh pr ready", "glab mr create --auto-merge", "gh api repos/a/b/pulls -f head=x",
		},
	} {
		for _, command := range commands {
			if got := guard.Judge(bash(command), granted("topic", map[string]string{"remote.origin.url": "somewhere"})); got.Verdict != want {
				t.Errorf("%s: got %+v, want verdict %d", command, got, want)
			}
		}
	}
}

func TestAGrantDependsOnTheCheckout(t *testing.T) {
	onDefault := granted("main", nil)
	onDefault.Grant.Branch = "main"
	for name, s := range map[string]guard.Situation{
		"another branch":   granted("other", nil),
		"default branch":   onDefault,
		"another remote":   granted("topic", map[string]string{"remote.pushdefault": "fork"}),
		"matching":         granted("topic", map[string]string{"push.default": "matching"}),
		"upstream is main": granted("topic", map[string]string{"push.default": "upstream", "branch.topic.merge": "refs/heads/main"}),
		"mapped":           granted("topic", map[string]string{"remote.origin.push": "+refs/heads/*"}),
		"tags follow":      granted("topic", map[string]string{"push.followtags": "true"}),
	} {
		if got := guard.Judge(bash("git push"), s); got.Verdict != guard.Ask {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestThePolicy(t *testing.T) {
	now := time.Unix(1e9, 0)
	inHerald := granted("topic", nil)
	inHerald.Herald, inHerald.Allowed = "full", bash("git push")
	for _, c := range []struct {
		command string
		s       guard.Situation
		verdict guard.Verdict
		reason  string
	}{
		{"git status", guard.Situation{Herald: "full"}, guard.Pass, ""},
		{"git push", guard.Situation{}, guard.Block, "no way to ask"},
		{"git push", guard.Situation{Mode: guard.Off}, guard.Pass, ""},
		{"git push", guard.Situation{Mode: guard.Warning}, guard.Record, ""},
		{"git push", guard.Situation{HasUI: true, Now: now, Failed: now.Add(-time.Minute)}, guard.Record, ""},
		{"git push", guard.Situation{HasUI: true, Now: now, Failed: now.Add(-61 * time.Second)}, guard.Ask, ""},
		{"git push", inHerald, guard.Block, "herald_propose_request"},
		{"git commit", guard.Situation{Mode: guard.Off, Herald: "full"}, guard.Block, "herald_propose_commits"},
		{"git commit", guard.Situation{Mode: guard.Warning, Herald: "request"}, guard.Block, "request mode"},
		{"gh pr create", guard.Situation{Herald: "commit"}, guard.Block, "commit mode"},
		{"git reset --hard", guard.Situation{HasUI: true, Herald: "full"}, guard.Ask, ""},
		{"gh pr merge", granted("topic", nil), guard.Ask, "merges its request itself"},
		{"git branch -D a b", guard.Situation{Allowed: bash("git branch | xargs git branch -D")}, guard.Pass, ""},
		{"git restore a.go b.go", guard.Situation{Allowed: bash("git restore *.go")}, guard.Pass, ""},
		{"git push origin main", guard.Situation{Allowed: bash("git push origin topic")}, guard.Block, ""},
		{"git push origin -f", guard.Situation{Allowed: bash("git push origin $x")}, guard.Block, ""},
	} {
		if got := guard.Judge(bash(c.command), c.s); got.Verdict != c.verdict || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s in %+v: got %+v", c.command, c.s, got)
		}
	}
}

func TestTheDialogSaysWhatCannotBeSaved(t *testing.T) {
	for command, want := range map[string]string{
		"git clean -fdx":                 "ignored files",
		"git push --force":               "on the remote",
		"git reflog expire --all":        "reflog entries",
		"git -C $d reset --hard":         "any repository but this one",
		"git submodule update --force x": "outside this repository",
	} {
		if _, got, _ := strings.Cut(guard.Explain(bash(command), guard.Outlook{}), "Cannot be saved"); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestABlockedCommandHasNoOutcome(t *testing.T) {
	state := guard.Machine.Fold(guard.State{}, guard.Asked{}, guard.ReadAnswer("Block"))
	for _, event := range []domain.Event{guard.ReadAnswer("Allow once"), guard.Saved{}, guard.Finished{}} {
		if _, err := guard.Machine.Decide(state, event); domain.RefusalCode(err) != "out-of-order" {
			t.Errorf("%s: got %v", event.Type(), err)
		}
	}
}

func TestAGrantCoversNoCommitBesideEditsThatItLeavesOut(t *testing.T) {
	commit, at := classify.Act{Kind: classify.Commit, Plain: true}, guard.Checkout{Top: "/repo", Branch: "topic"}
	for _, dirty := range []bool{false, true} {
		if grant := (&guard.Grant{Repo: "/repo", Branch: "topic", Dirty: dirty}); grant.Covers(commit, at) == dirty {
			t.Errorf("with Dirty %t, Covers is %[1]t", dirty)
		}
	}
}
