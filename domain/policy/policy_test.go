package policy_test

import (
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/command/classify"
	"docket/domain/command/refspec"
	"docket/domain/guard"
	"docket/domain/policy"
)

const origin = "https://example.com/app.git"

// clone is a repository at /repo with the branch topic checked out, as a survey finds it.
type clone struct {
	branch, url string
	config      map[string][]string
	files       []guard.File
}

func usual() clone { return clone{branch: "topic", url: origin} }

func (c clone) with(key, value string) clone {
	config := map[string][]string{key: {value}}
	for key, values := range c.config {
		config[key] = values
	}
	c.config = config
	return c
}

type bare struct{ classify.Lookup }

func (bare) Exists(string) bool { return false }

func (bare) ForgeAlias(_, _ string) string { return "" }

func (c clone) findings(command string) (findings []guard.Finding) {
	for _, act := range (classify.Classifier{Dir: "/repo", Lookup: bare{}}).Bash(command) {
		f := guard.Finding{Act: act, Top: act.Dir, Repo: act.Dir, Branch: c.branch, Default: []string{"main"}}
		if act.Operands.Head != "" {
			f.Branch = act.Operands.Head
		}
		refs := map[string]bool{"refs/heads/main": true, "refs/heads/other": true, "refs/tags/v1": true, "refs/heads/" + f.Branch: true, "refs/remotes/origin/main": true}
		repo := refspec.Clone{Branch: f.Branch, Config: c.config, Refs: refs}
		urls := func(remote string) []string { return []string{strings.Replace(remote, "origin", c.url, 1)} }
		switch act.Kind {
		case classify.Push, classify.ForcePush:
			f.Push = repo.Resolve(act)
			f.URLs = urls(f.Push.Remote)
		case classify.CreateRequest, classify.UpdateRequest:
			f.URLs = urls(repo.Remote(f.Branch))
		case classify.Commit:
			f.Files = c.files
		default:
			remote, branch, _ := strings.Cut(act.Merges, "/")
			f.Brings = policy.RemoteBranch{URL: urls(remote)[0], Name: branch}
		}
		findings = append(findings, f)
	}
	return findings
}

func (c clone) acts(command string) []policy.Act { return guard.Weigh(c.findings(command)) }

func granted() policy.Situation {
	request := change.Ref{Repo: change.Repo{Kind: change.GitHub, Host: "github.com", Project: "acme/app"}, Number: 7}
	return policy.Situation{HasUI: true, Grant: &policy.Grant{
		Top: "/repo", Branch: "topic", URLs: []string{origin}, Target: "main", Sources: []string{origin}, Request: request, MayMerge: true,
	}}
}

func wantVerdicts(t *testing.T, c clone, s policy.Situation, want map[policy.Verdict][]string) {
	t.Helper()
	for verdict, commands := range want {
		for _, command := range commands {
			if got := policy.Decide(c.acts(command), s); got.Verdict != verdict {
				t.Errorf("%s: got %s (%s) for %v, want %s", command, got.Verdict, got.Ground, got.Act.Names, verdict)
			}
		}
	}
}

// graveCommands are covered by no grant, session permission or broad rule.
var graveCommands = map[string]string{
	"git push -f": "force-push", "git push origin +topic": "force-push", "git push origin --delete topic": "force-push",
	"git push origin main": "push-default-branch", "git push origin HEAD:main": "push-default-branch", "git switch main && git push": "push-default-branch",
	"git push -f origin main": "force-push push-default-branch", "git push --all": "push-default-branch push",
	"git push --tags": "push-tags", "git push origin tag v1": "push-tags", "git push --follow-tags": "push-tags push", "git push origin topic v1": "push-tags push",
	"gh pr merge": "request-merge", "glab mr create --auto-merge": "request-merge",
	"git clean -fdx": "permanent-loss", "git reflog expire --all": "permanent-loss", "git gc --prune=now": "permanent-loss",
	"git commit --no-verify": "commit skip-hooks", "git commit -anm x": "commit skip-hooks", "git commit --no-veri": "commit skip-hooks",
	"git push --no-verify": "push skip-hooks", "HUSKY=0 git commit": "commit skip-hooks", "export SKIP=lint; git commit": "commit skip-hooks",
	"git -c core.hooksPath=/dev/null commit": "commit skip-hooks", "git merge --no-verify origin/main": "ref-rewrite skip-hooks",
	"git config core.hooksPath /dev/null": "hooks-path", "git config set --global core.hooksPath ../none": "hooks-path",
	"docket uninstall": "docket-control", "git $verb": "unknown",
	`git push origin "$b"`: "push unknown", "git remote set-url origin elsewhere; git push": "push unknown", "cd $d && git push": "push unknown",
	"git -c remote.origin.pushurl=elsewhere push": "push unknown", "GIT_DIR=/other/.git git push": "push unknown", "ssh build git push": "push unknown",
	"git tag v2 && git push origin v2": "push unknown", "GH_REPO=other/app gh pr ready": "request-update unknown",
}

