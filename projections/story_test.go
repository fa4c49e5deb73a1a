package projections_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/answer"
	"docket/projections/logtest"
	"docket/projections/query"
)

func TestWhyFollowsACommitFromItsProposalToAMergeOnTheForge(t *testing.T) {
	run := logtest.Recording("herald-request")
	_, store := logOf(t, run...)
	built, request := all[step.Built](run), *all[step.Finished](run)[3].Request
	request.State, request.MergeCommit = change.Merged, strings.Repeat("5", 40)
	write(t, store, "watch/terminal", run[len(run)-1], watch.Merged{Request: request})
	bothLogs(t, store, func(t *testing.T, log *query.Log) {
		story := must(answer.WhyCommit(t.Context(), log, built[0].Commit[:7], nil))
		equal(t, story.Answer, []string{
			`Committed by Docket. The user approved it with "do all of it", as judged by the model.`,
			`Pushed by Docket and opened as owner/project-1 #1. The user approved it with "open it", as judged by the model.`,
			"The request was merged on the forge. Docket has no record of who did it.",
		})
		equal(t, strings.Count(fmt.Sprint(types(story.Events)), "step.built"), 1)

		squash := must(answer.WhyCommit(t.Context(), log, request.MergeCommit, nil))
		contains(t, squash.Answer, "This is the commit that merged owner/project-1 #1.")
		equal(t, strings.Count(fmt.Sprint(types(squash.Events)), "step.built"), 2)
		equal(t, types(must(answer.WhyRequest(t.Context(), log, request.Ref)).Events), types(squash.Events))

		_, err := answer.WhyCommit(t.Context(), log, all[herald.Proposed](run)[0].Steps[0].Commit.Parent, nil)
		equal(t, domain.RefusalCode(err), "no-record")
		_, err = answer.WhyRequest(t.Context(), log, request.Ref.Ref(2))
		equal(t, domain.RefusalCode(err), "no-record")
	})
}

func TestWhyClaimsNoMoreThanTheLogShows(t *testing.T) {
	unpushed := through("prflow-merge", "step.finished", 4)
	log, store := logOf(t, unpushed...)
	story := must(answer.WhyCommit(t.Context(), log, all[step.Built](unpushed)[1].Commit, nil))
	equal(t, types(story.Events), []string{"prflow.granted", "prflow.planned", "step.attempted", "step.built", "step.finished"})

	foreign := strings.Repeat("f", 40)
	write(t, store, unpushed[1].Stream, unpushed[1], prflow.Pushed{Head: foreign, Foreign: true})
	contains(t, must(answer.WhyCommit(t.Context(), log, foreign, nil)).Answer[0], "no record of who made")

	crashed := through("herald-own-words", "step.built", 1)
	logtest.Add(store, crashed...)
	contains(t, must(answer.WhyCommit(t.Context(), log, all[step.Built](crashed)[0].Commit, nil)).Answer[0], "not known to be on its branch")
}

func TestWhyGivesDocketOnlyTheMergesThatWereItsOwn(t *testing.T) {
	flow := through("prflow-merge", "prflow.attempted", 4)
	request := *all[step.Finished](flow)[2].Request
	request.State = change.Merged
	for want, result := range map[string][]domain.Event{
		"result is not known":  nil,
		"no record of who did": {prflow.Finished{Act: step.KindMerge, Outcome: step.Failed}},
		"in the merge queue":   {prflow.Finished{Act: step.KindMerge, Outcome: step.Done, Queued: true}},
	} {
		log, store := logOf(t, flow...)
		write(t, store, flow[1].Stream, flow[1], result...)
		write(t, store, "watch/terminal", flow[1], watch.Merged{Request: request})
		contains(t, must(answer.WhyRequest(t.Context(), log, request.Ref)).Answer, want)
	}
}

func TestWhySaysWhatLetAnAgentsOwnCommitThrough(t *testing.T) {
	flow := through("prflow-merge", "prflow.granted", 1)
	log, store := logOf(t, flow...)
	for i, c := range []struct {
		events []domain.Event
		want   string
	}{
		{[]domain.Event{guard.Asked{}, guard.Answered{Answer: guard.Allowed}}, "allowed it once, in a dialog"},
		{[]domain.Event{guard.Passed{Ground: policy.UnderGrant}}, "granted a PR flow on docket/greeting"},
		{[]domain.Event{guard.Passed{Ground: policy.AsJob}}, "background job"},
		{[]domain.Event{guard.Passed{Ground: policy.InWarnMode}}, "set to warn"},
	} {
		id := fmt.Sprintf("abcdef0%033d", i)
		write(t, store, fmt.Sprint("guard/", i), flow[0], append(c.events, guard.Finished{Commits: []string{id}})...)
		contains(t, must(answer.WhyCommit(t.Context(), log, id, nil)).Answer, c.want)
	}
	_, err := answer.WhyCommit(t.Context(), log, "abcdef0", nil)
	equal(t, domain.RefusalCode(err), "ambiguous")
}

