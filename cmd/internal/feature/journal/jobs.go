package journal

import (
	"bytes"
	"context"
	"slices"
	"time"

	"docket/cmd/internal/shim"
	"docket/domain/command/argv"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/worktree"
)

// jobs finds the processes that the agent's commands have left running. They are
// known by the session's id, which the agent puts in each command's environment.
type jobs struct {
	// possible is set if there may be any.
	possible bool
	// others holds the processes that are known not to be such.
	others map[int]bool
	// done, if set, waits for the last of them to end.
	done func()
}

// helpers are left behind by git and its kin, and write no working file.
const helpers = "git git-maintenance gpg-agent dirmngr keyboxd ssh ssh-agent watchman"

func (s *jobs) alive(session string) bool {
	if !s.possible {
		return false
	}
	others := map[int]bool{}
	s.possible = false
	for _, pid := range processes() {
		others[pid] = s.others[pid] || !isJob(pid, session)
		s.possible = s.possible || !others[pid]
	}
	s.others = others
	if !s.possible {
		s.await(nil)
	}
	return s.possible
}

// await lets go of what has been waiting, and has next wait instead.
func (s *jobs) await(next func()) {
	if s.done != nil {
		s.done()
	}
	s.done = next
}

// AfterJobs reports whether a background job of the agent's lives. If so, it calls
// done once none does, or when it is given another.
func (j *Journal) AfterJobs(done func()) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.between != nil {
		j.jobs.await(done)
	}
	return j.between != nil
}

func isJob(pid int, session string) bool {
	env := environment(pid)
	marks := func(name string) bool { return bytes.Contains(env, []byte(name+"="+session+"\x00")) }
	return slices.ContainsFunc(shim.AgentVariables, marks) && !argv.In(processName(pid), helpers)
}

// beginBetween starts to record if no call does and a job is alive.
func (j *Journal) beginBetween(ctx context.Context) {
	for _, c := range j.calls {
		if c.recording != nil && c.recording.Footprint.Reach == footprint.Anything {
			return
		}
	}
	if j.between != nil || !j.jobs.alive(j.session.ID) {
		return
	}
	var err error
	made := journal.Call{Tool: journal.Background, Text: "while a background job ran"}
	j.between, err = j.steps.Begin(ctx, worktree.Call{Step: journal.Step{Session: j.session.ID, Call: made}, Dir: j.session.Dir})
	j.trouble(err)
	select {
	case j.jobBegan <- struct{}{}:
	default:
	}
}

func (j *Journal) endBetween(ctx context.Context) {
	r := j.between
	j.between = nil
	j.endRecording(ctx, r)
}

func (j *Journal) endRecording(ctx context.Context, r *worktree.Recording) []journal.Step {
	if r == nil {
		return nil
	}
	steps, err := j.steps.End(ctx, r)
	j.trouble(err)
	j.note("cannot log a step", j.record(ctx, steps, true))
	return steps
}

// catchUp records what has happened outside calls. The next recording begins before
// the last one ends, so that nothing falls between them.
func (j *Journal) catchUp(ctx context.Context) {
	j.recover(ctx, "")
	if r := j.between; r != nil {
		j.between = nil
		j.beginBetween(ctx)
		j.endRecording(ctx, r)
	}
}

// watchJobs ends the recording between calls soon after the last job, since from
// then on changes are the user's.
func (j *Journal) watchJobs(ctx context.Context) {
	const every = 250 * time.Millisecond
	for {
		select {
		case <-ctx.Done():
			return
		case <-j.jobBegan:
		}
		for recording := true; recording && j.engine.Sleep(ctx, every) == nil; {
			j.mu.Lock()
			if j.between != nil && !j.jobs.alive(j.session.ID) {
				j.endBetween(context.WithoutCancel(ctx))
			}
			recording = j.between != nil
			j.mu.Unlock()
		}
	}
}
