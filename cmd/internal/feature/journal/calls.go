package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/inspect"
	"docket/domain/command/argv"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/worktree"
)

const (
	// longestCall is how much of a command its step keeps.
	longestCall = 4000
	// mostRead is how many of the files that the agent has read it may be copying from.
	mostRead = 64
)

// call is one that has been let through.
type call struct {
	// recording is nil if it changes no working tree.
	recording *worktree.Recording
	// mayCommit is set if it has permission to make commits, and discards if it is
	// known to destroy work.
	mayCommit, discards bool
	// own is set for one of Docket's tools.
	own bool
	// use is nil until the call has been read.
	use *inspect.Usage
}

func (j *Journal) callOf(id string) *call {
	if j.calls[id] == nil {
		j.calls[id] = &call{}
	}
	return j.calls[id]
}

// Use returns what a call that the guard has let through does to files. The call is read only once.
func (j *Journal) Use(s agent.Session, tool agent.ToolCall) inspect.Usage {
	j.mu.Lock()
	defer j.mu.Unlock()
	c := j.callOf(tool.ID)
	if c.use == nil {
		c.use = new(inspect.Use(tool.Name, tool.Input, s.Dir, j.engine.Getenv("HOME")))
	}
	return *c.use
}

func (j *Journal) beforeTool(ctx context.Context, s agent.Session, tool agent.ToolCall) error {
	use := j.Use(s, tool)
	j.mu.Lock()
	defer j.mu.Unlock()
	c := j.callOf(tool.ID)
	c.own = j.own[tool.Name]
	if c.own {
		return nil
	} else if use.Reach == footprint.Nothing {
		j.read = append(slices.DeleteFunc(j.read, func(file string) bool { return slices.Contains(use.Mentions, file) }), use.Mentions...)
		j.read = j.read[max(0, len(j.read)-mostRead):]
		return nil
	}
	j.recover(ctx, "")
	begun := j.describe(s, tool, use)
	var err error
	if c.recording, err = j.steps.Begin(ctx, begun); err != nil {
		j.trouble(err)
		return j.refusal(err, c.discards || deletesWork(ctx, begun))
	}
	if use.Reach == footprint.Anything {
		j.endBetween(ctx)
	}
	return nil
}

// delayed begins a call's recording afresh, so that what the user has saved meanwhile is kept, and is not the call's.
func (j *Journal) delayed(ctx context.Context, _ agent.Session, id string, mayHaveRun bool) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	c := j.calls[id]
	if c == nil || c.recording == nil || len(c.recording.Dictation.Texts) > 0 { // Its own text tells what it did.
		return nil
	}
	begun, end := c.recording.Call, j.steps.Skip
	if mayHaveRun {
		end = j.steps.Doubt
	}
	steps, err := end(ctx, c.recording)
	j.trouble(err)
	c.recording, err = j.steps.Begin(ctx, begun)
	j.trouble(err)
	return j.record(ctx, steps, c.mayCommit || !mayHaveRun)
}

func (j *Journal) describe(s agent.Session, tool agent.ToolCall, use inspect.Usage) worktree.Call {
	if j.turn.ID == "" { // The sidecar has started in mid-run.
		j.turn.ID = engine.NewID("turn")
	}
	made := journal.Call{ID: tool.ID, Tool: tool.Name, Text: argv.Shorten(use.Text, longestCall), Programs: use.Programs[:min(len(use.Programs), 8)]}
	call := worktree.Call{Step: journal.Step{Session: s.ID, Turn: j.turn, Call: made}, Footprint: use.Footprint, Dir: s.Dir, Read: slices.Clone(j.read)}
	if use.Patched != "" {
		call.Dictation.Texts = []string{use.Patched}
	} else if use.Reach == footprint.Named {
		call.Dictation = dictationOf(tool.Input)
	}
	return call
}

// deletesWork reports whether a command deletes uncommitted work by name. Deleting
// anything else may be just what a full disk needs.
func deletesWork(ctx context.Context, c worktree.Call) bool {
	if len(c.Footprint.Deletes) == 0 {
		return false
	}
	c.Footprint = footprint.Footprint{Removes: c.Footprint.Deletes}
	stake, _ := worktree.AtStake(ctx, c) // What git cannot read is not known to be work.
	return stake.Edited+stake.Untracked+stake.Ignored > 0
}

// refusal blocks a command that discards work which could not be saved.
func (j *Journal) refusal(cause error, discards bool) error {
	if !discards || !j.guarding() {
		return nil
	}
	return fmt.Errorf("blocked, because what it discards cannot be saved first: %w. Fix that, or have the user run the command", cause)
}

func (j *Journal) afterTool(ctx context.Context, _ agent.Session, tool agent.ToolCall) (string, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.calls[tool.ID] == nil { // It began under a sidecar that has died.
		j.recover(ctx, tool.ID)
	}
	return "", j.end(ctx, tool.ID)
}

func (j *Journal) skipped(ctx context.Context, _ agent.Session, id string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	c := j.take(ctx, id)
	if c.recording == nil {
		return nil
	}
	steps, err := j.steps.Skip(ctx, c.recording)
	j.trouble(err)
	return j.record(ctx, steps, true)
}

// settled ends the calls whose end was never reported.
func (j *Journal) settled(ctx context.Context, _ agent.Session, _ string) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(j.calls)) {
		err = errors.Join(err, j.end(ctx, id))
	}
	clear(j.made)
	return err
}

func (j *Journal) stop(ctx context.Context, s agent.Session, reason string) error {
	err := j.settled(ctx, s, reason)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.endBetween(ctx)
	j.jobs.await(nil)
	return err
}

// take removes a call from those in progress. If it leaves a job behind, what
// happens from now on is recorded too.
func (j *Journal) take(ctx context.Context, id string) *call {
	c := j.callOf(id)
	delete(j.calls, id)
	if c.own { // It may have committed beside the others.
		for _, other := range j.calls {
			other.mayCommit = true
		}
	}
	if r := c.recording; r != nil && r.Footprint.Reach == footprint.Anything {
		j.jobs.possible = j.jobs.possible || r.Footprint.Lingers
		j.beginBetween(ctx)
	}
	return c
}

func (j *Journal) end(ctx context.Context, id string) error {
	c := j.take(ctx, id)
	if c.recording == nil {
		return nil
	}
	steps, err := j.steps.End(ctx, c.recording)
	j.failing = j.failing && err != nil
	j.trouble(err)
	return j.record(ctx, steps, c.mayCommit)
}

// record puts steps in the log, and reports their commits unless they were allowed.
func (j *Journal) record(ctx context.Context, steps []journal.Step, mayCommit bool) (err error) {
	for _, step := range steps {
		j.made[step.Call.ID] = append(j.made[step.Call.ID], step)
		top := cmp.Or(j.project, step.Parts[0].Top)
		event := step.Event(top)
		event.Prints = j.unguarded(ctx, step)
		err = errors.Join(err, Record(ctx, j.engine, step, top, event))
		if !mayCommit {
			err = errors.Join(err, j.reportCommits(ctx, step, top))
		}
	}
	return err
}

// recover makes steps of the calls that were in progress when a sidecar died. It
// waits for the first hook, because until then such a call may still be running.
func (j *Journal) recover(ctx context.Context, justEnded string) {
	if j.recovered {
		return
	}
	j.recovered = true
	steps, err := j.steps.Recover(ctx, j.project, justEnded)
	j.note("cannot settle what an earlier process left", errors.Join(err, j.record(ctx, steps, true)))
}
