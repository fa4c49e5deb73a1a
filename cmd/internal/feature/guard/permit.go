package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/eventstore"
	"docket/forge/local/git"
	"docket/forge/local/snapshot"
)

// maxFolders bounds the repositories that are looked at for one command.
const maxFolders = 32

// permit follows one command from the verdict to its outcome.
type permit struct {
	subject guard.Subject
	stream  *engine.Stream[guard.State, domain.Event]
	// granted is set if it runs under the grant, and approved if the person allowed it.
	granted, approved bool
	// started holds the acts that the shims have seen begin. Guard.mu covers it.
	started []classify.Act

	// repo is the first that it acts on, or nil, and head its commit beforehand.
	repo *git.Repo
	head string
	// atRisk are the working trees to save before it starts.
	atRisk []*git.Repo
	// unreachable describes the places at risk that are no working tree.
	unreachable []string

	// saving is held while the snapshots change. They are listed by working tree.
	saving    sync.Mutex
	snapshots map[string][]*snapshot.Taken
}

// NewStream returns the stream for a new command, or an undo, in repo, which may be nil.
func NewStream(eng *engine.Engine, session string, repo *git.Repo) *engine.Stream[guard.State, domain.Event] {
	scope := eventstore.Scope{Session: session}
	if repo != nil {
		scope.Repo = repo.Top
	}
	return engine.Open(eng, guard.Machine, newCommandID(), scope)
}

func newCommandID() string { return engine.NewID("command") }

func (g *Guard) newPermit(ctx context.Context, s agent.Session, subject guard.Subject) *permit {
	p := &permit{subject: subject, snapshots: map[string][]*snapshot.Taken{}}
	p.repo, _ = git.Open(ctx, cmp.Or(subject.Acts[0].Dir, subject.Dir)) // Forge commands need no repository.
	p.stream = NewStream(g.engine, s.ID, p.repo)
	for _, dir := range folders(subject.Acts, func(act classify.Act) bool { return act.Risk.Has(classify.Saveable) }) {
		repo, err := git.Open(ctx, cmp.Or(dir, subject.Dir))
		if err != nil {
			p.unreachable = append(p.unreachable, "its changes in "+cmp.Or(dir, subject.Dir))
		} else if !slices.ContainsFunc(p.atRisk, func(r *git.Repo) bool { return r.Top == repo.Top }) {
			p.atRisk = append(p.atRisk, repo)
		}
	}
	return p
}

// folders lists where the wanted acts strike.
func folders(acts []classify.Act, wanted func(classify.Act) bool) []string {
	var dirs []string
	for _, act := range acts {
		if dir := cmp.Or(act.Worktree, act.Dir); wanted(act) && !slices.Contains(dirs, dir) && len(dirs) < maxFolders {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (p *permit) record(ctx context.Context, event domain.Event) error {
	_, _, err := p.stream.Do(ctx, event)
	return err
}

// explain tells the person what is at stake.
func (p *permit) explain(ctx context.Context) string {
	outlook := guard.Outlook{Saves: len(p.atRisk) > 0, Unsaved: p.unreachable}
	for _, repo := range p.atRisk {
		if unsaved, err := snapshot.Unsaved(ctx, repo); err == nil && unsaved != "" { // An error recurs in protect.
			outlook.Unsaved = append(outlook.Unsaved, unsaved)
		}
	}
	acts := slices.Clone(p.subject.Acts)
	for i, act := range acts[:min(len(acts), maxFolders)] {
		if act.Kind != classify.Discard || act.Dir == "" || len(p.atRisk) == 0 {
			continue
		}
		if edited, untracked, err := snapshot.Count(ctx, p.atRisk[0], act.Dir, act.Paths); err == nil {
			acts[i] = act.Counted(edited, untracked)
		}
	}
	return guard.Explain(acts, outlook)
}

// protect takes the snapshots. If one fails, the command must not run.
func (g *Guard) protect(ctx context.Context, p *permit) error {
	if p.repo != nil {
		p.head, _ = p.repo.Resolve(ctx, "HEAD") // A repository that cannot say has no reflog to read later.
	}
	for _, repo := range p.atRisk {
		if err := g.save(ctx, p, repo, classify.Act{}); err != nil {
			return errors.Join(err, p.record(context.WithoutCancel(ctx), guard.Finished{Error: "no snapshot could be taken"}))
		}
	}
	return nil
}

func (g *Guard) saveAgain(ctx context.Context, p *permit, act classify.Act) error {
	repo, err := git.Open(ctx, cmp.Or(act.Worktree, act.Dir))
	if err != nil {
		return nil // Without a working tree there is nothing to save, as the dialog said.
	}
	return g.save(ctx, p, repo, act)
}

// save takes the command's first snapshot of a working tree, or a further one
// if the act is about to discard files that the latest lacks.
func (g *Guard) save(ctx context.Context, p *permit, repo *git.Repo, act classify.Act) (err error) {
	p.saving.Lock()
	defer p.saving.Unlock()
	var taken *snapshot.Taken
	earlier, description := p.snapshots[repo.Top], Describe(g.engine, p.subject.Brief())
	switch {
	case p.stream.State().Stage != guard.Running:
	case len(earlier) == 0:
		taken, err = snapshot.Take(ctx, repo, description)
	case act.Kind == classify.Discard && act.Risk.Has(classify.Edits|classify.Untracked):
		taken, err = earlier[len(earlier)-1].Update(ctx, description, cmp.Or(act.Worktree, act.Dir), act.Paths)
	}
	if err != nil {
		return fmt.Errorf("%w; fix that, or have the user run the command", err)
	} else if taken == nil {
		return nil
	}
	p.snapshots[repo.Top] = append(earlier, taken)
	return p.record(ctx, guard.Saved{Snapshot: taken.ID, Repo: repo.Top})
}

// Describe names a new snapshot that is taken before the command.
func Describe(eng *engine.Engine, command string) snapshot.Snapshot {
	return snapshot.Snapshot{ID: engine.NewID("undo"), Time: eng.Now(), Before: eng.Secrets.RedactCommand(command)}
}

// finish records the outcome of a command, whose failure is "" if it succeeded.
func (g *Guard) finish(ctx context.Context, p *permit, failure string) (err error) {
	if p == nil || p.stream.State().Stage != guard.Running {
		return nil
	}
	if failure != "" && p.approved {
		g.mu.Lock()
		g.failures[invocation{p.subject.Command, p.subject.Dir}] = g.engine.Now()
		g.mu.Unlock()
	}
	p.saving.Lock()
	defer p.saving.Unlock()
	for _, taken := range slices.Concat(slices.Collect(maps.Values(p.snapshots))...) {
		err = errors.Join(err, taken.Seal(ctx))
	}
	return errors.Join(err, p.record(ctx, guard.Finished{Error: failure, Commits: p.commits(ctx)}))
}

// commits lists those that the command made. The reflog tells them from those
// that it pulled.
func (p *permit) commits(ctx context.Context) []string {
	if p.repo == nil || !slices.ContainsFunc(p.subject.Acts, func(act classify.Act) bool { return act.Kind == classify.Commit }) {
		return nil
	}
	entries, _ := p.repo.Git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=100", "--format=%H %gs", "HEAD", "--") // None without commits.
	var made []string
	for entry := range strings.Lines(entries) {
		id, action, _ := strings.Cut(entry, " ")
		if id == p.head {
			break
		}
		if strings.HasPrefix(action, "commit") {
			made = append(made, id)
		}
	}
	slices.Reverse(made)
	return made
}
