package herald_test

import (
	"testing"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
)

func TestWhereInputIsUnverifiedOnlyAChoiceApproves(t *testing.T) {
	var s herald.State
	do := func(command herald.Command) string {
		events, err := herald.Machine.Decide(s, command)
		for _, event := range events {
			s = herald.Machine.Apply(s, event)
		}
		return domain.RefusalCode(err)
	}
	do(herald.Start{Mode: herald.CommitMode, Stage: herald.CommitStage, Process: "own"})
	do(herald.Propose{ID: "p", Steps: step.Commits([]step.Commit{{Message: "Add"}})})
	yes := herald.Hear{Text: "yes", Source: herald.Unverified, Process: "own", HasUI: true, Shown: "p"}
	report := herald.Report{Proposal: "p", Assessment: herald.Approval, Process: "own"}
	choose := func(proposal, process string, approves bool) herald.Choose {
		return herald.Choose{Proposal: proposal, Process: process, Words: "Yes", Approves: approves}
	}
	for i, c := range []struct {
		command herald.Command
		refusal string
	}{
		{yes, ""}, {report, ""},
		{choose("older", "own", true), "stale-proposal"}, {choose("p", "other", true), "no-run"},
		{choose("p", "own", false), ""}, {choose("p", "own", true), "not-approved"}, {report, ""},
	} {
		if got := do(c.command); got != c.refusal || s.Approval != nil {
			t.Fatalf("command %d gave %q and the approval %v", i, got, s.Approval)
		}
	}
	do(choose("p", "own", true))
	if s.Approval == nil || s.Approval.Judge != herald.ByDialog {
		t.Errorf("the choice left the approval %v", s.Approval)
	}
}
