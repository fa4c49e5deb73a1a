package herald

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/inspect"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/eventstore"
	"docket/forge/local/git"
	"docket/forge/local/locate"
)

// setupWatch compares the hooks' setup before and after the agent's work. That
// covers what the journal cannot see, such as the git folder and git's settings.
type setupWatch struct {
	sync.Mutex
	// dir is the session's folder, and empty while there is nothing to compare.
	dir    string
	before git.HookSetup
}

// watchSetup begins before the first call of the agent's that can write where the journal does not look.
func (h *Herald) watchSetup(ctx context.Context, s agent.Session, call agent.ToolCall) {
	h.setup.Lock()
	defer h.setup.Unlock()
	if h.setup.dir != "" || !h.reachesPastJournal(s, call) {
		return
	}
	h.setup.before, _ = setupAt(ctx, s.Dir) // Whatever is found later then counts as changed.
	h.setup.dir = s.Dir
}

func (h *Herald) reachesPastJournal(s agent.Session, call agent.ToolCall) bool {
	use, top := inspect.Use(call.Name, call.Input, s.Dir, h.engine.Getenv("HOME")), git.TopAround(s.Dir)
	outside := func(file string) bool {
		file = settings.Canonical(file)
		return !strings.HasPrefix(file, top+"/") || strings.Contains(file+"/", "/.git/")
	}
	return use.Reach != footprint.Nothing && (use.Reach != footprint.Named || len(use.Programs) > 0 || slices.ContainsFunc(use.Writes, outside))
}

// setupAt finds no hooks outside a repository, which the agent may yet make.
func setupAt(ctx context.Context, dir string) (git.HookSetup, error) {
	if git.TopAround(dir) == "" {
		return nil, nil
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return repo.HookSetup(ctx)
}

// checkSetup records whether the setup has changed since watchSetup. The watch
// goes on if the agent, or a job of its, is still at work.
func (h *Herald) checkSetup(ctx context.Context, working bool) error {
	h.setup.Lock()
	defer h.setup.Unlock()
	if h.setup.dir == "" {
		return nil
	}
	now, err := setupAt(ctx, h.setup.dir)
	if changed := now.Differs(h.setup.before); err == nil && changed != "" && len(now) > 0 {
		_, _, err = h.changed.Do(ctx, herald.HooksChanged{What: changed})
	}
	if changed := now.Uncommittable().Differs(h.setup.before.Uncommittable()); err == nil && changed != "" && len(now) > 0 {
		_, _, err = h.changedInClone(h.setup.dir).Do(ctx, herald.HooksChanged{What: changed})
	}
	if err == nil && !working && !h.journal.HasJobs() {
		h.setup.dir = ""
	}
	return err
}

// noteSetup is for when the agent has stopped. After an error the watch goes on.
func (h *Herald) noteSetup(ctx context.Context) {
	if err := h.checkSetup(ctx, false); err != nil {
		h.engine.Log().Warn("cannot check the hooks", "error", err)
	}
}

// excusing runs work of Docket's own, whose changes to the setup are not the agent's.
func (h *Herald) excusing(ctx context.Context, work func()) {
	watchable := h.checkSetup(ctx, true) == nil && !h.journal.HasJobs()
	work()
	h.setup.Lock()
	defer h.setup.Unlock()
	if watchable && h.setup.dir != "" {
		h.setup.before, _ = setupAt(context.WithoutCancel(ctx), h.setup.dir) // As in watchSetup.
	}
}

// whyNotTry says why the plan's hooks must wait for the yes, or returns "".
func (h *Herald) whyNotTry(ctx context.Context, s agent.Session, r *run, plan step.Plan) string {
	if s.Sandboxed {
		return "the agent is sandboxed"
	}
	changed, err := h.agentsChange(ctx, r, plan)
	if err != nil {
		h.engine.Log().Warn("cannot tell whether the agent has changed the hooks", "error", err)
		return "Docket cannot tell whether the agent has changed them"
	} else if changed != "" {
		return "the agent may have changed " + changed.String()
	}
	return ""
}

// agentsChange returns a part of the hooks' setup that this session's agent has
// changed, or that an earlier one has and nobody has committed or approved since.
func (h *Herald) agentsChange(ctx context.Context, r *run, plan step.Plan) (domain.Path, error) {
	touched, err := h.journal.Touched(ctx, r.actor.Repo.Top)
	if err != nil {
		return "", err
	}
	setup, err := r.actor.Repo.HookSetup(ctx)
	if err != nil {
		return "", err
	}
	planned := pathsOf(plan.Commits)
	for _, file := range slices.Sorted(maps.Keys(touched)) {
		uncommitted := planned[file] || slices.Contains(plan.Left, file) || plan.LeftCount > len(plan.Left)
		if (herald.ConfiguresHooks(file) || setup[file] != "") && (touched[file] || uncommitted) {
			return file, nil
		}
	}
	if err := h.checkSetup(ctx, true); err != nil || !h.engine.HasLog() {
		return "", err
	}
	known, err := h.changed.Load(ctx)
	if known.What == "" && err == nil {
		known, err = h.changedInClone(r.actor.Repo.Top).Load(ctx)
	}
	return known.What, err
}

// changedInClone is what later sessions learn of a change that the working tree does not show.
func (h *Herald) changedInClone(dir string) *engine.Stream[herald.HooksChanged, herald.HooksChanged] {
	tree, _ := locate.Around(dir) // There are hooks, so there is one.
	id := fmt.Sprintf("clone-%.8x", sha256.Sum256([]byte(tree.CommonDir)))
	return engine.Open(h.engine, herald.Setups, id, eventstore.Scope{Repo: tree.Top})
}

// acceptSetup is for when a proposal's steps are done. If its hooks waited for the
// yes, later sessions may try them again.
func (h *Herald) acceptSetup(ctx context.Context, r *run) {
	if !r.untried.Load() || !r.State().Proposal.Complete() {
		return
	}
	if _, _, err := h.changedInClone(r.actor.Repo.Top).Do(ctx, herald.HooksChanged{}); err != nil {
		h.engine.Log().Warn("cannot record that the hooks have run", "error", err)
	}
}

// resumeSetup carries what is known of the hooks over a fork, and assumes the
// worst if the sidecar before this one died while the agent worked.
func (h *Herald) resumeSetup(ctx context.Context, s agent.Session, reason string) (err error) {
	h.changed = engine.Open(h.engine, herald.Setups, s.ID, eventstore.Scope{Session: s.ID})
	var known herald.HooksChanged
	if reason == "fork" && h.engine.HasLog() {
		known, err = engine.Open(h.engine, herald.Setups, s.Previous, eventstore.Scope{}).Load(ctx)
	}
	if known.What != "" {
		_, _, err = h.changed.Do(ctx, known)
	}
	if reason == "restart" && !s.Idle {
		h.setup.dir = s.Dir // All that a check finds there will count as changed.
	}
	return err
}
