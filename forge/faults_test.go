package forge_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
	"docket/forge/hosts"
)

type fault = forgetest.Fault

func TestFailedReadsAreSorted(t *testing.T) {
	t.Parallel()
	forgetest.EachWatched(t, func(t *testing.T, r *forgetest.Repo) {
		numbers := []int{r.Open("topic").Number}
		for name, c := range map[string]struct {
			fault fault
			want  error
		}{
			"401":          {fault{Status: 401}, forge.ErrAuth},
			"403":          {fault{Status: 403, Body: `{"message":"Resource not accessible by integration"}`}, forge.ErrAuth},
			"404":          {fault{Status: 404}, forge.ErrNotFound},
			"429":          {fault{Status: 429}, forge.ErrRateLimited},
			"503":          {fault{Status: 503, Body: "<html>down</html>"}, forge.ErrTransient},
			"a login page": {fault{Body: "<html>sign in</html>"}, forge.ErrTransient},
			"other JSON":   {fault{Body: `{"ok":true}`}, forge.ErrTransient},
			"no body":      {fault{Status: 200}, forge.ErrTransient},
			"a stray 304":  {fault{Status: 304}, forge.ErrTransient},
			"a cut line":   {fault{}, forge.ErrTransient},
		} {
			t.Run(name, func(t *testing.T) {
				defer r.Inject(c.fault)()
				contains(t, fails(poller(t, r, r.Env()).Poll(t.Context(), numbers))(t, c.want), r.Host)
			})
		}
	})
}

func TestLoginsThatDoNotWork(t *testing.T) {
	t.Parallel()
	forgetest.EachWatched(t, func(t *testing.T, r *forgetest.Repo) {
		numbers := []int{r.Open("topic").Number}
		expired := poller(t, r, []string{forgetest.TokenEnv + "=author:expired"})
		contains(t, fails(expired.Poll(t.Context(), numbers))(t, forge.ErrAuth), "Set $"+forgetest.TokenEnv)
		found, err := poller(t, r, nil).Poll(t.Context(), numbers)
		if r.Kind == change.Gerrit {
			equal(t, "what a stranger sees", len(must(found, err)(t)), 0)
			return
		}
		contains(t, fails(found, err)(t, forge.ErrNotFound), "log in")
		calls := len(r.Calls())
		fails(must(hosts.New(r.Hosts(), nil))(t).Forge(t.Context(), r.Repo))(t, forge.ErrAuth)
		equal(t, "calls to learn that there is no login", len(r.Calls()), calls)
	})
}

func TestRateLimitQuietsTheWholeHost(t *testing.T) {
	t.Parallel()
	forgetest.EachWatched(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, numbers, registry, now := t.Context(), []int{r.Open("topic").Number}, r.Registry(), time.Now()
		registry.Now = func() time.Time { return now }
		client, sibling := must(registry.Poller(ctx, r.Repo))(t), must(registry.Poller(ctx, r.Sibling().Repo))(t)
		r.Inject(fault{Times: 1, Status: 429, Header: http.Header{"Retry-After": {"90"}}})
		_, err := client.Poll(ctx, numbers)
		equal(t, "wait", forge.RetryAfter(err), 90*time.Second)
		now = now.Add(time.Minute)
		_, err = sibling.Poll(ctx, numbers)
		equal(t, "wait that is left", forge.RetryAfter(err), 30*time.Second)
		equal(t, "calls", len(r.Calls()), 1)
		now = now.Add(30 * time.Second)
		equal(t, "found after the wait", len(must(client.Poll(ctx, numbers))(t)), 1)
	})
}

func TestWritesWithALostReplyAreNotRepeated(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, client, head := t.Context(), r.Client(), r.Push(author, "topic", "a.txt", "a\n")
		writes := func() (n int) {
			for _, call := range r.Calls() {
				if !strings.HasPrefix(call, "GET") && !strings.HasSuffix(call, "graphql") {
					n++
				}
			}
			return n
		}
		r.Inject(fault{On: forgetest.Creating, After: true, Status: 502})
		fails(client.Create(ctx, proposal("topic")))(t, forge.ErrUnknownOutcome)
		equal(t, "requests", len(must(client.Find(ctx, proposal("topic").Branches))(t)), 1)

		r.Inject(fault{On: forgetest.Answering, After: true, Body: "rubbish"})
		fails(0, client.Answer(ctx, 1, change.Comment{}, "Done."))(t, forge.ErrUnknownOutcome)
		equal(t, "answers", len(r.Answers(1)), 1)

		r.Inject(fault{On: forgetest.Merging, After: true})
		fails(client.Merge(ctx, 1, head, change.MethodSquash))(t, forge.ErrUnknownOutcome)
		equal(t, "state", r.Request(1).State, change.Merged)
		equal(t, "writes sent", writes(), 3)
	})
}

