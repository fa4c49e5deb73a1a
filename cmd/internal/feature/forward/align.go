package forward

import (
	"context"
	"database/sql"
	"errors"

	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
)

// align returns a sender that goes on after the last event that the team store
// has, which may be earlier than it once was, provided that this log has the same.
func (f *forwarder) align(ctx context.Context, patterns []string) (s *sender, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := f.local.Recover(ctx); err != nil {
		return nil, err
	}
	s = &sender{forwarder: f, generation: f.local.Generation(), chooser: newChooser(f.engine, patterns)}
	if s.machine, err = f.identity(); err != nil {
		return nil, err
	} else if err := f.team.Migrate(ctx); err != nil {
		return nil, err
	}
	origins, err := f.team.Origins(ctx)
	if err != nil {
		return nil, err
	}
	err = f.local.Read(ctx, func(log eventstore.History, db eventstore.Querier) error {
		return errors.Join(s.resume(ctx, origins[s.machine.Origin], log.Base, db), s.findOtherNames(ctx, origins, log.Base))
	})
	if err == nil {
		err = s.learnStore(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, f.local.Update(ctx, func(tx *sql.Tx) error {
		return errors.Join(eventstore.Seek(ctx, tx, sentCheckpoint, origins[s.machine.Origin].Seq), eventstore.Seek(ctx, tx, seenCheckpoint, s.seen))
	})
}

func (s *sender) resume(ctx context.Context, there team.Origin, base forget.Position, db eventstore.Querier) error {
	s.begun = there.Seq > 0
	s.unsigned = there.Problem != "" || s.begun && (there.Head == "" || there.Key != s.key.Public || !there.Retired.IsZero())
	if !s.begun {
		s.chain, s.seen = eventstore.ChainAfter(base), base.Seq
		return nil
	} else if there.Seq < base.Seq {
		return &eventstore.BrokenChain{Seq: there.Seq + 1, Problem: "was pruned, and the team store does not have it"}
	}
	at, err := eventstore.PositionAt(ctx, db, base, there.Seq)
	if err != nil {
		return err
	} else if at.Seq != there.Seq || at.Hash != there.Hash {
		return &eventstore.BrokenChain{Seq: there.Seq, Problem: "is no longer the one that was forwarded"}
	}
	// A head that this machine did not sign counts for nothing, and the check then fails.
	if head, err := eventstore.OpenHead(there.Head); err == nil && head.Key == s.key.Public {
		at.Withheld = head.Withheld
		if at != head.Position {
			return &eventstore.BrokenChain{Seq: there.Seq, Problem: "no longer follows the events that were forwarded"}
		}
	}
	s.chain, s.seen = eventstore.Chain{Position: at}, at.Seq
	return nil
}

// findOtherNames finds the other names under which this log's events were forwarded, as
// before it was restored from a backup. A name that this one takes over from is retired.
func (s *sender) findOtherNames(ctx context.Context, origins map[string]team.Origin, base forget.Position) error {
	for name, other := range origins {
		if name == s.machine.Origin || name == team.Owner {
			continue
		}
		first, err := s.team.FirstFrom(ctx, name, base.Seq+1)
		if err != nil {
			return err
		}
		same, err := eventstore.Collect(s.local.Select(ctx, "WHERE seq = ? AND hash = ?", first.Seq, first.Hash))
		if err != nil {
			return err
		} else if len(same) > 0 {
			s.otherNames = append(s.otherNames, name)
		}
		if !s.begun && other.Problem != "" && other.Retired.IsZero() && other.Key == s.key.Public {
			if err := s.team.Retire(ctx, name, s.machine.Origin); err != nil && !errors.Is(err, team.ErrName) {
				return err
			}
		}
	}
	return nil
}

func (s *sender) learnStore(ctx context.Context) (err error) {
	prunings, err := s.team.Pruned(ctx)
	for _, pruned := range prunings {
		if pruned.Before.After(s.horizon) {
			s.horizon = pruned.Before
		}
	}
	if err == nil {
		s.canRewrite, err = s.team.CanRewrite(ctx)
	}
	return err
}
