package forward

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections/table"
)

const (
	// sentCheckpoint is the last event that the team store has, and seenCheckpoint
	// the last that was looked at. They differ only until the first event is sent.
	sentCheckpoint = "forwarded"
	seenCheckpoint = "forward_seen"

	batchSize = 1000
	// patience bounds one exchange, so that a dead connection is given up.
	patience = 2 * time.Minute
)

// sender forwards one generation of the log under one name.
type sender struct {
	*forwarder
	*chooser
	machine    team.Machine
	generation int
	chain      eventstore.Chain
	seen       int64
	// begun says that the team store has, or is about to have, some of the log.
	begun bool
	// unsigned says that the team store must get a new head, even with no new event.
	unsigned bool
	// otherNames may have forwarded the same events, and horizon is the time
	// before which the owner has pruned. Neither kind of event is sent again.
	otherNames []string
	horizon    time.Time
	// canRewrite says that the role could rewrite the store.
	canRewrite bool
}

func (s *sender) String() string {
	text := fmt.Sprintf("Forwarding to %s as %s.", s.team, s.machine.Origin)
	if !s.begun {
		text += " No event matches forward_repos yet."
	}
	if s.canRewrite {
		text += " " + rewritingRole
	}
	return text
}

const rewritingRole = "This role can also change and delete what it forwards; the store's owner takes that away with `docket team setup`."

// send forwards the next events, and reports whether there were any.
func (s *sender) send(ctx context.Context) (more bool, err error) {
	if !s.begun {
		return s.look(ctx)
	}
	last, err := s.local.Head(ctx)
	if err != nil || last <= s.chain.Seq && !s.unsigned {
		return false, err
	}
	if err := s.append(ctx); err != nil {
		return false, err
	}
	s.unsigned, s.seen = false, s.chain.Seq
	return true, s.note(ctx, sentCheckpoint, seenCheckpoint)
}

// look sends nothing until an event matches. What is withheld stays so, and a slip
// in forward_repos should not cost the team the whole history.
func (s *sender) look(ctx context.Context) (more bool, _ error) {
	page, err := s.local.Page(ctx, s.seen, batchSize)
	if err != nil || len(page) == 0 {
		return false, err
	}
	for _, r := range page {
		if s.begun, err = s.matches(ctx, r); s.begun || err != nil {
			return s.begun, err
		}
	}
	s.seen = page[len(page)-1].Seq
	return true, s.note(ctx, seenCheckpoint)
}

func (s *sender) note(ctx context.Context, checkpoints ...string) error {
	return s.local.Update(ctx, func(tx *sql.Tx) (err error) {
		for _, name := range checkpoints {
			if s.local.Generation() == s.generation { // else the events may be another log's
				err = errors.Join(err, eventstore.Advance(ctx, tx, name, s.seen))
			}
		}
		return err
	})
}

// append sends one page, and with it as many as it takes to reach the events that
// explain its erasures, so that the team's copy never fails its check.
func (s *sender) append(ctx context.Context) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	watchdog := time.AfterFunc(patience, giveUp)
	defer watchdog.Stop()
	return s.team.Append(ctx, s.machine, func(to team.Appender) error {
		for {
			page, err := s.next(ctx, to)
			if err == nil {
				err = to.Add(ctx, page)
			}
			if unexplained := s.chain.End(); err != nil || unexplained == nil || len(page.Records) == 0 {
				return cmp.Or(err, unexplained)
			}
			watchdog.Reset(patience)
		}
	})
}

func (s *sender) next(ctx context.Context, to team.Appender) (team.Page, error) {
	records, err := s.local.Page(ctx, s.chain.Seq, batchSize)
	if err != nil || len(records) == 0 {
		return team.Page{End: s.chain.Position}, err
	}
	held, err := to.Held(ctx, s.otherNames, records[0].Seq, records[len(records)-1].Seq)
	if err != nil {
		return team.Page{}, err
	}
	for i, r := range records {
		if err := s.chain.Extend(r); err != nil {
			return team.Page{}, err
		}
		matches, err := s.matches(ctx, r)
		if err != nil {
			return team.Page{}, err
		}
		// An erasure holds no text, and the events that it changed need it.
		if r.Amendment() == nil && (held[r.Hash] || r.Time.Before(s.horizon) || !matches) {
			records[i] = r.Withhold()
			s.chain.Withheld++
		}
	}
	page := team.Page{Records: records, Terms: table.Terms(records), End: s.chain.Position}
	for i, r := range records {
		if r.Type == eventstore.Withheld {
			page.Terms[i] = nil
		}
	}
	return page, nil
}
