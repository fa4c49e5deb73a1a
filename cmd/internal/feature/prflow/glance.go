package prflow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"docket/cmd/internal/settings"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/forge"
)

const (
	// glancesAtOnce keeps many flows from tripping a forge's limit on concurrent calls.
	glancesAtOnce = 4
	// longestUnseen bounds how late a change that no glance shows is noticed.
	longestUnseen = 15 * time.Minute
)

type digest = [sha256.Size]byte

// sight is what a full look found.
type sight struct {
	found prflow.Observe
	// glance is of the forge just before it, and asked the request for a poll that it answered.
	glance digest
	asked  time.Time
	// changed is when a look last found the forge changed.
	changed time.Time
}

// glanceAt returns a digest of a request and of the states of others. While they stay
// as they are, it costs no quota.
func (k *Keeper) glanceAt(ctx context.Context, ref change.Ref, others ...int) (d digest, err error) {
	if err := k.glances.Acquire(ctx, 1); err != nil {
		return d, err
	}
	defer k.glances.Release(1)
	client, err := k.forge(ctx, ref.Repo)
	if err != nil {
		return d, err
	}
	read := client.Snapshot
	if glancer, ok := client.(forge.Glancer); ok {
		read = glancer.Glance
	}
	var beside map[int]change.Request
	own, err := read(ctx, ref.Number)
	if err == nil && len(others) > 0 {
		beside, err = client.Poll(ctx, others)
	}
	text, _ := json.Marshal([]any{own, beside}) // Both are plain data.
	return sha256.Sum256(text), err
}

func (k *Keeper) forge(ctx context.Context, repo change.Repo) (forge.Forge, error) {
	forges, err := k.engine.Forges()
	if err != nil {
		return nil, err
	}
	return forges.Forge(ctx, repo)
}

// glance is zero for a flow that needs a full look whatever the forge says.
func (f *Flow) glance(ctx context.Context, s prflow.State, interval time.Duration) (digest, error) {
	if !s.Live() || s.Request == nil || s.Sequence.Open || s.Restless() || len(s.Reports) > 0 && !f.visiting() {
		return digest{}, nil
	}
	var lower []int
	if len(s.Grant.Below) > 0 {
		lower = []int{s.Grant.Below[0].Request.Number}
	}
	seen, err := f.glanceAt(ctx, s.Request.Ref, lower...)
	if err != nil {
		return digest{}, err
	}
	// Rules come and go with no sign on the request.
	forges, _ := json.Marshal(f.recentRules(ctx, interval/2))
	users, _ := os.ReadFile(f.engine.Paths.Config) // A full look says what is wrong with either.
	projects, _ := os.ReadFile(filepath.Join(s.Grant.Top, settings.ProjectFile))
	return sha256.Sum256(slices.Concat(seen[:], forges, users, projects)), nil
}

// quiet reports whether the last full look still holds, and leads to nothing at this time either.
// A thread or a rule that is waited for is looked at again after as long as all has been quiet.
func (f *Flow) quiet(now sight) bool {
	var last sight
	f.locked(func() {
		if f.seen != nil {
			last = *f.seen
		}
	})
	state, o := f.state(), last.found
	if now.glance == (digest{}) || now.glance != last.glance || !now.asked.Equal(last.asked) ||
		(state.AwaitsThread() || state.AwaitsRule()) && f.now().Sub(o.Now) >= min(o.Now.Sub(last.changed), longestUnseen) {
		return false
	}
	o.Now, o.Busy = f.now(), false
	return !o.Changes(state)
}

// saw keeps a full look for the polls that follow.
func (f *Flow) saw(o prflow.Observe) {
	f.locked(func() {
		seen := &sight{found: o, changed: o.Now}
		if f.seen != nil && reflect.DeepEqual(f.seen.found.Snapshot, o.Snapshot) {
			seen.changed = f.seen.changed
		}
		f.seen = seen
	})
}

// awaitedAgent reports whether the agent's run may have kept the flow from going on.
func (f *Flow) awaitedAgent() (awaited bool) {
	s := f.state()
	f.locked(func() { awaited = f.seen == nil || f.seen.found.Busy })
	return awaited || !s.Live() || s.Head.Criticised
}
