package github

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	api "github.com/google/go-github/v66/github"

	"docket/domain/change"
)

func mergeability(pr *api.PullRequest) change.Mergeability {
	switch state := pr.GetMergeableState(); {
	case pr.Mergeable == nil, state == "unknown":
		return change.Undecided
	case !pr.GetMergeable(), state == "dirty":
		return change.Conflicting
	case state == "behind":
		return change.Behind
	case state == "clean", state == "has_hooks", state == "unstable":
		return change.Mergeable
	}
	return change.Blocked
}

// settle corrects the merge state by what GraphQL knows.
func settle(snapshot *change.Snapshot, pull graphPull) {
	stopped := snapshot.Mergeability == change.Blocked || snapshot.Mergeability == change.Behind
	switch {
	// GraphQL is read last, and its word on the queue must go with its word on the state.
	case pull.State == "MERGED":
		snapshot.State, snapshot.MergeCommit = change.Merged, cmp.Or(pull.MergeCommit.Oid, snapshot.MergeCommit)
	case pull.State == "CLOSED":
		snapshot.State = change.Closed
	case pull.HeadRefOid != snapshot.Head:
		snapshot.Mergeability, snapshot.Blocker = change.Undecided, "its head has just moved"
	case snapshot.Mergeability == change.Mergeable:
		snapshot.Blocker = ""
	// The state is about a direct merge, which a queue forbids. The queue itself
	// refuses what it cannot take.
	case stopped && pull.IsMergeQueueEnabled && !snapshot.Draft:
		snapshot.Mergeability, snapshot.Blocker = change.Mergeable, ""
	case snapshot.Blocker == "blocked":
		snapshot.Blocker = cmp.Or(strings.Join(causes(snapshot, pull), "; "), snapshot.Blocker)
	}
}

// causes names what lies behind the state "blocked". Not every token may read
// whether threads must be resolved, so they are named when nothing else explains it.
func causes(snapshot *change.Snapshot, pull graphPull) (found []string) {
	if snapshot.NeedsApproval {
		found = append(found, "it needs an approval")
	} else if pull.ReviewDecision == "CHANGES_REQUESTED" {
		found = append(found, "changes were requested")
	}
	for _, name := range missingChecks(snapshot) {
		found = append(found, fmt.Sprintf("the required check %q has not reported", name))
	}
	for _, check := range snapshot.Checks {
		if check.State != change.Passed && slices.Contains(snapshot.RequiredChecks, check.Name) {
			found = append(found, fmt.Sprintf("the required check %q has not passed", check.Name))
		}
	}
	if found == nil && slices.ContainsFunc(pull.ReviewThreads.Nodes, func(t graphThread) bool { return !t.IsResolved }) {
		return []string{"a thread is unresolved"}
	}
	return found
}
