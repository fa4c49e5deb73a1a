package git_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"docket/domain/step"
	"docket/forge/local/git"
	"docket/forge/local/gittest"
)

var intoMain = git.Target{Remote: "origin", Branch: "main"}

// onTopic returns a repository whose branch topic is one commit ahead of
// origin's main, and origin.
func onTopic(t *testing.T) (fixture, *gittest.Repo) {
	t.Helper()
	f := started(t)
	origin := f.AddRemote("origin")
	f.Git("push", "-qu", "origin", "main")
	f.Git("switch", "-qc", "topic")
	f.Write("a", "edited\n")
	f.Commit("Edit a")
	return f, origin
}

func (f fixture) planPush() step.Push {
	f.t.Helper()
	p, err := f.repo.PlanPush(f.t.Context(), "origin", "topic", intoMain)
	check(f.t, err)
	return p
}

func (f fixture) planPushError() error {
	_, err := f.repo.PlanPush(f.t.Context(), "origin", "topic", intoMain)
	return err
}

func (f fixture) push(p step.Push) error {
	result, err := f.repo.Push(f.t.Context(), p)
	equal(f.t, result.Warnings, nil)
	return err
}

func refs(r *gittest.Repo) string { return r.Git("for-each-ref", "--format=%(refname)") }

func TestAFirstPushPublishesOnlyTheCommitAndSetsTracking(t *testing.T) {
	f, origin := onTopic(t)
	f.Git("config", "push.followTags", "true")
	f.Git("tag", "-am", "Named like the branch", "topic", "main")
	tip := f.Head()
	p := f.planPush()
	equal(t, p, step.Push{
		Remote: "origin", URLs: []string{origin.Dir}, Branch: "topic", Commit: tip, Target: f.Git("rev-parse", "main"),
		Track: true, Outgoing: []step.Summary{{ID: tip, Subject: "Edit a"}}, OutgoingCount: 1,
	})
	check(t, f.push(p))
	equal(t, refs(origin), "refs/heads/main\nrefs/heads/topic")
	equal(t, f.Git("rev-parse", "@{upstream}"), tip)

	again := f.planPush()
	equal(t, again.Commands(), nil)
	check(t, f.push(again))
	next := f.Commit("More")
	check(t, f.push(f.planPush()))
	equal(t, origin.Git("rev-parse", "topic"), next)
}

func TestWhatChangesAfterApprovalStopsThePush(t *testing.T) {
	for name, c := range map[string]struct {
		change func(f fixture, origin *gittest.Repo)
		code   string
	}{
		"local commit":   {func(f fixture, _ *gittest.Repo) { f.Commit("Later") }, "head-moved"},
		"pushurl":        {func(f fixture, _ *gittest.Repo) { f.Git("remote", "set-url", "--push", "origin", f.t.TempDir()) }, "remote-changed"},
		"pushInsteadOf":  {func(f fixture, o *gittest.Repo) { f.Git("config", "url."+f.t.TempDir()+".pushInsteadOf", o.Dir) }, "remote-changed"},
		"remote removed": {func(f fixture, _ *gittest.Repo) { f.Git("remote", "remove", "origin") }, "no-remote"},
		"branch deleted": {func(_ fixture, o *gittest.Repo) { o.Git("branch", "-D", "topic") }, "remote-moved"},
		"branch rewound": {func(_ fixture, o *gittest.Repo) { o.Git("branch", "-f", "topic", "main") }, "remote-moved"},
	} {
		t.Run(name, func(t *testing.T) {
			f, origin := onTopic(t)
			f.Git("push", "-q", "origin", "topic")
			f.Commit("Approved")
			p := f.planPush()
			c.change(f, origin)
			before := origin.Git("show-ref")
			refused(t, f.push(p), c.code)
			equal(t, origin.Git("show-ref"), before)
		})
	}
}

func TestAPushIsNeverForced(t *testing.T) {
	f, origin := onTopic(t)
	f.Git("push", "-q", "origin", "topic")
	published := f.Head()
	p := f.planPush()
	f.Git("commit", "-q", "--amend", "-m", "Rewritten")
	refused(t, f.planPushError(), "not-fast-forward", "Pull")
	p.Commit = f.Head()
	refused(t, f.push(p), "not-fast-forward")
	equal(t, origin.Git("rev-parse", "topic"), published)

	origin.Git("branch", "-f", "topic", origin.Git("commit-tree", "-m", "Never fetched", "main^{tree}"))
	refused(t, f.planPushError(), "not-fast-forward")
}

func TestPlanPushRefusals(t *testing.T) {
	f, _ := onTopic(t)
	for code, args := range map[string][3]string{
		"no-remote": {"--all", "topic", "main"},
		"no-branch": {"origin", "topic~1", "main"},
		"no-target": {"origin", "topic", "m*"},
	} {
		_, err := f.repo.PlanPush(t.Context(), args[0], args[1], git.Target{Remote: "origin", Branch: args[2]})
		refused(t, err, code)
	}
}

