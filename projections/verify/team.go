package verify

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections"
	"docket/projections/table"
)

// Own is this machine, if it forwards.
type Own struct {
	Origin string
	// Log is opened only if it is needed.
	Log func(context.Context) (*eventstore.Store, error)
	// Forwarded is the last event that it has sent to this store.
	Forwarded int64
}

// Team checks the logs in a team store: that of one origin, or of all for "", and
// the owner's. This machine's must also agree with its own log.
func Team(ctx context.Context, store *team.Store, only string, own Own, trust Trust, progress table.Progress) (verdicts []Verdict, err error) {
	err = store.Read(ctx, only, func(logs []team.Log) error {
		mine := func(log team.Log) bool { return log.Origin == own.Origin }
		if own.Forwarded > 0 && cmp.Or(only, own.Origin) == own.Origin && !slices.ContainsFunc(logs, mine) {
			logs = append(logs, team.Log{History: eventstore.History{Origin: own.Origin, Records: projections.Each[eventstore.Record](nil)}})
		}
		for _, log := range logs {
			c := &origin{check: begin(log.Origin, log.Base, trust), log: log, progress: progress}
			if mine(log) && log.Machine.Retired.IsZero() {
				err = c.beside(ctx, own)
			} else {
				err = c.walk(nil)
			}
			if err != nil {
				return err
			}
			verdicts = append(verdicts, c.Verdict)
		}
		return nil
	})
	return verdicts, err
}

type origin struct {
	*check
	log      team.Log
	progress table.Progress
}

// walk calls also, unless that is nil, with each good event.
func (c *origin) walk(also func(eventstore.Record) error) error {
	machine := c.log.Machine
	end, err := c.log.Check(func(r eventstore.Record, at forget.Position) error {
		c.see(r, at)
		c.progress.Report(r.Seq, c.log.Last)
		if also == nil {
			return nil
		}
		return also(r)
	})
	if err == nil && end.Seq >= machine.Seq && (end.Seq != machine.Seq || end.Hash != machine.Hash) {
		err = &eventstore.BrokenChain{Seq: end.Seq, Problem: "is not the last that was forwarded: the team's copy was rewritten"}
	}
	err = c.concludeCopy(end, machine.Seq, machine.Head, err)
	c.Role = machine.Role
	if end.Seq > 0 && len(c.Problems) == 0 && machine.Head != "" && c.Key != machine.Key {
		c.problem("its head is signed with another key than its machine's")
	}
	if !machine.Retired.IsZero() {
		c.Retired = fmt.Sprintf("on %s by %s", machine.Retired.UTC().Format(time.DateOnly), machine.RetiredBy)
		if machine.Problem != "" {
			c.Retired += ", when in its own log " + machine.Problem
		}
	} else if machine.Problem != "" && c.FirstBad == 0 {
		c.problem("it has stopped forwarding, because in its own log %s. If that log was restored from a backup, run `docket team retire` there", machine.Problem)
	}
	return err
}

// beside is walk, with each event compared with this machine's own.
func (c *origin) beside(ctx context.Context, own Own) error {
	store, err := own.Log(ctx)
	if err != nil {
		return err
	}
	err = store.Read(ctx, func(local eventstore.History, _ eventstore.Querier) error {
		next, stop := iter.Pull2(local.Records)
		defer stop()
		chain := eventstore.ChainAfter(local.Base)
		return c.walk(func(forwarded eventstore.Record) error {
			if forwarded.Seq < local.Base.Seq {
				return nil
			}
			return catchUp(&chain, next, forwarded)
		})
	})
	if last := c.Pruned + c.Events; err == nil && len(c.Problems) == 0 && last < own.Forwarded {
		c.FirstBad = last + 1
		c.problem("event %d was forwarded, but the team store has lost it; `docket serve` sends it again", c.FirstBad)
	}
	return err
}

// catchUp takes this machine's chain as far as a forwarded event, which must be the same.
func catchUp(chain *eventstore.Chain, next func() (eventstore.Record, error, bool), forwarded eventstore.Record) error {
	differs := &eventstore.BrokenChain{Seq: forwarded.Seq, Problem: "differs from the one that was forwarded: this machine's log was rewritten"}
	for chain.Seq < forwarded.Seq {
		local, err, _ := next()
		switch {
		case err != nil:
			return err
		case local.Seq != chain.Seq+1:
			return &eventstore.BrokenChain{Seq: chain.Seq + 1, Problem: "was forwarded, but this machine's log has lost it"}
		case chain.Extend(local) != nil:
			differs.Seq = local.Seq
			return differs
		}
	}
	if chain.Hash != forwarded.Hash {
		return differs
	}
	return nil
}
