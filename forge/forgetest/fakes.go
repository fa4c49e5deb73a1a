package forgetest

import (
	"docket/domain/change"
	"docket/forge/forgetest/internal/fake"
	"docket/forge/local/gittest"
)

func (s *Server) fake() *fake.Forge {
	s.tb.Helper()
	f, ok := s.backend.(*fake.Forge)
	if !ok {
		s.tb.Fatal("only a fake forge can do that")
	}
	return f
}

// OpenMany quickly opens n requests that share one commit. Fakes only.
func (r *Repo) OpenMany(n int) (refs []change.Ref) {
	for _, number := range r.fake().OpenMany(r.present, n) {
		refs = append(refs, r.Ref(number))
	}
	return refs
}

// Bare returns the repository that the forge keeps, for reading. Fakes only.
func (r *Repo) Bare() (bare *gittest.Repo) {
	r.fake().EditProject(r.present, func(p *fake.Project) { bare = gittest.At(r.tb, p.Dir()) })
	return bare
}

// DisableDrafts makes GitHub refuse drafts, as on some plans.
func (r *Repo) DisableDrafts() {
	r.fake().EditProject(r.present, func(p *fake.Project) { p.NoDrafts = true })
}

// EnableMergeQueue gives main a merge queue on GitHub, or a merge train on
// GitLab. A queued request stays there until Merge.
func (r *Repo) EnableMergeQueue() {
	r.fake().EditProject(r.present, func(p *fake.Project) { p.MergeQueue = true })
}

// Lock puts a request in GitLab's state "locked", until it is merged or closed.
func (r *Repo) Lock(number int) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.Locked = true })
}

// SetConflict makes a fake report a conflict. Fakes also notice real ones.
func (r *Repo) SetConflict(number int, conflict bool) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.Conflict = conflict })
}

// SetMergeStatus makes a fake report this mergeable_state or
// detailed_merge_status. An empty status restores the true one.
func (r *Repo) SetMergeStatus(number int, status string) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.Status = status })
}

// ResolveThreads has Reviewer resolve every thread of a request. Fakes only.
func (r *Repo) ResolveThreads(number int) { r.ResolveThreadsAs(Reviewer, number) }

// ResolveThreadsAs is ResolveThreads for any account. With "" it opens them again.
func (r *Repo) ResolveThreadsAs(who Account, number int) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.ResolveThreads(who) })
}

// Deny makes GitHub refuse every token the paths that hold one of the parts,
// as it refuses a fine-grained one "/check-runs".
func (r *Repo) Deny(parts ...string) {
	r.fake().EditProject(r.present, func(p *fake.Project) { p.Denied = parts })
}

// SetWorkflow gives a commit on GitHub one run of Actions that has no jobs.
func (r *Repo) SetWorkflow(commit, name, status, conclusion string) {
	r.fake().EditProject(r.present, func(p *fake.Project) {
		p.Workflows[commit] = []fake.Workflow{{Name: name, Status: status, Conclusion: conclusion}}
	})
}

// MergeMidRead makes GitHub's queue merge a request just before the next GraphQL read.
func (r *Repo) MergeMidRead(number int) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.MergesMidRead = true })
}

// SkipDrafts gives GitLab the job "test", which runs only for a request that is ready.
func (r *Repo) SkipDrafts() {
	r.fake().EditProject(r.present, func(p *fake.Project) { p.SkipsDrafts = true })
}

// AlwaysSquash makes a project on GitLab require squashing.
func (r *Repo) AlwaysSquash() {
	r.fake().EditProject(r.present, func(p *fake.Project) { p.Squash = "always" })
}

// TickSquash ticks a request's box for squashing on GitLab.
func (r *Repo) TickSquash(number int) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.Squash = true })
}

// UseFreeTier keeps GitLab from saying who still wants changes.
func (r *Repo) UseFreeTier() {
	r.fake().EditProject(r.present, func(p *fake.Project) { p.Free = true })
}

// Withdraw takes back a request for changes on GitLab, which leaves no note.
func (r *Repo) Withdraw(who Account, number int) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.WithdrawVerdict(who) })
}

// ApproveWithLateNote approves on a GitLab that writes the note only after the next push.
func (r *Repo) ApproveWithLateNote(who Account, number int) {
	r.Approve(who, number)
	r.fake().EditPull(r.present, number, (*fake.Pull).DelayLastNote)
}

// RecheckAtMerge makes GitLab's status return to "checking" when it is next asked to merge.
func (r *Repo) RecheckAtMerge(number int) {
	r.fake().EditPull(r.present, number, func(p *fake.Pull) { p.Rechecks = true })
}
