// Package watch follows changes until they merge, for a Pi session, for the
// command line, or for everyone in `docket serve`.
package watch

import (
	"context"
	"strings"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/watch"
)

const (
	// longestList bounds a status, which a model may have to read.
	longestList = 50
	// patience is how long arming waits for the first check, which is then left to the background.
	patience = 10 * time.Second
)

// Watcher is the feature's state in one session.
type Watcher struct {
	desk
	host   agent.Teller
	poller *Poller
}

// New returns the feature for one session.
func New(eng *engine.Engine, host agent.Teller) *Watcher {
	return &Watcher{desk: desk{engine: eng}, host: host}
}

// Feature returns what it adds to the agent.
func (w *Watcher) Feature() agent.Feature {
	return agent.Feature{
		Tools: w.tools(),
		Commands: []agent.Command{{
			Name:        "watch-merge",
			Description: "Get a notice when a change merges: [LINK | status | cancel [LINK]]",
			Completions: []string{"github", "gerrit", "status", "cancel"},
			Run:         w.command,
		}},
		MessageKinds: []string{watch.NoticeKind},
		Start:        w.start,
		Run:          w.run,
	}
}

func (w *Watcher) start(_ context.Context, s agent.Session, _ string) error {
	w.desk = newDesk(w.engine, s.ID, s.Dir)
	w.poller = newPoller(w.engine, func(each *watch.Watch) bool { return each.Holds(w.dir) }, w.owner)
	return nil
}

func (w *Watcher) run(ctx context.Context, _ agent.Session) error {
	w.poller.Run(ctx, func(err error) { w.host.Notify(agent.Error, "Docket cannot watch for merges: "+err.Error()) })
	return nil
}

func (w *Watcher) command(ctx context.Context, _ agent.Session, args string) error {
	order, err := watch.ParseOrder(args)
	if err != nil {
		return advice.On(err)
	}
	var reply string
	if order.Action == watch.ToCancel && order.Change == nil {
		reply, err = w.cancelAll(ctx)
	} else {
		reply, err = w.obey(ctx, order)
	}
	if err == nil {
		w.host.Notify(agent.Info, reply)
	}
	return err
}

func (w *Watcher) obey(ctx context.Context, order watch.Order) (string, error) {
	if order.Action == watch.ToShow && order.Change == nil {
		return w.status(ctx, nil)
	}
	ref, err := w.identify(ctx, order.Change)
	if err != nil {
		return "", err
	}
	switch order.Action {
	case watch.ToShow:
		return w.status(ctx, &ref)
	case watch.ToCancel:
		_, err := w.owner.do(ctx, w.top(ctx), watch.Cancel{Change: ref, Dir: w.dir})
		return "Cancelled the watch of " + ref.URL(), err
	case watch.ToArm:
	}
	armed, err := w.arm(ctx, w.poller, ref, patience)
	if err != nil {
		return "", err
	}
	return armed.String() + outlook(armed.Status), nil
}

func outlook(status watch.Status) string {
	switch status {
	case watch.IsWatching:
		return "\nA notice will appear here when it merges or is closed. There is no need to check on it."
	case watch.IsRetrying:
		return "\nDocket will keep trying until the watch is cancelled."
	case watch.IsPaused:
		return "\nOnce the login works, arm the watch again."
	case watch.IsMerged, watch.IsAbandoned, watch.IsCancelled:
	}
	return ""
}

func (w *Watcher) cancelAll(ctx context.Context) (_ string, err error) {
	var events []domain.Event
	if w.engine.HasLog() {
		events, err = w.owner.do(ctx, w.top(ctx), watch.CancelAll{Dir: w.dir})
	}
	if len(events) == 0 {
		return "Nothing is being watched in this session.", err
	}
	return "Stopped watching " + domain.Count(len(events), "change") + ".", err
}

// status shows the named watch if there is one, and otherwise all, the live ones first.
func (w *Watcher) status(ctx context.Context, named *change.Ref) (string, error) {
	state, err := w.owner.all(ctx)
	if err != nil {
		return "", err
	}
	state = state.In(w.dir)
	var lines []string
	if named != nil && state.Find(*named) != nil {
		return state.Find(*named).String(), nil
	} else if named != nil {
		lines = append(lines, named.URL()+" is not being watched.")
	} else if len(state.Watches) == 0 {
		return "Nothing is being watched in this session. Start with /watch-merge LINK.", nil
	}
	watches := state.Watches
	for _, each := range watches[:min(len(watches), longestList)] {
		lines = append(lines, each.String())
	}
	if len(watches) > longestList {
		lines = append(lines, "…and "+domain.Count(len(watches)-longestList, "other")+"; see docket watch --list --all.")
	}
	return strings.Join(lines, "\n"), nil
}
