// Package fake is a forge held in memory and in bare git repositories, which
// speaks the wire protocol of GitHub Enterprise Server, GitLab or Gerrit. It
// keeps the habits of each that a client could trip over.
package fake

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/domain/change"
)

// The accounts. All but Outsider and Copilot can write.
const (
	Author   = "author"
	Reviewer = "reviewer"
	Outsider = "outsider"
	// Bot is an app on GitHub and a service account on GitLab.
	Bot = "assistant"
	// Copilot reviews on GitHub, under two names.
	Copilot = "copilot"
)

var accounts = []string{Author, Reviewer, Outsider, Bot, Copilot}

func accountID(who string) int { return slices.Index(accounts, who) + 1 }

func canWrite(who string) bool { return who == Author || who == Reviewer || who == Bot }

// Root returns the relative root that a kind of forge is served below.
func Root(kind change.Kind) string {
	return map[change.Kind]string{change.GitLab: "/gitlab", change.Gerrit: "/r"}[kind]
}

// Forge is one installation.
type Forge struct {
	tb     testing.TB
	kind   change.Kind
	dir    string
	secret string
	mux    *http.ServeMux

	mu       sync.Mutex
	projects []*Project
	serial   int
	spent    int
	clock    time.Time
}

// Project is a repository.
type Project struct {
	NoDrafts, MergeQueue bool
	// CodeOwner owns every file.
	CodeOwner string
	// Denied holds parts of the paths that no token may read.
	Denied []string
	// Workflows are GitHub's runs that have no jobs, by commit.
	Workflows map[string][]Workflow
	// SkipsDrafts gives GitLab a job that runs only for requests that are ready.
	SkipsDrafts bool
	// Squash is GitLab's squash_option.
	Squash string
	// Free is the tier of GitLab that does not track who wants changes.
	Free bool

	id       int
	name     string
	former   []string
	parent   *Project
	dir      string
	branches map[string]string
	pulls    []*Pull
	checks   map[string][]change.Check
	rules    map[string]Protection
	// jobs holds every job that has run. Its id is its place, from 1.
	jobs []Job
	// trees remembers trial merges.
	trees map[string]string
}

// Pull is a request or a change.
type Pull struct {
	Locked, Conflict bool
	// Status overrides the forge's word for whether it can merge.
	Status string
	// Squash is GitLab's tick box.
	Squash bool
	// MergesMidRead makes the queue merge just before the next GraphQL read.
	MergesMidRead bool
	// Rechecks makes GitLab work out the status anew when it is asked to merge.
	Rechecks bool

	labels []string
	asked  []ask
	// readied and piped are when a draft ended, and when a pipeline was asked for.
	readied, piped             time.Time
	number                     int
	project, source            *Project
	author, title, body        string
	sourceBranch, targetBranch string
	state                      change.State
	draft, queued              bool
	removeSource               bool
	method                     change.MergeMethod
	mergeCommit                string
	created, ended             time.Time
	versions                   []version
	notes                      []*note
}

// version is a head that a request has had.
type version struct {
	commit, subject string
	at              time.Time
}

// note is a review or a comment.
type note struct {
	id int
	// thread is the id of the thread's first note.
	thread    int
	who, body string
	verdict   change.Verdict
	commit    string
	path      string
	line      int
	at        time.Time
	dismissed time.Time
	// resolver is who has resolved its thread, if anybody has.
	resolver string
	// withdrawn says that its author took back a request for changes.
	withdrawn bool
	// late says that the note of an approval is written only at the next push.
	late bool
}

// New returns an empty forge.
func New(tb testing.TB, kind change.Kind) *Forge {
	f := &Forge{tb: tb, kind: kind, dir: tb.TempDir(), secret: rand.Text(), mux: http.NewServeMux()}
	map[change.Kind]func(){change.GitHub: f.routeGitHub, change.GitLab: f.routeGitLab, change.Gerrit: f.routeGerrit}[kind]()
	return f
}

// Token returns an account's token or password.
func (f *Forge) Token(who string) string { return who + "-" + f.secret }

// now never gives the same millisecond twice.
func (f *Forge) now() time.Time {
	f.clock = f.clock.Add(time.Millisecond)
	if now := time.Now().UTC().Truncate(time.Millisecond); now.After(f.clock) {
		f.clock = now
	}
	return f.clock
}

// project finds a project by its name, a former name or its id.
func (f *Forge) project(name string) *Project {
	for _, p := range f.projects {
		if strings.EqualFold(p.name, name) || slices.Contains(p.former, name) || name == strconv.Itoa(p.id) {
			return p
		}
	}
	return nil
}

func (p *Project) pull(number int) *Pull {
	if i, found := slices.BinarySearchFunc(p.pulls, number, func(pull *Pull, n int) int { return pull.number - n }); found {
		return p.pulls[i]
	}
	return nil
}

// newestFirst returns the requests that keep accepts.
func (p *Project) newestFirst(keep func(*Pull) bool) (pulls []*Pull) {
	for _, pull := range slices.Backward(p.pulls) {
		if keep(pull) {
			pulls = append(pulls, pull)
		}
	}
	return pulls
}

func (p *Pull) head() string { return p.versions[len(p.versions)-1].commit }

// duplicate returns the open request for the same branches, if there is one.
func (p *Pull) duplicate() *Pull {
	for _, other := range p.project.pulls {
		if other.state == change.Open && other.source == p.source && other.sourceBranch == p.sourceBranch && other.targetBranch == p.targetBranch {
			return other
		}
	}
	return nil
}

func (p *Pull) hasBranches() bool {
	return p.source != nil && p.source.branches[p.sourceBranch] != "" && p.project.branches[p.targetBranch] != ""
}

func (f *Forge) open(pull *Pull) *Pull {
	pull.number = len(pull.project.pulls) + 1
	if f.kind == change.Gerrit {
		// Gerrit numbers changes across projects.
		f.serial++
		pull.number = f.serial
	}
	pull.state, pull.created = change.Open, f.now()
	pull.project.pulls = append(pull.project.pulls, pull)
	f.follow(pull)
	f.askCodeOwner(pull)
	return pull
}

func (f *Forge) end(pull *Pull, state change.State) {
	pull.state, pull.ended, pull.Locked, pull.queued = state, f.now(), false, false
}

func (f *Forge) addNote(pull *Pull, n note) *note {
	f.serial++
	n.id, n.thread, n.commit, n.at = f.serial, cmp.Or(n.thread, f.serial), pull.head(), f.now()
	pull.notes = append(pull.notes, &n)
	return &n
}

func (p *Pull) notesThat(keep func(*note) bool) []*note {
	return slices.DeleteFunc(slices.Clone(p.notes), func(n *note) bool { return !keep(n) })
}

// ResolveThreads has someone resolve every thread, or with "" opens them again.
func (p *Pull) ResolveThreads(who string) {
	for _, n := range p.notesThat(p.resolvable) {
		n.resolver = who
	}
}

func (p *Pull) resolve(thread int, who string) {
	for _, n := range p.notesThat(func(n *note) bool { return n.thread == thread }) {
		n.resolver = who
	}
}

// resolvable reports whether the note is in a thread, which on GitLab a reply makes of any comment.
func (p *Pull) resolvable(n *note) bool {
	return n.path != "" || slices.ContainsFunc(p.notes, func(other *note) bool { return other.thread == n.thread && other != n })
}
