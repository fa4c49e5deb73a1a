package guard

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"docket/cmd/internal/engine"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/forge/local/git"
)

// A command that may commit keeps a note in a locked file while it runs. If it outlives
// its sidecar, whoever finds the note unlocked records the commits that it made.

const (
	// longestStart is how long git may take to date a commit, which it does before it runs hooks.
	longestStart = time.Minute
	// longestHooks is how long a commit is looked out for.
	longestHooks = time.Hour
)

type note struct {
	Scope eventstore.Scope
	// Marks are by the top of the working tree.
	Marks map[string]git.Mark
	// Started is when the command last started a program, by git's clock.
	Started time.Time

	file *lock.Lock
}

// expect looks at what the acts of a survey are about to change, as part of the command.
func (g *Guard) expect(ctx context.Context, c *command, v *survey) {
	c.effects.expect(ctx, v)
	c.effects.mu.Lock()
	defer c.effects.mu.Unlock()
	n := note{Scope: c.scope, Marks: c.effects.marks(), Started: time.Now(), file: c.note}
	if len(n.Marks) > 0 {
		if err := n.write(ctx); err != nil {
			g.engine.Log().Warn("cannot note a command in progress", "error", err)
		}
	}
}

func (n note) write(ctx context.Context) error {
	content, _ := json.Marshal(n) // It has only plain values.
	err := n.file.Wait(ctx)
	if err == nil {
		_, err = n.file.File().WriteAt(content, 0)
	}
	return err
}

// mayCommitYet reports whether a command has made fewer commits than it lists.
func (c *command) mayCommitYet(result guard.Finished) bool {
	commits := slices.DeleteFunc(slices.Clone(c.subject.Acts), func(act policy.Act) bool { return act.Kind != classify.Commit })
	return c.note.File() != nil && len(result.Commits) < len(commits)
}

// abandoned takes over the notes that have no owner.
func abandoned(eng *engine.Engine) (notes []note) {
	files, _ := os.ReadDir(eng.Paths.Commands()) // There may never have been one.
	for _, file := range files {
		n := note{file: lock.Exclusive(filepath.Join(eng.Paths.Commands(), file.Name()))}
		if taken, _ := n.file.Try(); !taken {
			continue
		} else if json.NewDecoder(n.file.File()).Decode(&n) != nil {
			n.file.Release()
		} else {
			notes = append(notes, n)
		}
	}
	return notes
}

// SettleAbandoned records the commits of commands that outlived their agent.
func SettleAbandoned(ctx context.Context, eng *engine.Engine) {
	for _, n := range abandoned(eng) {
		n.settle(ctx, eng, false)
	}
}

// adopt takes over the commands that were running when the sidecar before this one died.
func (g *Guard) adopt() {
	for _, n := range abandoned(g.engine) {
		if n.Scope.Session == g.session.ID {
			g.adopted = append(g.adopted, n)
		} else {
			n.file.Leave()
		}
	}
}

// finishAdopted is for the first hook after them, so all commits until then are theirs.
func (g *Guard) finishAdopted(ctx context.Context) {
	g.mu.Lock()
	notes := g.adopted
	g.adopted = nil
	g.mu.Unlock()
	for _, n := range notes {
		n.settle(ctx, g.engine, true)
	}
}

// settle records the command's end if it is over or has committed, and otherwise leaves the note.
func (n note) settle(ctx context.Context, eng *engine.Engine, adopted bool) {
	stream := engine.Open(eng, guard.Machine, filepath.Base(n.file.Path()), n.Scope)
	state, err := stream.Load(ctx)
	result, claims := guard.Finished{Unseen: true}, state.Subject.Claims()
	own := func(move git.Move) bool {
		return adopted || claims(move.Action) && move.Time.Before(n.Started.Add(longestStart))
	}
	for _, top := range slices.Sorted(maps.Keys(n.Marks)) {
		made, prints := (&git.Repo{Top: top}).MadeSince(ctx, n.Marks[top], own)
		result.Commits, result.Prints = append(result.Commits, made...), append(result.Prints, prints...)
	}
	over := adopted || time.Since(n.Started) > longestHooks
	if err == nil && state.Stage == guard.Running && (over || len(result.Commits) > 0) {
		state, _, err = stream.Do(ctx, result)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		eng.Log().Warn("cannot record the end of a command", "error", err)
	}
	if err != nil || state.Stage == guard.Running {
		n.file.Leave()
	} else {
		n.file.Release()
	}
}
