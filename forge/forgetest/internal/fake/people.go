package fake

import (
	"fmt"
	"path"
	"strings"
	"time"

	"docket/domain/change"
)

// EditProject changes a project while no call is being served.
func (f *Forge) EditProject(name string, edit func(*Project)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit(f.project(name))
}

// EditPull changes a request while no call is being served.
func (f *Forge) EditPull(project string, number int, edit func(*Pull)) {
	f.EditProject(project, func(p *Project) {
		if p.pull(number) == nil {
			f.tb.Fatalf("%s has no request %d", project, number)
		}
		edit(p.pull(number))
	})
}

// Create adds a project and returns its name.
func (f *Forge) Create() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	layout := map[change.Kind]string{change.GitHub: "owner/project-%d", change.GitLab: "group/sub/project.%d", change.Gerrit: "tools/project-%d"}[f.kind]
	return f.addProject(fmt.Sprintf(layout, len(f.projects)+1), nil).name
}

// Fork forks a project for Author and returns the fork's name.
func (f *Forge) Fork(project string) (name string) {
	f.EditProject(project, func(p *Project) { name = f.addProject(Author+"/"+path.Base(project), p).name })
	return name
}

// Rename changes the last part of a project's name and returns the whole.
func (f *Forge) Rename(project, last string) string {
	name := path.Join(path.Dir(project), last)
	f.EditProject(project, func(p *Project) { p.name, p.former = name, append(p.former, p.name) })
	return name
}

// Head returns a branch's commit, or "".
func (f *Forge) Head(project, branch string) (commit string) {
	f.EditProject(project, func(p *Project) { commit = p.branches[branch] })
	return commit
}

// Numbers lists a project's requests.
func (f *Forge) Numbers(project string) (numbers []int) {
	f.EditProject(project, func(p *Project) { numbers = each(p.pulls, func(pull *Pull) int { return pull.number }) })
	return numbers
}

// Open opens a request.
func (f *Forge) Open(project, who, branch, target string, draft bool) (number int) {
	f.EditProject(project, func(p *Project) {
		number = f.open(&Pull{project: p, source: p, author: who, title: "Change " + branch, sourceBranch: branch, targetBranch: target, draft: draft}).number
	})
	return number
}

// OpenMany opens n requests from new branches that share an empty commit.
func (f *Forge) OpenMany(project string, n int) []int {
	var branches []string
	f.EditProject(project, func(p *Project) {
		commit := f.git(p, "Change nothing", "commit-tree", "main^{tree}", "-p", "main")
		var updates strings.Builder
		for i := range n {
			branches = append(branches, fmt.Sprintf("many-%d", len(p.pulls)+i))
			fmt.Fprintf(&updates, "create refs/heads/%s %s\n", branches[i], commit)
		}
		f.git(p, updates.String(), "update-ref", "--stdin")
		f.readBranches(p)
	})
	return each(branches, func(branch string) int { return f.Open(project, Author, branch, "main", false) })
}

// SetDraft makes a request a draft, or ready.
func (f *Forge) SetDraft(project string, number int, draft bool) {
	f.EditPull(project, number, func(p *Pull) { f.setDraft(p, draft) })
}

// Merge merges a request.
func (f *Forge) Merge(project string, number int) {
	f.EditPull(project, number, func(p *Pull) { f.merge(p, change.MethodMerge) })
}

// Close closes a request.
func (f *Forge) Close(project string, number int) {
	f.EditPull(project, number, func(p *Pull) { f.end(p, change.Closed) })
}

// Reopen opens a closed request again.
func (f *Forge) Reopen(project string, number int) {
	f.EditPull(project, number, func(p *Pull) { p.state, p.ended = change.Open, time.Time{} })
}

// Review gives a verdict on the head.
func (f *Forge) Review(project string, number int, who string, verdict change.Verdict, body string) {
	f.EditPull(project, number, func(p *Pull) { f.addNote(p, note{who: who, verdict: verdict, body: body}) })
}

// Dismiss sets aside someone's requests for changes.
func (f *Forge) Dismiss(project string, number int, who string) {
	f.EditPull(project, number, func(p *Pull) {
		for _, n := range p.notesThat(func(n *note) bool { return n.who == who && n.verdict == change.ChangesRequested }) {
			n.dismissed = f.now()
		}
	})
}

// Comment comments on a line, or with no file on the whole.
func (f *Forge) Comment(project string, number int, who, file string, line int, body string) {
	f.EditPull(project, number, func(p *Pull) { f.addNote(p, note{who: who, path: file, line: line, body: body}) })
}

// SetCheck replaces a commit's check of the same name.
func (f *Forge) SetCheck(project, commit string, check change.Check) {
	f.EditProject(project, func(p *Project) {
		p.report(commit, Job{Check: check})
	})
}

// SetLabels replaces a request's labels.
func (f *Forge) SetLabels(project string, number int, labels []string) {
	f.EditPull(project, number, func(p *Pull) { p.labels = labels })
}

// RequestReview asks an account, or on GitHub a team, for a review.
func (f *Forge) RequestReview(project string, number int, by, who string) {
	f.EditPull(project, number, func(p *Pull) { f.ask(p, ask{by: by, who: who}) })
}

// Protect sets what a branch demands.
func (f *Forge) Protect(project, branch string, rules Protection) {
	f.EditProject(project, func(p *Project) { p.rules[branch] = rules })
}

// WithdrawVerdict takes back someone's requests for changes, as they can on GitLab.
func (p *Pull) WithdrawVerdict(who string) {
	for _, n := range p.notes {
		n.withdrawn = n.withdrawn || n.who == who && n.verdict == change.ChangesRequested
	}
}

// DelayLastNote keeps GitLab from noting the last approval until after the next push.
func (p *Pull) DelayLastNote() { p.notes[len(p.notes)-1].late = true }
