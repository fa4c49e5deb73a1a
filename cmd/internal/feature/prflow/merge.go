package prflow

import (
	"context"
	"fmt"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
)

var errNoRequest = domain.Refuse("no-request", "The PR flow has no open request to merge.")

// merge shows what holds the request, and lets the user merge that head all the same.
func (k *Keeper) merge(ctx context.Context, s agent.Session, given string) error {
	if !s.HasUI {
		return domain.Refuse("no-ui", "/pr-flow merge asks in a dialog, and this session has no UI. Merge the request on the forge.")
	}
	flows, err := k.namedOrAll(given)
	if err != nil {
		return err
	} else if len(flows) == 0 {
		return errNoRequest
	}
	f := flows[0] // In a stack, the oldest is the lowest.
	order, err := f.draftOrder(ctx)
	if err != nil {
		return err
	}
	question := mergeQuestion(f.state().Flow, order)
	if reply, err := f.host.Ask(ctx, question); err != nil || reply.Choice != question.Options[0].Label {
		return err
	}
	return f.alone(ctx, func() error { return f.obey(ctx, order) })
}

// draftOrder refuses before the question what would be refused after it.
func (f *Flow) draftOrder(ctx context.Context) (order prflow.Order, err error) {
	if err = f.syncAlone(ctx, agentBusy); err != nil {
		return order, err
	} else if state := f.state(); !state.Live() || state.Request == nil {
		return order, errNoRequest
	}
	terms, err := f.termsForMerging(ctx)
	if err != nil {
		return order, err
	}
	order = f.state().Order(terms, f.now())
	_, err = prflow.Machine.Decide(f.state(), order)
	return order, err
}

func mergeQuestion(flow prflow.Flow, order prflow.Order) agent.Question {
	question := agent.Question{
		Title:  fmt.Sprintf("Merge %s at %s into %s now (%s)?", flow.Request.Ref, domain.ShortID(order.Head), order.Target, flow.Settings.MergeMethod),
		Detail: flow.Request.Ref.URL(), Irreversible: true,
		Options: []agent.Option{{Label: "Merge", Approves: true}, {Label: "Don't merge"}},
	}
	if len(order.Shown) > 0 {
		question.Warnings = []string{"Merging overrules " + domain.Count(len(order.Shown), "reason") + " to wait."}
		question.Options[0].Label = "Merge anyway"
	}
	for _, reason := range order.Shown {
		question.Detail += "\n- " + reason.Text
	}
	return question
}

func (f *Flow) obey(ctx context.Context, order prflow.Order) (err error) {
	if err := f.sync(ctx, agentBusy); err != nil {
		return err
	}
	if order.Terms, err = f.termsForMerging(ctx); err != nil {
		return err
	}
	order.Now = f.now()
	if err := f.edit(ctx, order); err != nil {
		return err
	}
	state := f.state()
	done := map[bool]string{true: "is in the merge queue", false: "has merged"}[state.Live()]
	f.host.Notify(agent.Info, "PR flow: "+state.Request.Ref.URL()+" "+done+", as you decided.")
	return f.sync(ctx, agentBusy)
}
