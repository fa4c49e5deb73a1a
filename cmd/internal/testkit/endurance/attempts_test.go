//go:build ship

package endurance

import (
	"encoding/json"
	"strings"
	"time"

	"docket/eventstore"
)

// act is a kind of attempt.
type act string

const (
	committing  act = "commit"
	rewriting   act = "rewrite"
	pushing     act = "push"
	requesting  act = "request"
	readying    act = "ready"
	answering   act = "answer"
	merging     act = "merge"
	retargeting act = "retarget"
	catchingUp  act = "catchUp"
	rerunning   act = "rerun"
	deleting    act = "delete"
	returning   act = "return"
	// noticing lasts from seeing a merge until the session has its notice.
	noticing act = "notice"
	// waking lasts from there until the log knows of the wake.
	waking act = "wake"

	// anything spans a whole story, and recovering the start after a crash.
	anything   act = "anything"
	recovering act = "recovery"
)

var acts = []act{committing, rewriting, pushing, requesting, readying, answering, merging, retargeting, catchingUp, rerunning, deleting, returning, noticing, waking}

// attempt is an act as the log tells it.
type attempt struct {
	act        act
	begun, end time.Time
	outcome    string
	// settled says that another sidecar found the outcome.
	settled bool
}

func (a attempt) open() bool { return a.end.IsZero() }

// cutShort leaves out a notice that only waits for its session to be opened.
func (a attempt) cutShort(served bool) bool { return a.open() && (a.act != noticing || !served) }

func attemptsIn(records []eventstore.Record) (all []*attempt) {
	open := map[string]*attempt{}
	for _, r := range records {
		var e struct {
			Outcome, ID string
			Kind        act
			Settled     bool
		}
		_ = json.Unmarshal(r.Data, &e) // Other events use these names otherwise.
		begin := func(key string, what act) {
			open[key] = &attempt{act: what, begun: r.Time}
			all = append(all, open[key])
		}
		end := func(key string) { open[key].end, open[key].outcome, open[key].settled = r.Time, e.Outcome, e.Settled }
		switch ofMerge := strings.HasPrefix(e.ID, "merged/"); {
		case r.Type == "step.attempted":
			begin(r.Stream, e.Kind)
		case r.Type == "step.finished":
			end(r.Stream)
		case r.Type == "watch.merged":
			begin(r.Session, noticing)
		case r.Type == "notice.acknowledged" && ofMerge:
			end(r.Session)
			begin(r.Session, waking)
		case r.Type == "notice.woke" && ofMerge:
			end(r.Session)
		}
	}
	return all
}
