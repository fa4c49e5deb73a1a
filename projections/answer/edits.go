package answer

import (
	"slices"

	"docket/domain/prflow"
	"docket/domain/step"
	"docket/projections"
)

// edit is a flow's attempt to edit its request. The result is zero while it is open.
type edit struct {
	step.Step
	result step.Finished
}

// editsIn returns the edits among the entries, in the order of their attempts.
func editsIn(entries []projections.Entry) (edits []*edit) {
	plans, open := map[[2]string]step.Sequence{}, map[[2]string]*edit{}
	for _, entry := range entries {
		flow := [2]string{entry.Origin, entry.Stream}
		plan := prflow.Follow(plans[flow], entry.Event())
		switch {
		case isEdit(plan) && plan.Open && open[flow] == nil:
			open[flow] = &edit{Step: plan.Steps[0]}
			edits = append(edits, open[flow])
		case open[flow] != nil && len(plan.Results) > 0:
			open[flow].result, open[flow] = plan.Results[0], nil
		case !plan.Open:
			open[flow] = nil
		}
		plans[flow] = plan
	}
	return edits
}

func isEdit(plan step.Sequence) bool { return len(plan.Steps) > 0 && plan.Steps[0].Edit() != nil }

// lastMerge returns the last attempt to merge, or nil, and its result.
func lastMerge(entries []projections.Entry) (*step.Merge, step.Finished) {
	for _, e := range slices.Backward(editsIn(entries)) {
		if e.Merge != nil {
			return e.Merge, e.result
		}
	}
	return nil, step.Finished{}
}
