package prflow_test

import (
	"slices"
	"strings"
	"testing"

	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func (s *story) calls(part string) int {
	return len(slices.DeleteFunc(s.forge.Calls(), func(call string) bool { return !strings.Contains(call, part) }))
}

func TestAQuietFlowSpendsNoQuotaAndMergesOnOneFreshRead(t *testing.T) {
	gittest.Long(t)
	s := newClocked(t)
	s.say(flow("ready"))
	s.setCheck(change.Passed)
	// With a thread, every full read costs quota.
	s.forge.CommentOnLine(forgetest.Outsider, 1, "greeting.txt", 1, "Nice.")
	s.forge.RequestReview(forgetest.Author, 1, forgetest.Reviewer)
	s.passUntil("the hand-over", func() bool { return s.state().HandedOver != nil })
	quota, polls := -1, 0
	s.passUntil("five polls in a row that are free", func() bool {
		if spent := s.forge.QuotaSpent(); spent != quota {
			quota, polls = spent, s.calls("/reviews")
		}
		return s.calls("/reviews") > polls+5
	})
	s.forge.Approve(forgetest.Reviewer, 1)
	before := s.calls("graphql")
	s.passUntil("the merge", func() bool { return s.state().Ended != nil })
	s.equal("queries, of which the merge makes one for the queue", s.calls("graphql")-before, 2)
}
