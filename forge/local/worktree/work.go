package worktree

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/domain/journal/authorship"
)

// Work is a working tree's uncommitted changes.
type Work struct {
	// Files lists those that differ from HEAD, in order.
	Files []File
	// Installed lists the untracked folders that a tool has filled, such as a Python
	// environment. Files has nothing of them.
	Installed []domain.Path
}

// File says whose the changes in one are.
type File struct {
	Path    domain.Path
	Tracked bool
	// InBackground is set if it has changed between calls, while a job of the agent's lived.
	InBackground bool
	// CutOff is set if its changes count as the user's, but may be those of a call that a crash cut off.
	CutOff bool
	// OthersStaged is set if the index has another version, with changes that are not the agent's.
	OthersStaged bool
	authorship.Shares
}

// Work sorts the uncommitted changes of a working tree by whose they are. What the
// journal did not see the agents of those sessions do is the user's.
func (j *Journal) Work(ctx context.Context, top string, sessions ...string) (Work, error) {
	release, err := j.hold(ctx)
	if err != nil {
		return Work{}, err
	}
	defer release()
	t := j.treeAt(top)
	now, err := t.scan(ctx, footprint.Footprint{}, false)
	if err != nil {
		return Work{}, err
	}
	steps, err := j.store.Steps(top, time.Time{})
	if err != nil {
		return Work{}, err
	}
	inProgress, err := j.inProgress(ctx, t, now)
	if err != nil {
		return Work{}, err
	}
	steps = append(inProgress, steps...)
	r := replay{
		Journal: j, sessions: sessions, tree: t, now: now, steps: steps, ledger: authorship.NewLedger(),
		background: map[domain.Path]bool{}, cutOff: map[domain.Path]bool{}, texts: map[journal.Version]authorship.Content{},
	}
	files, err := r.run(ctx)
	return Work{Files: files, Installed: now.installed}, err
}

// inProgress returns, without storing them, what the calls that have yet to end have changed so far.
func (j *Journal) inProgress(ctx context.Context, t *tree, now *state) (steps journal.History, err error) {
	for _, r := range j.open {
		before := r.stateOf(t.Top)
		if before == nil || before.Reach == footprint.Refs {
			continue
		}
		p, err := t.compare(ctx, before, now)
		if err != nil {
			return nil, err
		}
		p, err = j.withoutForeign(r, journal.Attribute(p, r.Footprint, t.evidence(ctx, p, before, now, r.Footprint)))
		if err := cmp.Or(err, t.noteSources(ctx, &p, before, r.Call)); err != nil {
			return nil, err
		}
		steps = append(steps, journal.Step{Session: r.Step.Session, Call: r.Step.Call, Parts: []journal.Part{p}})
	}
	return steps, nil
}

// Claim makes the unclear changes that the files have so far the agent's. Lines that
// are known to be the user's stay theirs.
func (j *Journal) Claim(ctx context.Context, top, session string, paths []domain.Path) (journal.Step, error) {
	return j.claim(ctx, session, journal.Part{Top: top, Claims: paths})
}

// Give makes all the changes that the files have so far the agent's, which only the user may ask for.
func (j *Journal) Give(ctx context.Context, top, session string, paths []domain.Path) (journal.Step, error) {
	return j.claim(ctx, session, journal.Part{Top: top, Claims: paths, Given: true})
}

func (j *Journal) claim(ctx context.Context, session string, p journal.Part) (journal.Step, error) {
	release, err := j.hold(ctx)
	if err != nil {
		return journal.Step{}, err
	}
	defer release()
	var files footprint.Patterns
	for _, name := range p.Claims {
		files = append(files, p.Top+"/"+string(name))
	}
	now, err := j.treeAt(p.Top).scan(ctx, footprint.Footprint{Reach: footprint.Named, Writes: files}, false)
	if err != nil {
		return journal.Step{}, err
	}
	p.From, p.To = now.Head, now.Head
	for _, name := range p.Claims {
		p.Sources = append(p.Sources, journal.Change{Path: name, Before: now.Files[name].Version})
	}
	step := j.newStep("claim", journal.Step{Session: session, Parts: []journal.Part{p}})
	return step, j.add(step)
}

// Commits returns those that the agents of the sessions have made in a working tree. One
// that merely appeared during a call or a job may be the user's.
func (j *Journal) Commits(top string, sessions ...string) (map[string]bool, error) {
	steps, err := j.store.Steps(top, time.Time{})
	made := map[string]bool{}
	for _, step := range steps {
		for _, part := range step.Parts {
			for _, id := range part.Commits {
				made[id] = made[id] || slices.Contains(sessions, step.Session) && step.Call.Tool != journal.Docket && !part.HeadUnclear
			}
		}
	}
	return made, err
}
