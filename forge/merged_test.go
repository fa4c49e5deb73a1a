package forge_test

import (
	"errors"
	"testing"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/forgetest"
)

func TestAMergedRequestKeepsTheHeadThatMerged(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		ctx, client, number := t.Context(), r.Client(), r.Open("a/topic").Number
		merged := r.Push(forgetest.Reviewer, "a/topic", "more.txt", "more\n")
		r.Merge(number)
		later := r.Push(forgetest.Reviewer, "a/topic", "later.txt", "later\n")
		equal(t, "the branch's tip", must(client.Tip(ctx, "a/topic"))(t), later)
		equal(t, "as found", must(client.Find(ctx, change.Branches{Source: "a/topic"}))(t)[0].Head, merged)
		equal(t, "as polled", must(r.Client().Poll(ctx, []int{number}))(t)[number].Head, merged)
	})
}

func TestNamesAreVettedBeforeAnythingIsOpened(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, r *forgetest.Repo) {
		refused := func(reviewers, labels []string) bool {
			err := r.Client().Vet(t.Context(), reviewers, labels)
			equal(t, "another failure", err != nil && !errors.Is(err, forge.ErrRefused), false)
			return err != nil
		}
		r.Label(r.Open("topic").Number, "docs")
		equal(t, "known names", refused([]string{forgetest.Reviewer}, []string{"Docs"}), false)
		equal(t, "an unknown reviewer", refused([]string{"nobody"}, nil), true)
		equal(t, "squashing", r.Client().VetMethod(t.Context(), change.MethodSquash), nil)
		equal(t, "an unknown label", refused(nil, []string{"new"}), r.Kind == change.Gitea)
	})
}
