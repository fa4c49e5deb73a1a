// Package forge says what Docket needs from a code host. The packages below it
// provide that for each kind of host, and package hosts picks the right one.
//
// Every client is bound to one repository and is safe for concurrent use. Any
// call can fail with ErrAuth, ErrNotFound, ErrRateLimited or ErrTransient, and
// any write also with ErrRefused or ErrUnknownOutcome. No call is repeated
// unless the forge has said that it did nothing.
package forge

import (
	"context"
	"io"

	"docket/domain/change"
)

// Poller follows many changes of one repository.
type Poller interface {
	// Poll returns the given changes by number, leaving out those that do not
	// exist. Its cost grows with pages of results, not with numbers.
	Poll(ctx context.Context, numbers []int) (map[int]change.Request, error)
}

// Opener finds and opens requests.
type Opener interface {
	// Describe reads the repository's facts.
	Describe(ctx context.Context) (Repository, error)
	// Tip returns the commit of a branch. It costs no quota while that stays the same.
	Tip(ctx context.Context, branch string) (string, error)
	// Find returns the open and merged requests for the branches, newest
	// first. An empty Target matches every target.
	Find(ctx context.Context, branches change.Branches) ([]change.Request, error)
	// Holding returns the open requests that hold any of the commits, which come
	// oldest first. It may cost a call for each commit, so it looks at the oldest fifty.
	Holding(ctx context.Context, commits []string) ([]change.Overlap, error)
	// Onto returns the open requests that target a branch.
	Onto(ctx context.Context, branch string) ([]change.Request, error)
	// Preview says what Create would send, without calling the forge.
	Preview(proposal change.Proposal) Preview
	// Vet fails with ErrRefused if the forge is known not to take one of the reviewers or labels. It changes nothing.
	Vet(ctx context.Context, reviewers, labels []string) error
	// Create opens a request, or fails with ErrDuplicate. Where drafts are not
	// supported it opens an ordinary one, whose Draft is false.
	Create(ctx context.Context, proposal change.Proposal) (change.Request, error)
}

// Reviews reads and answers what people say about a request.
type Reviews interface {
	// Snapshot reads the request and all that bears on merging it.
	Snapshot(ctx context.Context, number int) (change.Snapshot, error)
	// Self returns the account that the client acts as.
	Self(ctx context.Context) (change.User, error)
	// Access says whether the user can write, and is a bot. It may draw on the
	// reviews that Snapshot has read.
	Access(ctx context.Context, user change.User) (change.Access, error)
	// Answer posts body in the comment's thread, or on the request as a whole if
	// the comment has none. An HTML comment in body is kept but not displayed.
	Answer(ctx context.Context, number int, comment change.Comment, body string) error
	// Resolve marks a comment's thread resolved. Gitea, which never demands that, refuses.
	Resolve(ctx context.Context, number int, comment change.Comment) error
	// AskReview asks logins, and teams given as "organization/team", beside those who
	// have been asked. One who has reviewed is asked again.
	AskReview(ctx context.Context, number int, reviewers []string) error
}

// CI reads and retries the jobs behind checks, which must have a Job.
type CI interface {
	// Failure says where a check of the commit head failed.
	Failure(ctx context.Context, head string, check change.Check) (change.Failure, error)
	// Log copies a job's log as it arrives, or fails with ErrNotFound if there is none.
	Log(ctx context.Context, head string, check change.Check, to io.Writer) error
	// Rerun starts the failed jobs of the check's Run again, once all its jobs have ended.
	Rerun(ctx context.Context, head string, check change.Check) error
}

// Finisher takes a request from draft to merge.
type Finisher interface {
	// Update replaces the title and the description, each unless it is empty.
	// A draft stays a draft.
	Update(ctx context.Context, number int, title, description string) error
	// AddLabels keeps the labels that are there. GitHub and GitLab create one that
	// the repository lacks, and Gitea refuses it.
	AddLabels(ctx context.Context, number int, labels []string) error
	// Retarget changes the branch that the request is to be merged into.
	Retarget(ctx context.Context, number int, target string) error
	// MarkReady ends a draft. It does nothing to a request that is ready.
	MarkReady(ctx context.Context, number int) error
	// VetMethod fails with ErrRefused if the repository is known not to merge that way.
	VetMethod(ctx context.Context, method change.MergeMethod) error
	// Merge merges the request, or puts it in the target's merge queue. It
	// fails with ErrHeadMoved unless head is still the request's head. It
	// applies none of Docket's rules and never arranges a merge for later.
	Merge(ctx context.Context, number int, head string, method change.MergeMethod) (Merge, error)
}

// Forge is all that GitHub, GitLab and Gitea offer. Gerrit is only a Poller.
type Forge interface {
	Poller
	Opener
	Reviews
	CI
	Finisher
}

// Queue is a Forge whose Merge may join a merge queue.
type Queue interface {
	// Dequeue takes the request out of the merge queue.
	Dequeue(ctx context.Context, number int) error
}

// Glancer is a Forge on which a Snapshot can cost quota although nothing has changed.
type Glancer interface {
	// Glance reads the part of a Snapshot that is free while it stays the same. That shows
	// any change but those of a thread's resolution and of a place in a merge queue.
	Glance(ctx context.Context, number int) (change.Snapshot, error)
}

// Skimmer is a Poller that keeps its replies, and so keeps less if it is asked for less.
type Skimmer interface {
	// Skim is Poll, except that of an open request it may give only Ref, State and Draft.
	Skim(ctx context.Context, numbers []int) (map[int]change.Request, error)
}

// Repository is what a forge says about a repository.
type Repository struct {
	// Project is the present name, which differs from the one asked for after a rename.
	Project       string
	DefaultBranch string
	// Parent is the repository that this one was forked from, or nil.
	Parent *Repository
}

// Preview is a request's exact text and the call that would open it. Giving
// that text to Create or Preview again leaves it as it is.
type Preview struct {
	Title       string
	Description string
	// Call is one line with the method, the address and the other fields.
	Call string
}

// Merge is the result of a merge that the forge accepted.
type Merge struct {
	// Queued says that the request is in a merge queue and has not merged yet.
	Queued bool
	// Commit is the merge or squash commit, if the forge has named it yet.
	Commit string
}