func TestMergeThatDidNotHappenIsNoSuccess(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		client, n := r.Client(), r.Open("topic").Number
		r.Inject(fault{On: forgetest.Merging, Times: 1, Status: 301, Header: http.Header{"Location": {"/elsewhere"}}})
		fails(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t, forge.ErrRefused)
		r.Inject(fault{On: forgetest.Merging, Times: 1, Body: "{}"})
		fails(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t, forge.ErrUnknownOutcome)
		r.Inject(fault{On: forgetest.Merging, Times: 1, Status: 405, Body: `{"message":"2 approvals are required"}`})
		contains(t, fails(client.Merge(t.Context(), n, r.Head("topic"), change.MethodSquash))(t, forge.ErrRefused), "2 approvals are required")
	})
}

func TestCancelledCalls(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		client := r.Client()
		r.Push(author, "topic", "a.txt", "a\n")
		cancelledAt := func(f fault) context.Context {
			ctx, cancel := context.WithCancel(t.Context())
			hold := r.Hold(f)
			go func() {
				<-hold.Reached
				cancel()
			}()
			return ctx
		}
		if _, err := client.Describe(cancelledAt(fault{})); !errors.Is(err, context.Canceled) || errors.Is(err, forge.ErrTransient) {
			t.Errorf("a cancelled read gave %v", err)
		}
		fails(client.Create(cancelledAt(fault{On: forgetest.Creating}), proposal("topic")))(t, forge.ErrUnknownOutcome)
		equal(t, "requests after a call held before its effect", len(r.Requests()), 0)
		fails(client.Create(cancelledAt(fault{On: forgetest.Creating, After: true}), proposal("topic")))(t, context.Canceled)
		equal(t, "requests after a call held after its effect", len(r.Requests()), 1)
	})
}

func TestNoTokenReachesAnotherHostOrAnError(t *testing.T) {
	t.Parallel()
	forgetest.EachWatched(t, func(t *testing.T, r *forgetest.Repo) {
		var calls, withLogin atomic.Int64
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			calls.Add(1)
			if req.Header.Get("Authorization")+req.Header.Get("Private-Token") != "" || strings.Contains(req.RequestURI, r.Token()) {
				withLogin.Add(1)
			}
			http.NotFound(w, req)
		}))
		defer other.Close()
		ctx, token := t.Context(), r.Token()
		env := r.Env()
		for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "OAUTH_TOKEN", "GITEA_TOKEN"} {
			env = append(env, name+"="+token)
		}
		for _, f := range []fault{
			{Status: 302, Header: http.Header{"Location": {other.URL + "/" + token}}},
			{Status: 307, Header: http.Header{"Location": {other.URL}}},
			{Status: 401, Body: `{"message":"bad token ` + token + `"}`},
			{Status: 500, Body: strings.Repeat("x", 490) + token},
			{Body: `{"created_at":"` + token + `"}`},
		} {
			remove := r.Inject(f)
			if _, err := poller(t, r, env).Poll(ctx, []int{1}); err == nil || strings.Contains(err.Error(), token[:10]) {
				t.Errorf("status %d gave the error %v", f.Status, err)
			}
			remove()
		}
		equal(t, "redirects followed", calls.Load(), 0)

		registry := must(hosts.New(r.Hosts(), env))(t)
		named := registry.Resolve(must(change.NewRef(r.Kind, other.URL, "owner/project", "1"))(t))
		fails(must(registry.Poller(ctx, named.Repo))(t).Poll(ctx, []int{1}))(t, forge.ErrNotFound)
		if _, err := registry.Discover(ctx, strings.Replace(other.URL, "//", "//user:"+token+"@", 1)+"/owner/project.git"); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("discovery gave the error %v", err)
		}
		equal(t, "the named host was called", calls.Load() > 0, true)
		equal(t, "calls to it with a login", withLogin.Load(), 0)

		// A stored reference cannot send a known host's token to another address.
		before, forged := calls.Load(), r.Repo
		forged.Base = other.URL
		must(must(registry.Poller(ctx, forged))(t).Poll(ctx, []int{1}))(t)
		equal(t, "calls to the forged address", calls.Load(), before)
	})
}

// A snapshot that lacked one of its parts could hide a request for changes.
func TestSnapshotIsWholeOrAnError(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		n := r.Open("topic").Number
		r.RequestChanges(reviewer, n, "No.")
		r.CommentOnLine(reviewer, n, "topic.txt", 1, "Here.")
		r.SetCheck(r.Head("topic"), change.Check{Name: "build", State: change.Failed})
		must(r.Client().Snapshot(t.Context(), n))(t)
		for _, call := range r.Calls() {
			_, path, _ := strings.Cut(call, " ")
			for _, f := range []fault{{Path: path, Status: 500}, {Path: path, Status: 200}, {Path: path, Body: "<html>"}} {
				remove := r.Inject(f)
				if _, err := r.Client().Snapshot(t.Context(), n); !errors.Is(err, forge.ErrTransient) {
					t.Errorf("%+v gave the error %v", f, err)
				}
				remove()
			}
		}
	})
}