func TestASessionsFlowsAreToldApart(t *testing.T) {
	first := logtest.Recording("prflow-merge")
	log, store := logOf(t, first...)
	write(t, store, first[1].Stream, first[1], prflow.Granted{By: "flag", Branch: "second"}, prflow.Ended{Why: prflow.SwitchedOff})
	story := must(answer.WhyCommit(t.Context(), log, all[step.Built](first)[1].Commit, nil))
	contains(t, story.Answer, "in a dialog", "Docket merged the request (squash) under the grant: approved by reviewer.")
	equal(t, slices.ContainsFunc(story.Events, func(e projections.Entry) bool { return e.Seq > int64(len(first)) }), false)
}

func TestShowGivesTheStateAtAnEvent(t *testing.T) {
	run := logtest.Recording("herald-request")
	log, _ := logOf(t, run...)
	id := projections.Entry{Record: run[0]}.Begins()
	for at, want := range map[int64]string{1: "planning the commit stage", 4: "awaits approval", 8: "approved, 1 of 2 steps", 0: "Herald completed"} {
		contains(t, must(answer.Show(t.Context(), log, id, at)).Streams[0].Standing(noon), want)
		contains(t, must(answer.Show(t.Context(), log, run[0].Session, at)).Streams[0].Standing(noon), want)
	}
	proposal := all[herald.Proposed](run)[1].ID
	equal(t, must(answer.Show(t.Context(), log, proposal, 13)).Proposal.Allowed, false)
	equal(t, must(answer.Show(t.Context(), log, strings.ToUpper(proposal), 0)).Proposal.Complete(), true)
	_, err := answer.Show(t.Context(), log, proposal, 3)
	equal(t, domain.RefusalCode(err), "not-yet")
	for _, unknown := range []string{"proposal", "", "?!", "999", strings.Repeat("a ", 500)} {
		_, err = answer.Show(t.Context(), log, unknown, 0)
		equal(t, domain.RefusalCode(err), "no-record")
	}
}

func TestInbox(t *testing.T) {
	flow, week := through("prflow-merge", "prflow.reviewed", 1), answer.InboxSpan
	request := *all[step.Finished](flow)[2].Request
	for name, c := range map[string]struct {
		log    []eventstore.Record
		stream string
		more   domain.Event
		dead   bool
		later  time.Duration
		want   string
	}{
		"a proposal":               {log: through("herald-request", "herald.proposed", 1), want: "waiting Approve or decline commit: Add a"},
		"an approved proposal":     {log: through("herald-request", "herald.approved", 1)},
		"a proposal in a dead Pi":  {log: through("herald-request", "herald.proposed", 1), dead: true, want: "blocked Not done: commit: Add a"},
		"an interrupted run":       {log: through("herald-crash", "herald.ended", 1), want: "/herald resume"},
		"a resumed run":            {log: logtest.Recording("herald-crash")},
		"a question":               {log: through("guard-undo", "guard.asked", 1), want: "waiting Allow or block git reset --hard"},
		"a forgotten question":     {log: through("guard-undo", "guard.asked", 1), later: week},
		"an answered question":     {log: logtest.Recording("guard-undo")},
		"Claude Code's question":   {log: flow[:1], stream: "guard/x", more: guard.Asked{Subject: guard.Subject{Via: guard.ViaClaude}}},
		"a stopped command":        {log: flow[:1], stream: "guard/x", more: guard.Blocked{Ground: policy.WithoutUI}, want: "nobody could be asked"},
		"a failed login":           {log: flow[:1], stream: "watch/x", more: watch.Paused{Change: request.Ref}, later: 9 * week, want: "waiting Log in"},
		"a review":                 {log: flow, want: "blocked owner/project-1 #1: Add a greeting [reviewer requested changes"},
		"a flow that nobody reads": {log: flow, dead: true, want: "waiting owner/project-1 #1: Add a greeting [reviewer requested changes"},
		"Herald's request":         {log: logtest.Recording("herald-request"), want: "its reviews and checks have not been read"},
		"an old one":               {log: logtest.Recording("herald-request"), later: 2 * week},
		"a hand-over":              {log: flow, stream: flow[1].Stream, more: prflow.HandedOver{}, later: 9 * week, want: "waiting owner/project-1 #1"},
		"a merge behind a flow":    {log: flow, stream: "watch/x", more: watch.Merged{Request: request}, want: "merged owner/project-1 #1"},
		"a flow's merge":           {log: through("prflow-merge", "prflow.ended", 1), want: "merged owner/project-1 #1: Add a greeting [into main as"},
		"a merge seen twice":       {log: logtest.Recording("prflow-merge"), want: "merged owner/project-1 #1"},
		"an old merge":             {log: logtest.Recording("prflow-merge"), later: 2 * week},
	} {
		t.Run(name, func(t *testing.T) {
			log, store := logOf(t, c.log...)
			end := c.log[len(c.log)-1]
			if c.more != nil {
				write(t, store, c.stream, end, c.more)
			}
			inbox := must(answer.InboxAt(t.Context(), log, moment(end.Time.Add(c.later), !c.dead)))
			equal(t, len(inbox), min(len(c.want), 1))
			contains(t, inbox, c.want)
		})
	}
}
