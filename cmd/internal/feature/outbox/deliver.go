package outbox

import (
	"context"
	"slices"

	"docket/cmd/internal/agent"
	"docket/domain/notice"
	"docket/eventstore"
)

func noticeMark(n notice.Notice) agent.Mark { return agent.Mark{Field: "noticeId", Value: n.ID} }
func wakeMark(n notice.Notice) agent.Mark {
	return agent.Mark{Field: "wakeId", Value: n.WakeID()}
}

func (o *Outbox) state() notice.State { return o.log.State().In(o.dir) }

// flush takes every notice as far as it can go now.
func (o *Outbox) flush(ctx context.Context, mayWake bool) error {
	if mine, err := o.takeTurn(ctx); !mine || err != nil {
		return err
	}
	wake, broken := o.readSettings()
	held := func(n notice.Notice) bool { return broken && n.Wake == notice.AsConfigured }

	if err := o.confirmWake(ctx); err != nil {
		return err
	}
	state := o.state()
	if all, err := o.show(ctx, slices.DeleteFunc(slices.Concat(state.Unsaved, state.Unsent), held)); !all || err != nil {
		return err
	}
	if !wake && !broken {
		if _, _, err := o.log.Do(ctx, notice.Silence{}); err != nil {
			return err
		}
	}
	if waking := o.state().Waking; mayWake && len(slices.DeleteFunc(slices.Clone(waking), held)) > 0 {
		return o.wake(ctx, waking)
	}
	return nil
}

// takeTurn reports whether there is work and this process is the one to do it.
func (o *Outbox) takeTurn(ctx context.Context) (_ bool, err error) {
	if !o.engine.HasLog() {
		return false, nil
	}
	if _, err := o.log.Load(ctx); err != nil {
		return false, err
	}
	pending := o.state().Pending()
	if len(pending) == 0 {
		o.turn.Release()
		return false, nil
	}
	if mine, err := o.turn.Try(); !mine {
		return false, err
	}
	o.log = o.log.From(eventstore.Scope{Session: o.session, Repo: pending[0].Repo})
	// The process before this one may have finished since the first look.
	_, err = o.log.Load(ctx)
	return true, err
}

// show sends the notices in order, and reports whether the session has them all.
func (o *Outbox) show(ctx context.Context, notices []notice.Notice) (bool, error) {
	for _, n := range notices {
		at, err := o.host.Send(ctx, agent.Message{Kind: n.Kind, Text: n.Text, IfIdle: true, Mark: noticeMark(n)})
		if err != nil || !at.Stored {
			return false, err
		}
		if _, _, err := o.log.Do(ctx, notice.Deliver{ID: n.ID, Saved: at.OnDisk}); err != nil {
			return false, err
		}
	}
	return true, nil
}

// wake starts one run for all the notices, under the wake id of the last.
func (o *Outbox) wake(ctx context.Context, notices []notice.Notice) error {
	last := notices[len(notices)-1]
	if last.ID == o.stopped {
		return nil
	}
	offBranch := map[string]bool{}
	for _, n := range notices {
		at, err := o.host.Find(ctx, noticeMark(n))
		if err != nil {
			return err
		}
		offBranch[n.ID] = !at.OnBranch
	}
	_, err := o.host.Send(ctx, agent.Message{
		Kind: "docket-wake", Text: notice.WakeText(notices, offBranch), Hidden: true, Wake: true, IfIdle: true, Mark: wakeMark(last),
	})
	return err
}

// confirmWake records the newest wake that the session holds.
func (o *Outbox) confirmWake(ctx context.Context) error {
	for _, n := range slices.Backward(o.state().Waking) {
		at, err := o.host.Find(ctx, wakeMark(n))
		if err == nil && at.Stored {
			_, _, err = o.log.Do(ctx, notice.ConfirmWake{ID: n.ID, Dir: o.dir})
		}
		if err != nil || at.Stored {
			return err
		}
	}
	return nil
}
