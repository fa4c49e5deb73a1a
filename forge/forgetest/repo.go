package forgetest

import (
	"encoding/base64"
	"fmt"
	"slices"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest/internal/fake"
	"docket/forge/hosts"
	"docket/forge/local/gittest"
)

// Repo is a repository on a Server. Its methods do what people would do, and
// end the test when they fail.
type Repo struct {
	change.Repo
	*Server
	// Remote is the address for git.
	Remote string

	// present differs from Project after a rename.
	present string
	scratch *gittest.Repo
}

// Clone returns the folder of a new clone, in which git fetches and pushes as Author.
func (r *Repo) Clone() string {
	r.tb.Helper()
	clone := gittest.New(r.tb)
	r.Authorize(clone.Dir)
	clone.Git("config", "user.name", "Author")
	clone.Git("config", "user.email", "author@example.com")
	clone.Git("remote", "add", "origin", r.Remote)
	clone.Git("fetch", "--quiet", "origin")
	clone.Git("remote", "set-head", "origin", "main")
	clone.Git("checkout", "--quiet", "-B", "main", "--track", "origin/main")
	return clone.Dir
}

// Authorize lets git in the repository at dir reach the server as Author.
func (s *Server) Authorize(dir string) {
	s.tb.Helper()
	gittest.At(s.tb, dir).Git("config", "http."+s.root+"/.extraHeader", s.gitHeader(Author))
}

func (s *Server) gitHeader(who Account) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(who+":"+s.backend.Token(who)))
}

// Fork returns Author's fork.
func (r *Repo) Fork() *Repo { return r.repo(r.backend.Fork(r.present)) }

// Rename changes the last part of the repository's name. The handle keeps the old one.
func (r *Repo) Rename(name string) { r.present = r.backend.Rename(r.present, name) }

// Head returns the commit of a branch, or "" if there is no such branch.
func (r *Repo) Head(branch string) string { return r.backend.Head(r.present, branch) }

// Push commits one file to a branch, which starts from main if it is new, and
// returns the commit.
func (r *Repo) Push(who Account, branch, path, content string) string {
	r.tb.Helper()
	if r.scratch == nil {
		r.scratch = gittest.New(r.tb)
	}
	git, remote, login, start := r.scratch.Git, r.aside+"/"+r.present+".git", "http.extraHeader="+r.gitHeader(who), branch
	if r.Head(branch) == "" {
		start = "main"
	}
	git("-c", login, "fetch", "--quiet", remote, start)
	git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	r.scratch.Write(path, content)
	git("add", "--", path)
	git("commit", "--quiet", "--message=Change "+path, fmt.Sprintf("--author=%s <%[1]s@example.com>", who))
	git("-c", login, "push", "--quiet", remote, "HEAD:refs/heads/"+branch)
	return git("rev-parse", "HEAD")
}

// Open opens a request from a branch into main, as Author. A branch that does
// not exist is pushed first.
func (r *Repo) Open(branch string) change.Ref {
	r.tb.Helper()
	return r.OpenAs(Author, branch, "main", false)
}

// OpenAs is Open for any account that can write, and any target.
func (r *Repo) OpenAs(who Account, branch, target string, draft bool) change.Ref {
	r.tb.Helper()
	if r.Head(branch) == "" {
		r.Push(who, branch, branch+".txt", branch+"\n")
	}
	return r.Ref(r.backend.Open(r.present, who, branch, target, draft))
}

// Label replaces a request's labels.
func (r *Repo) Label(number int, names ...string) { r.backend.SetLabels(r.present, number, names) }

// Unlabel removes a request's labels.
func (r *Repo) Unlabel(number int) { r.Label(number) }

// RequestReview asks someone for a review. On GitHub, a name that is no account's is a team's.
func (r *Repo) RequestReview(by Account, number int, who Account) {
	r.backend.RequestReview(r.present, number, by, who)
}

// CodeOwner makes someone the owner of every file, whom GitHub and Gitea then ask
// for a review once a request is ready. On Gitea it pushes to main.
func (r *Repo) CodeOwner(who Account) {
	r.tb.Helper()
	if r.Kind == change.Gitea {
		r.Push(Reviewer, "main", ".gitea/CODEOWNERS", ".* @"+who+"\n")
		return
	}
	r.fake().EditProject(r.present, func(p *fake.Project) { p.CodeOwner = who })
}

// Protection is what a branch demands of a request. GitLab cannot name checks,
// and demands a pipeline instead.
type Protection = fake.Protection

// Protect sets what a branch demands. Call it once for a branch.
func (r *Repo) Protect(branch string, rules Protection) { r.backend.Protect(r.present, branch, rules) }

// SetDraft makes a request a draft, or ready.
func (r *Repo) SetDraft(number int, draft bool) { r.backend.SetDraft(r.present, number, draft) }

// Merge merges a request, also one that is locked or in a merge queue.
func (r *Repo) Merge(number int) { r.backend.Merge(r.present, number) }

// Close closes a request without merging it.
func (r *Repo) Close(number int) { r.backend.Close(r.present, number) }

// Reopen opens a closed request again.
func (r *Repo) Reopen(number int) { r.backend.Reopen(r.present, number) }

// Approve approves the request's head.
func (r *Repo) Approve(who Account, number int) {
	r.backend.Review(r.present, number, who, change.Approved, "")
}

// RequestChanges reviews the request's head and asks for changes.
func (r *Repo) RequestChanges(who Account, number int, body string) {
	r.backend.Review(r.present, number, who, change.ChangesRequested, body)
}

// Dismiss sets aside someone's request for changes.
func (r *Repo) Dismiss(who Account, number int) { r.backend.Dismiss(r.present, number, who) }

// Comment comments on the request as a whole.
func (r *Repo) Comment(who Account, number int, body string) {
	r.backend.Comment(r.present, number, who, "", 0, body)
}

// CommentOnLine starts a thread on a line of a file that the request changes.
func (r *Repo) CommentOnLine(who Account, number int, path string, line int, body string) {
	r.backend.Comment(r.present, number, who, path, line, body)
}

// SetCheck reports a check's result for a commit, replacing one of the same name.
func (r *Repo) SetCheck(commit string, check change.Check) {
	r.backend.SetCheck(r.present, commit, check)
}

// Requests returns every request, oldest first.
func (r *Repo) Requests() (requests []change.Snapshot) {
	r.tb.Helper()
	for _, number := range r.backend.Numbers(r.present) {
		requests = append(requests, r.Request(number))
	}
	return requests
}

// Request returns one request as it is now. Faults and counters do not apply.
func (r *Repo) Request(number int) change.Snapshot {
	r.tb.Helper()
	snapshot := must(r.observer().Snapshot(r.tb.Context(), number))(r.tb)
	snapshot.Ref = r.Ref(number)
	snapshot.URL = snapshot.Ref.URL()
	return snapshot
}

func (r *Repo) observer() forge.Forge {
	registry := must(hosts.New(r.hostsAt(r.aside), r.Env()))(r.tb)
	return must(registry.Forge(r.tb.Context(), r.repoAt(r.aside, r.present)))(r.tb)
}

// Answers returns what Author has written on a request.
func (r *Repo) Answers(number int) []change.Comment {
	r.tb.Helper()
	return slices.DeleteFunc(r.Request(number).Comments, func(p change.Comment) bool { return p.Author.Login != Author })
}
