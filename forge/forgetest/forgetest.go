// Package forgetest gives tests a repository on a forge, with the same handle
// for a real Gitea and for fakes of GitHub, GitLab and Gerrit. Everything
// listens on loopback and ends with the test, or for Gitea with its binary.
package forgetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest/internal/fake"
	"docket/forge/hosts"
	"docket/forge/local/gittest"
)

// Account is the login of someone on the forge.
type Account = string

// The accounts.
const (
	// Author is the account that Docket acts as. It can write, but is no admin.
	Author Account = fake.Author
	// Reviewer can write.
	Reviewer Account = fake.Reviewer
	// Outsider can read and comment.
	Outsider Account = fake.Outsider
	// Bot is on the fakes only, and can write. On GitHub it is an app, whose login ends in "[bot]".
	Bot Account = fake.Bot
	// Copilot is on GitHub only.
	Copilot Account = fake.Copilot
)

// TokenEnv is the variable that holds Author's token.
const TokenEnv = "FORGETEST_TOKEN"

// backend is a forge, and what people do on it without Docket.
type backend interface {
	http.Handler
	Token(who Account) string
	Create() (project string)
	Fork(project string) string
	Rename(project, name string) string
	Head(project, branch string) string
	Numbers(project string) []int
	Open(project string, who Account, branch, target string, draft bool) int
	SetLabels(project string, number int, labels []string)
	RequestReview(project string, number int, by, who Account)
	Protect(project, branch string, rules Protection)
	SetDraft(project string, number int, draft bool)
	Merge(project string, number int)
	Close(project string, number int)
	Reopen(project string, number int)
	Review(project string, number int, who Account, verdict change.Verdict, body string)
	Dismiss(project string, number int, who Account)
	Comment(project string, number int, who Account, path string, line int, body string)
	SetCheck(project, commit string, check change.Check)
}

// Server is one forge as one test sees it.
type Server struct {
	*front
	tb      testing.TB
	backend backend
	kind    change.Kind
	root    string
	// aside is a second address, free of faults and counters, for the test's own reads.
	aside string
}

// Each runs a subtest for GitHub, GitLab and Gitea.
func Each(t *testing.T, test func(*testing.T, *Repo)) {
	t.Helper()
	On(t, test, change.GitHub, change.GitLab, change.Gitea)
}

// EachWatched is Each with Gerrit too, where changes can only be opened,
// made drafts, merged and closed.
func EachWatched(t *testing.T, test func(*testing.T, *Repo)) {
	t.Helper()
	On(t, test, change.GitHub, change.GitLab, change.Gitea, change.Gerrit)
}

// Story runs a feature's test on GitHub, and with the tag ship also on GitLab, Gitea
// and any more. Without it, the clients' contract vouches for those.
func Story(t *testing.T, test func(*testing.T, *Repo), more ...change.Kind) {
	t.Helper()
	kinds := []change.Kind{change.GitHub}
	if gittest.Shipping {
		kinds = append(append(kinds, change.GitLab, change.Gitea), more...)
	}
	On(t, test, kinds...)
}

// RealIfShipping returns Gitea with the tag ship, and GitHub without.
func RealIfShipping() change.Kind {
	if gittest.Shipping {
		return change.Gitea
	}
	return change.GitHub
}

// giteaTurns bounds the stories on Gitea at one time. The polls of more would leave it no time for their acts.
var giteaTurns = make(chan struct{}, 2)

// On runs a parallel subtest for each of the kinds, but for Gitea only with the tag ship.
func On(t *testing.T, test func(*testing.T, *Repo), kinds ...change.Kind) {
	t.Helper()
	for _, kind := range kinds {
		if kind == change.Gitea && !gittest.Shipping {
			continue
		}
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			if kind == change.Gitea {
				giteaTurns <- struct{}{}
				defer func() { <-giteaTurns }()
			}
			test(t, New(t, kind))
		})
	}
}

// New returns a fresh private repository whose branch main holds README.md.
// GitLab and Gerrit are served below a relative root.
func New(tb testing.TB, kind change.Kind) *Repo {
	tb.Helper()
	gittest.Need(tb, "git")
	s := &Server{tb: tb, kind: kind}
	if kind == change.Gitea {
		s.backend = newGitea(tb)
	} else {
		s.backend = fake.New(tb, kind)
	}
	s.front = &front{next: s.backend, done: tb.Context().Done()}
	s.root, s.aside = serve(tb, s.front)+fake.Root(kind), serve(tb, s.backend)+fake.Root(kind)
	return s.Sibling()
}

// NewInOrganization is New for a Gitea whose teams hide their members from each
// other: Author and Reviewer write through one each, and Outsider reads through a third.
func NewInOrganization(tb testing.TB) *Repo {
	tb.Helper()
	r := New(tb, change.Gitea)
	return r.repo(r.backend.(*gitea).createInOrganization())
}

// A test server that closes would otherwise close the default transport's
// connections, under the tests that run beside it.
func init() { http.DefaultTransport = struct{ http.RoundTripper }{http.DefaultTransport} }

func serve(tb testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return server.URL
}

// Token returns Author's token, which for Gerrit is the HTTP password.
func (s *Server) Token() string { return s.backend.Token(Author) }

// Env returns what to add to Docket's environment for it to act as Author.
func (s *Server) Env() []string { return s.EnvAs(Author) }

// EnvAs is Env for any account.
func (s *Server) EnvAs(who Account) []string {
	if s.kind == change.Gerrit {
		return []string{TokenEnv + "=" + who + ":" + s.backend.Token(who)}
	}
	return []string{TokenEnv + "=" + s.backend.Token(who)}
}

// Hosts returns the server's entry for config.toml.
func (s *Server) Hosts() map[string]hosts.Host { return s.hostsAt(s.root) }

func (s *Server) hostsAt(root string) map[string]hosts.Host {
	return map[string]hosts.Host{s.repoAt(root, "").Host: {Kind: s.kind, URL: root, TokenEnv: TokenEnv}}
}

// Config returns Hosts as TOML. It opens a table, so put it after any top-level keys.
func (s *Server) Config() string {
	return fmt.Sprintf("[hosts.%q]\nkind = %q\nurl = %q\ntoken_env = %q\n", s.repoAt(s.root, "").Host, s.kind, s.root, TokenEnv)
}

// Registry returns a new registry that knows the server and Author's token.
func (s *Server) Registry() *hosts.Registry {
	s.tb.Helper()
	return must(hosts.New(s.Hosts(), s.Env()))(s.tb)
}

func (s *Server) repoAt(root, project string) change.Repo {
	return change.Repo{Kind: s.kind, Project: project}.At(must(url.Parse(root))(s.tb))
}

// Sibling returns another fresh repository on the server.
func (s *Server) Sibling() *Repo {
	s.tb.Helper()
	return s.repo(s.backend.Create())
}

func (s *Server) repo(project string) *Repo {
	return &Repo{Server: s, Repo: s.repoAt(s.root, project), Remote: s.root + "/" + project + ".git", present: project}
}

// Client returns a new client that acts as Author.
func (r *Repo) Client() forge.Forge {
	r.tb.Helper()
	return must(r.Registry().Forge(r.tb.Context(), r.Repo))(r.tb)
}

// must ends the test if a call failed.
func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}