func TestSeveralPushURLs(t *testing.T) {
	f, origin := onTopic(t)
	first, second := gittest.NewBare(t), gittest.NewBare(t)
	f.Git("config", "url."+second.Dir+".insteadOf", "second:")
	f.Git("config", "--add", "remote.origin.pushurl", first.Dir)
	f.Git("config", "--add", "remote.origin.pushurl", "second:")
	p := f.planPush()
	equal(t, p.URLs, []string{first.Dir, second.Dir})
	check(t, f.push(p))
	equal(t, refs(origin)+" "+refs(first)+" "+refs(second), "refs/heads/main refs/heads/topic refs/heads/topic")
	equal(t, f.repo.SettlePush(t.Context(), p).Outcome, git.Done)

	second.Git("branch", "-D", "topic")
	equal(t, f.repo.SettlePush(t.Context(), p).Outcome, git.Unknown)
	refused(t, f.planPushError(), "mirrors-differ")
}

func TestAForkIsComparedWithUpstreamAsItIsNow(t *testing.T) {
	f, _ := onTopic(t)
	upstream := f.AddRemote("upstream")
	f.Commit("Mine")
	f.Git("push", "-q", upstream.Dir, "topic~:refs/heads/main")
	upstream.Git("branch", "-f", "main", upstream.Git("commit-tree", "-m", "Newer", "-p", "main", "main^{tree}"))
	before := refs(f.Repo)
	p, err := f.repo.PlanPush(t.Context(), "origin", "topic", git.Target{Remote: "upstream", Branch: "main"})
	check(t, err)
	equal(t, p.Outgoing, []step.Summary{{ID: f.Head(), Subject: "Mine"}})
	equal(t, refs(f.Repo), before)
}

func TestRoute(t *testing.T) {
	for _, c := range []struct{ remotes, settings, want string }{
		{"origin", "", "origin origin"},
		{"github", "", "github github"},
		{"origin upstream", "", "origin upstream"},
		{"origin source", "branch.topic.remote=source branch.topic.merge=refs/heads/main", "origin source"},
		{"origin fork", "branch.topic.remote=fork branch.topic.merge=refs/heads/topic", "fork origin"},
		{"origin fork", "remote.pushDefault=fork", "fork origin"},
		{"origin fork mine", "remote.pushDefault=fork branch.topic.pushRemote=mine", "mine origin"},
		{"origin upstream", "remote.origin.gh-resolved=base", "origin origin"},
		{"origin", "branch.topic.remote=. branch.topic.merge=refs/heads/main", "origin origin"},
		{"", "", " "},
		{"one two", "", " "},
	} {
		f := wrap(t, gittest.New(t))
		for name := range strings.FieldsSeq(c.remotes) {
			f.Git("remote", "add", name, "https://example.com/"+name)
		}
		for setting := range strings.FieldsSeq(c.settings) {
			f.Git(append([]string{"config"}, strings.Split(setting, "=")...)...)
		}
		route, err := f.repo.Route(t.Context(), "topic")
		equal(t, route.Push.Name+" "+route.Target.Name, c.want)
		if c.want == " " {
			refused(t, err, "no-remote", "origin")
		}
	}
}

func TestRemotesShowNoUser(t *testing.T) {
	f := started(t)
	f.Git("remote", "add", "origin", "https://author:p@ss@example.com:8443/a/b.git")
	f.Git("remote", "set-url", "--push", "origin", "git@example.com:a/b@c.git")
	remotes, err := f.repo.Remotes(t.Context())
	check(t, err)
	shown, err := json.Marshal(remotes)
	check(t, err)
	equal(t, string(shown), `[{"Name":"origin","URL":"https://example.com:8443/a/b.git","PushURLs":["example.com:a/b@c.git"]}]`)
}

func TestACredentialPromptFailsInsteadOfHanging(t *testing.T) {
	f, _ := onTopic(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	f.Git("remote", "set-url", "--push", "origin", strings.Replace(server.URL, "://", "://s3cret@", 1))
	err := f.planPushError()
	failed(t, err, "without a prompt")
	equal(t, strings.Contains(err.Error(), "s3cret"), false)
}

func TestPrePushSeesTheBranchName(t *testing.T) {
	f, origin := onTopic(t)
	f.Hook("pre-push", `read ref id rest; [ "$ref" != refs/heads/topic ] || { echo "no $id to $1 at $2"; exit 1; }`)
	failed(t, f.push(f.planPush()), "pre-push", "no "+f.Head()+" to origin at "+origin.Dir)
	equal(t, refs(origin), "refs/heads/main")

	f.Write(".git/hooks/pre-push", "true # a script with no interpreter line\n")
	check(t, f.push(f.planPush()))
}

func TestARejectedPushGivesTheRemotesReason(t *testing.T) {
	f, origin := onTopic(t)
	origin.Hook("pre-receive", "echo this branch is protected; exit 1")
	failed(t, f.push(f.planPush()), "this branch is protected")
	equal(t, f.Git("status", "--short", "--branch"), "## topic")
}

func TestAnUnpushedSubmoduleCommitStopsThePush(t *testing.T) {
	f, origin := onTopic(t)
	f.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", newFixture(t).Dir, "lib")
	gittest.At(t, f.Path("lib")).Commit("Only here")
	f.Commit("Add lib")
	failed(t, f.push(f.planPush()), "lib")
	equal(t, refs(origin), "refs/heads/main")
}
