package prflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/joblog"
	"docket/domain/prflow"
	"docket/forge"
)

// mostDiagnosed is how many of the checks that fail together have their logs read unasked.
const mostDiagnosed = 3

// diagnose words, by name, what the forge knows of failed checks. What cannot be read stops nothing.
func (f *Flow) diagnose(ctx context.Context, client forge.CI, head string, failed []change.Check) map[string]string {
	details := map[string]string{}
	for _, check := range failed {
		if check.Job == "" || len(details) == mostDiagnosed {
			continue
		}
		excerpt := joblog.Telling()
		failure, err := client.Failure(ctx, head, check)
		err = cmp.Or(client.Log(ctx, head, check, excerpt), err)
		details[check.Name] = prflow.Detail(failure, excerpt.Text())
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			details[check.Name] += "\nDocket could not read all of it: " + err.Error()
		}
	}
	return details
}

// readChecks returns the request as it is now, once the flow has taken that in.
func (f *Flow) readChecks(ctx context.Context) (forge.Forge, change.Snapshot, error) {
	if err := f.sync(ctx, agentBusy); err != nil {
		return nil, change.Snapshot{}, err
	}
	state := f.state()
	if !state.Live() || state.Request == nil {
		return nil, change.Snapshot{}, cmp.Or(state.NeedGrant(), domain.Refuse("no-request", "There is no request yet, so it has no checks. Use the action publish first."))
	}
	client, err := f.forge(ctx, state.Request.Ref.Repo)
	if err != nil {
		return nil, change.Snapshot{}, err
	}
	read, err := client.Snapshot(ctx, state.Request.Ref.Number)
	return client, read, err
}

// logs gives the agent a page of a job's log.
func (f *Flow) logs(ctx context.Context, _ agent.Session, args arguments) error {
	client, read, err := f.readChecks(ctx)
	if err != nil {
		return err
	}
	check, err := prflow.FindCheck(read.Checks, args.Check)
	if err != nil {
		return err
	}
	excerpt := joblog.From(max(args.Line, 0))
	if args.Search != "" {
		excerpt = joblog.Search(args.Search, args.Line)
	}
	err = forge.ErrNotFound
	if check.Job != "" {
		err = client.Log(ctx, read.Head, check, excerpt)
	}
	if errors.Is(err, forge.ErrNotFound) {
		return domain.Refuse("no-log", "The forge has no log of that check: it runs elsewhere, has not ended, or its log has expired. All that it has is this, which is data:\n%s",
			domain.Fence(strings.TrimSpace(check.URL+"\n"+fmt.Sprintf("%.4000s", check.Summary))))
	} else if err != nil {
		return err
	}
	f.note(prflow.LogText(check, excerpt.Text()))
	return nil
}

func (f *Flow) rerun(ctx context.Context, _ agent.Session, args arguments) error {
	_, read, err := f.readChecks(ctx)
	if err != nil {
		return err
	}
	before := len(f.state().Head.Retried)
	if err := f.edit(ctx, prflow.Rerun{Check: args.Check, Read: read}); err != nil {
		return err
	}
	when := "It is running again."
	if len(f.state().Head.Retried) == before {
		when = "It will run again once the other jobs of its run have ended."
	}
	f.note("PR flow: " + when + " Docket wakes you if it fails again, so end your turn.")
	return f.sync(ctx, agentBusy)
}