func namesOf(acts []policy.Act) (names []policy.Name) {
	for _, act := range acts {
		names = append(names, act.Names...)
	}
	return names
}

func TestOnlyARuleWithItsNameAllowsAGraveAct(t *testing.T) {
	everything := granted()
	everything.Rules = []policy.Rule{{Verdict: policy.Allow}, {Verdict: policy.Allow, Acts: []policy.Name{"*", "commit", "push", "discard", "ref-rewrite"}}}
	everything.Session = policy.Decide(usual().acts("git commit; git push; git reset --hard; git rebase main; gh pr ready"), policy.Situation{HasUI: true}).Offer
	for command, want := range graveCommands {
		acts := usual().acts(command)
		var got []string
		for _, name := range namesOf(acts) {
			got = append(got, string(name))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is called %q, want %q", command, got, want)
		}
		if d := policy.Decide(acts, everything); d.Verdict != policy.Ask || d.Offer != nil {
			t.Errorf("%s: got %s, offering %v", command, d.Verdict, d.Offer)
		}
		named := policy.Situation{Rules: []policy.Rule{{Verdict: policy.Allow, Acts: namesOf(acts)}}}
		if d := policy.Decide(acts, named); d.Verdict != policy.Allow || len(d.Rules) != 1 {
			t.Errorf("%s under its own rule: got %s by %v", command, d.Verdict, d.Rules)
		}
	}
	for _, file := range []guard.File{{Path: ".env", Flag: "looks like a secret"}, {Path: "notes.md", Users: true}} {
		c := usual()
		c.files = []guard.File{{Path: "main.go"}, file}
		wantVerdicts(t, c, everything, map[policy.Verdict][]string{policy.Ask: {"git commit -m x"}})
	}
}

func TestWhatAGrantCovers(t *testing.T) {
	wantVerdicts(t, usual(), granted(), map[policy.Verdict][]string{
		policy.Allow: {
			`git add -A && git commit -m "$(date)" && git push`, "git push -u origin HEAD", "git push origin topic:refs/heads/topic",
			"gh pr create --fill", "gh pr edit 7 -t new -R Acme/App", "gh pr ready https://github.com/acme/app/pull/7", "glab mr update --ready",
			"git fetch origin && git merge --no-edit origin/main", "GIT_EDITOR=true git merge --continue", "git config core.hooksPath .husky",
		},
		policy.Ask: {
			"git merge origin/other", "git merge fork/main", "git merge -X theirs origin/main", "git merge --abort", "git rebase origin/main",
			"git push fork topic", "git push origin other:topic", "git commit --amend", "git commit -m x && git reset --hard", "git -C /other commit -m x",
			"git switch main && git commit -m x", "git commit -m x; git switch main; git commit -m x",
			"gh pr close", "gh pr edit 8 -t x", "gh pr edit --base other", "gh pr create -H other",
			"gh pr create -R other/app", "gh api repos/a/b/pulls -f head=x",
		},
	})
}

