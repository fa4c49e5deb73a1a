package watch

import (
	"context"
	"encoding/json"
	"fmt"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/outbox"
	"docket/cmd/internal/settings"
	"docket/domain/change"
	"docket/domain/notice"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/eventstore"
)

// reaction is one for both jobs, because each would tail the log in every idle sidecar.
func reaction(eng *engine.Engine) engine.Reaction {
	finished := step.Finished{}.Type()
	return engine.Reaction{Name: "watch", Types: append(watch.Notable(), finished), Handle: func(ctx context.Context, r eventstore.Record) error {
		if r.Type == finished {
			return watchOpened(ctx, eng, r)
		}
		return notify(ctx, eng, r)
	}}
}

func watchOpened(ctx context.Context, eng *engine.Engine, record eventstore.Record) error {
	var finished step.Finished
	if err := json.Unmarshal(record.Data, &finished); err != nil || finished.Outcome != step.Done || finished.Request == nil {
		return err
	}
	return follow(ctx, eng, fmt.Sprintf("watch-opened/%d", record.Seq), record.Scope, finished.Request.Ref)
}

// Follow watches a request for scope's session, unless that session watches
// it already, has seen it merge or has cancelled its watch.
func Follow(ctx context.Context, eng *engine.Engine, scope eventstore.Scope, ref change.Ref) error {
	return follow(ctx, eng, "", scope, ref)
}

func follow(ctx context.Context, eng *engine.Engine, key string, scope eventstore.Scope, ref change.Ref) error {
	armed := watch.Armed{Change: ref, Place: notice.Place{Repo: settings.Canonical(scope.Repo)}, At: eng.Now().UTC(), Automatic: true}
	return ownerOf(eng, scope.Session).arm(ctx, key, scope.Repo, armed)
}

// Saw tells scope's session's watch what another workflow has just read from
// the forge, so that the notice of a merge need not wait for the next poll.
func Saw(ctx context.Context, eng *engine.Engine, scope eventstore.Scope, request change.Request) error {
	_, err := ownerOf(eng, scope.Session).do(ctx, scope.Repo, watch.Observe{Change: request.Ref, At: eng.Now(), Request: &request})
	return err
}

func notify(ctx context.Context, eng *engine.Engine, record eventstore.Record) error {
	event, err := watch.Machine.Events.Decode(record.Type, record.Data)
	if n, ok := watch.NoticeOf(event, record.Version, advice); ok && record.Session != "" {
		return outbox.Raise(ctx, eng, record.Session, n)
	}
	return err
}
