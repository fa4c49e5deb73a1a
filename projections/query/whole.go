package query

import (
	"context"
	"errors"
	"iter"

	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections"
)

// Whole yields every event, one log after another, with the proof of each on its
// first. In a team store that is the log of one origin, or of all for "", and the
// owner's. key is asked for the one that signs the local log.
func (l *Log) Whole(ctx context.Context, origin string, key func(context.Context) (eventstore.Key, error)) iter.Seq2[projections.Entry, error] {
	return func(yield func(projections.Entry, error) bool) {
		var err error
		if l.team != nil {
			err = l.team.Read(ctx, origin, func(logs []team.Log) error { return yieldLogs(logs, yield) })
		} else {
			err = l.local.Read(ctx, func(history eventstore.History, db eventstore.Querier) error {
				head, err := sign(ctx, history, db, key)
				if err != nil {
					return err
				}
				return yieldLogs([]team.Log{{History: history, Machine: team.Origin{Head: head}}}, yield)
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(projections.Entry{}, err)
		}
	}
}

var errStopped = errors.New("no more events are wanted")

func sign(ctx context.Context, history eventstore.History, db eventstore.Querier, key func(context.Context) (eventstore.Key, error)) (string, error) {
	end, err := eventstore.PositionAt(ctx, db, history.Base, history.Last)
	if err != nil {
		return "", err
	}
	signer, err := key(ctx)
	if err != nil {
		return "", err
	}
	return signer.Sign(end)
}

func yieldLogs(logs []team.Log, yield func(projections.Entry, error) bool) error {
	for _, log := range logs {
		proof := &projections.Proof{Head: log.Machine.Head, Base: log.Base}
		if *proof == (projections.Proof{}) {
			proof = nil
		}
		for record, err := range log.Records {
			if err != nil {
				return err
			} else if !yield(projections.Entry{Origin: log.Origin, Record: record, Proof: proof}, nil) {
				return errStopped
			}
			proof = nil
		}
	}
	return nil
}