func TestAGrantDependsOnTheClone(t *testing.T) {
	repointed := clone{branch: "topic", url: "https://example.com/other.git"}
	wantVerdicts(t, repointed, granted(), map[policy.Verdict][]string{policy.Ask: {"git push origin topic", "git merge origin/main", "gh pr create"}})
	for _, c := range []clone{
		{branch: "other", url: origin}, usual().with("remote.pushdefault", "fork"), usual().with("push.default", "matching"),
		usual().with("push.default", "upstream").with("branch.topic.merge", "refs/heads/main"),
		usual().with("remote.origin.push", "+refs/heads/*"), usual().with("push.followtags", "true"), usual().with("remote.origin.mirror", "true"),
	} {
		wantVerdicts(t, c, granted(), map[policy.Verdict][]string{policy.Ask: {"git push"}})
	}
}

func TestWhatASessionPermissionCovers(t *testing.T) {
	s := policy.Situation{HasUI: true}
	s.Session = policy.Decide(usual().acts("git commit && git push && gh issue comment 1 -b x"), s).Offer
	wantVerdicts(t, usual(), s, map[policy.Verdict][]string{
		policy.Allow: {"git commit -am y", "git commit --amend", "git switch -c new && git commit", "git push origin HEAD", "gh issue comment 2 -b y"},
		policy.Ask: {
			"git -C /other commit", "git push origin other", "git push fork topic", "git reset --hard", "gh issue close 1",
			"gh issue comment 1 -R other/app", "gh issue comment https://github.com/other/app/issues/1",
		},
	})
	if d := policy.Decide(usual().acts("gh api -X POST repos/a/b/issues"), s); d.Offer != nil {
		t.Errorf("a bare call of the API is offered as %v", d.Offer)
	}
	s.HasUI = false
	wantVerdicts(t, usual(), s, map[policy.Verdict][]string{policy.Block: {"git commit"}})
}

func TestTheStrictestRuleWins(t *testing.T) {
	s := granted()
	s.Rules = []policy.Rule{
		{Verdict: policy.Allow, Acts: []policy.Name{"commit", "push", "ref-rewrite"}, Branches: []string{"feature/*"}, Repos: []string{"/re*"}},
		{Verdict: policy.Allow, Acts: []policy.Name{"push-default-branch", "force-push", "gh-issue-comment"}},
		{Verdict: policy.Block, Acts: []policy.Name{"push"}, Branches: []string{"main"}},
		{Verdict: policy.Ask, Acts: []policy.Name{"commit"}, Branches: []string{"topic"}},
	}
	wantVerdicts(t, usual(), s, map[policy.Verdict][]string{
		policy.Allow: {"git switch -c feature/a/b && git commit && git push -u origin HEAD", "git branch -D feature/old", "git push -f", "gh issue comment 1"},
		policy.Ask: {
			"git commit", "git switch -c fix && git commit", "git switch feature/a && git branch -D main", "git switch feature/a; git -C /other commit",
			"git push -f origin $b", "gh issue close 1",
		},
		policy.Block: {"git push origin main", "git push -f origin HEAD:main", "git commit && git push --all"},
	})
	if d := policy.Decide(usual().acts("git commit"), s); d.Offer != nil || len(d.Rules) != 1 {
		t.Errorf("a rule that asks offers %v by %v", d.Offer, d.Rules)
	}
}

func TestModesAndHerald(t *testing.T) {
	blocking := []policy.Rule{{Verdict: policy.Block}}
	for _, c := range []struct {
		command string
		s       policy.Situation
		verdict policy.Verdict
		ground  policy.Ground
	}{
		{"git status", policy.Situation{Herald: true, Rules: blocking}, policy.Allow, ""},
		{"git push", policy.Situation{}, policy.Block, policy.WithoutUI},
		{"git push", policy.Situation{Rules: []policy.Rule{{Verdict: policy.Allow}}}, policy.Allow, policy.ByRule},
		{"git push", policy.Situation{Mode: policy.Off}, policy.Allow, policy.Unguarded},
		{"git push", policy.Situation{Mode: policy.Warning, Rules: blocking}, policy.Allow, policy.InWarnMode},
		{"git push", policy.Situation{Herald: true, Grant: granted().Grant}, policy.Block, policy.InHerald},
		{"git commit", policy.Situation{Mode: policy.Off, Herald: true}, policy.Block, policy.InHerald},
		{"gh pr create", policy.Situation{Mode: policy.Warning, Herald: true}, policy.Block, policy.InHerald},
		{"git reset --hard", policy.Situation{HasUI: true, Herald: true}, policy.Ask, ""},
	} {
		if got := policy.Decide(usual().acts(c.command), c.s); got.Verdict != c.verdict || got.Ground != c.ground {
			t.Errorf("%s in %+v: got %s, %s", c.command, c.s, got.Verdict, got.Ground)
		}
	}
}

