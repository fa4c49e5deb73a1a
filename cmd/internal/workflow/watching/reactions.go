package watching

import (
	"context"
	"encoding/json"
	"fmt"

	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/noticing"
	"docket/domain/change"
	"docket/domain/notice"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
)

// reaction is one for both jobs, because each would tail the log in every idle sidecar.
func reaction(engine *workflow.Engine) workflow.Reaction {
	finished := step.Finished{}.Type()
	return workflow.Reaction{Name: "watch", Types: append(watch.Notable(), finished), Handle: func(ctx context.Context, r eventstore.Record) error {
		if r.Type == finished {
			return watchOpened(ctx, engine, r)
		}
		return notify(ctx, engine, r)
	}}
}

func watchOpened(ctx context.Context, engine *workflow.Engine, record eventstore.Record) error {
	var finished step.Finished
	if err := json.Unmarshal(record.Data, &finished); err != nil || finished.Outcome != step.Done || finished.Request == nil {
		return err
	}
	return follow(ctx, engine, fmt.Sprintf("watch-opened/%d", record.Seq), record.Origin, finished.Request.Ref)
}

// Follow watches a request for origin's session, unless that session watches
// it already, has seen it merge or has cancelled its watch.
func Follow(ctx context.Context, engine *workflow.Engine, origin eventstore.Origin, ref change.Ref) error {
	return follow(ctx, engine, "", origin, ref)
}

func follow(ctx context.Context, engine *workflow.Engine, key string, origin eventstore.Origin, ref change.Ref) error {
	arm := watch.Arm{Change: ref, Place: notice.Place{Repo: noticing.Canonical(origin.Repo)}, At: engine.Now().UTC(), Automatic: true}
	_, _, err := ownerOf(engine, origin.Session).From(origin).DoOnce(ctx, key, arm)
	return err
}

// Saw tells origin's session's watch what another workflow has just read from
// the forge, so that the notice of a merge need not wait for the next poll.
func Saw(ctx context.Context, engine *workflow.Engine, origin eventstore.Origin, request change.Request) error {
	_, err := ownerOf(engine, origin.Session).do(ctx, origin.Repo, watch.Observe{Change: request.Ref, At: engine.Now(), Request: &request})
	return err
}

func notify(ctx context.Context, engine *workflow.Engine, record eventstore.Record) error {
	event, err := watch.Machine.Events.Decode(record.Type, record.Data)
	if n, ok := watch.NoticeOf(event, record.Version); ok && record.Session != "" {
		return noticing.Raise(ctx, engine, record.Session, n)
	}
	return err
}
