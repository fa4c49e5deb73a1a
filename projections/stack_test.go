package projections_test

import (
	"regexp"
	"strings"
	"testing"

	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections/answer"
	"docket/projections/logtest"
	"docket/projections/query"
)

func TestARequestsStoryLeavesOutTheFlowsThatAreStackedOnIt(t *testing.T) {
	recording := logtest.Recording("prflow-restacked")
	log, _ := logOf(t, recording...)
	for _, result := range all[step.Finished](recording) {
		if result.Request != nil {
			story := must(answer.WhyRequest(t.Context(), log, result.Request.Ref))
			equal(t, story.Request.Ref, result.Request.Ref)
			equal(t, strings.Count(strings.Join(story.Answer, "\n"), "opened as"), 1)
		}
	}
}

func TestASquashsStoryNamesItsGrantOnceAndEndsWithTheMerge(t *testing.T) {
	recording := logtest.Recording("prflow-merge")
	log, _ := logOf(t, recording...)
	told := must(answer.WhyCommit(t.Context(), log, all[prflow.Ended](recording)[0].Commit, nil)).Answer
	equal(t, strings.Count(strings.Join(told, "\n"), "granted a PR flow"), 1)
	contains(t, told[len(told)-1], "Docket merged the request")
}

func TestEachActionHasAShortPlainKind(t *testing.T) {
	for _, name := range strings.Fields("prflow-merge prflow-steps prflow-order prflow-rerun journal-unpermitted watch-troubles") {
		log, _ := logOf(t, logtest.Recording(name)...)
		for _, action := range must(answer.Actions(t.Context(), log, must(log.List(t.Context(), query.Filter{})), true)) {
			if !regexp.MustCompile(`^[a-z]{3,9}$`).MatchString(action.Kind) {
				t.Errorf("%s is of the kind %q", action.Last.Type, action.Kind)
			}
		}
	}
}