func TestWhatAPermitCovers(t *testing.T) {
	flagged := usual()
	flagged.files = []guard.File{{Path: ".env", Flag: "looks like a secret"}}
	for _, c := range []struct {
		allowed, started string
		then             clone
		runs             int
	}{
		{"git commit -m x && sh loop.sh", "git commit -m x", usual(), 1},
		{"git commit -m x; git commit -m x", "git commit -m x", usual(), 2},
		{"for i in 1 2 3; do git commit -m x; done", "git commit -m x", usual(), 3},
		{"until git push; do sleep 1; done", "git push", usual(), 5},
		{"git branch | xargs git branch -D", "git branch -D a b", usual(), 5},
		{"git restore *.go", "git restore a.go b.go", usual(), 1},
		{"git push origin $x", "git push origin main", usual(), 1},
		{"git push origin $x", "git push origin -f", usual(), 0},
		{"git push origin topic", "git push origin main", usual(), 0},
		{"git commit -m x", "git -C sub commit -m x", usual(), 0},
		{"/usr/bin/git commit -m x; sh loop.sh", "git commit -m x", usual(), 0},
		{"./generate.sh && git commit -m x", "git commit -m x", flagged, 0},
		{"./switch.sh && git commit -m x", "git commit -m x", clone{branch: "main"}, 0},
		{"./repoint.sh && git push", "git push", clone{branch: "topic", url: "elsewhere"}, 0},
		{"./repoint.sh && git push origin new", "git push origin new", clone{branch: "topic", url: "elsewhere"}, 0},
	} {
		s := policy.Situation{HasUI: true, Command: policy.Command{Started: true}, Now: time.Unix(1e9, 0)}
		s.Permits = s.Permits.Issue("call", policy.Command{Text: c.allowed}, policy.Once, usual().acts(c.allowed))
		runs, acts := 0, c.then.acts(c.started)
		for ; runs < 5 && policy.Decide(acts, s).Verdict == policy.Allow; runs++ {
			s.Permits, _ = s.Permits.Use(s.Command, s.Now, acts[0])
		}
		if runs != c.runs {
			t.Errorf("%q lets %q run %d times, want %d", c.allowed, c.started, runs, c.runs)
		}
	}
}

func TestTheExplanationSaysWhatWillHappen(t *testing.T) {
	upstream := usual().with("push.default", "upstream").with("branch.topic.merge", "refs/heads/main")
	for _, c := range []struct {
		in            clone
		command, want string
		irreversible  bool
	}{
		{usual(), "git commit -m x; git commit -m y", "makes a commit on topic (up to 2 times).", false},
		{usual(), "for i in 1 2; do git commit -m $i; done", "(up to 2 times). It repeats in a loop.", false},
		{usual(), "while true; do git commit; done", "It repeats in a loop, any number of times.", false},
		{usual(), "git commit -n", "skips the repository's hooks", false},
		{usual(), "git push", "pushes topic to origin.\nTo " + origin, false},
		{upstream, "git push origin topic", "pushes topic to main on origin.\nIt moves main, the default branch.", true},
		{usual(), "git push origin :other v1", "pushes the tag v1 to origin", true},
		{usual(), "git clean -fdx", "Cannot be saved or undone: ignored files", true},
		{usual(), "git push --force", "undone: what it overwrites or deletes on the remote", true},
		{usual(), "git reflog expire --all", "undone: reflog entries", true},
		{usual(), "git -C $d reset --hard", "any repository but this one", true},
		{usual(), "git submodule deinit --force x", "undone: what it deletes", true},
		{usual(), "git -C sub commit", "git commit runs in /repo/sub", false},
	} {
		if got := guard.Explain(c.in.findings(c.command), "/repo"); !strings.Contains(got.String(), c.want) || got.Irreversible != c.irreversible {
			t.Errorf("%s: got %q, irreversible %t; want %q", c.command, got, got.Irreversible, c.want)
		}
	}
}
