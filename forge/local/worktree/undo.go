package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/journalstore"
)

// Undo reverses the steps and records that as a step of its own. It does all of it
// or nothing: if it fails it takes back what it has done, and if the process dies,
// Recover does.
func (j *Journal) Undo(ctx context.Context, r Request) (Outcome, error) {
	release, err := j.hold(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	done, err := j.store.TakeTurn(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer done()
	revived, err := j.reviveWorktrees(ctx, r)
	if err != nil {
		return Outcome{}, err
	}
	o, err := j.plan(ctx, r)
	if err != nil && (len(revived) == 0 || len(o.obstacles) > 0 || domain.RefusalCode(err) == "") {
		return o, err
	}
	for _, top := range revived {
		o.Notes = append(o.Notes, revivedNote(top))
	}
	o.Step = j.newStep("undo", o.Step)
	return o, j.perform(context.WithoutCancel(ctx), &o.Step, r)
}

func revivedNote(top string) string { return "The worktree " + top + " is checked out again." }

func (j *Journal) perform(ctx context.Context, undo *journal.Step, r Request) error {
	written, err := j.note(ctx, note{Undo: undo})
	if err != nil {
		return err
	}
	if err = j.apply(ctx, undo, r); err == nil {
		err = j.add(*undo, r.Top)
	}
	if err == nil {
		j.absorbUndo(ctx, *undo)
		defer written.Done()
		return j.tidy(*undo)
	}
	if failed := j.takeBack(ctx, *undo, written); failed != nil {
		return fmt.Errorf("%w. Taking the undo back failed too: %w. Fix that and run `docket undo`, which will try again", err, failed)
	}
	return fmt.Errorf("nothing was changed: %w", err)
}

// apply does all that needs room on the disk before it changes the first file.
func (j *Journal) apply(ctx context.Context, undo *journal.Step, r Request) error {
	befores := make([]*state, len(undo.Parts))
	for i, p := range undo.Parts {
		t := j.treeAt(p.Top)
		err := errors.Join(t.swap(undo.ID, p).stage(), t.operationSwap(undo.ID, p).stage())
		if err == nil && t.GitDir != "" {
			befores[i], err = t.prepareGit(ctx, p, slices.Concat(r.Steps, r.History))
		}
		if err != nil {
			return err
		}
	}
	for i, p := range undo.Parts {
		t := j.treeAt(p.Top)
		err := t.swap(undo.ID, p).commit()
		if err == nil && befores[i] != nil {
			err = t.applyGit(ctx, undo.ID, &undo.Parts[i], befores[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prepareGit gives the repository back the objects that the part needs.
func (t *tree) prepareGit(ctx context.Context, p journal.Part, history journal.History) (*state, error) {
	if lock := t.GitDir + "/index.lock"; len(p.Index) > 0 && exists(lock) {
		return nil, domain.Refuse("index-locked", "another git process holds %s. Let it finish, or delete that file if none is running, then try again", lock)
	}
	if err := t.restoreObjects(ctx, p, history); err != nil {
		return nil, err
	}
	return t.scan(ctx, footprint.Footprint{}, false)
}

// applyGit changes all but the files, and saves what that takes away, so that the undo can be undone.
func (t *tree) applyGit(ctx context.Context, id string, p *journal.Part, before *state) error {
	if len(before.Operation) == 0 && len(p.Operation) > 0 {
		_, _ = os.Remove(t.GitDir+"/MERGE_MSG"), os.Remove(t.GitDir+"/REBASE_HEAD") // Git leaves them lying about.
	}
	if err := t.operationSwap(id, *p).commit(); err != nil {
		return err
	} else if err := t.setGit(ctx, *p, true); err != nil {
		return err
	}
	after, err := t.scan(ctx, footprint.Footprint{Reach: footprint.Refs}, false)
	if err != nil {
		return err
	}
	p.Staged = nil
	return errors.Join(t.saveStaged(ctx, p, before), t.saveOrphans(ctx, p, after))
}

// absorbUndo keeps the recordings in progress from taking the undo for their call's doing.
func (j *Journal) absorbUndo(ctx context.Context, undo journal.Step) {
	for _, r := range j.open {
		for _, p := range undo.Parts {
			if s := r.stateOf(p.Top); s != nil {
				t := j.treeAt(p.Top)
				if after, err := t.scan(ctx, footprint.Footprint{}, false); err == nil && t.lookAgain(s, after, changedIn(p)) == nil {
					s.absorb(p, after)
				}
			}
		}
	}
}

func changedIn(p journal.Part) names {
	paths := names{}
	for _, c := range p.Files {
		paths[c.Path] = ""
	}
	return paths
}

// tidy removes what a finished undo no longer needs.
func (j *Journal) tidy(undo journal.Step) (err error) {
	for _, p := range undo.Parts {
		t := j.treeAt(p.Top)
		err = errors.Join(err, t.swap(undo.ID, p).finish(), t.operationSwap(undo.ID, p).finish())
	}
	return err
}

func (j *Journal) takeBackAbandoned(ctx context.Context, undo journal.Step, left *journalstore.Note) error {
	release, err := j.hold(ctx)
	if err != nil {
		left.Abandon()
		return err
	}
	defer release()
	if recorded, _ := j.store.Find(undo.ID); len(recorded) > 0 { // It had only the tidying left to do.
		defer left.Done()
		return j.tidy(undo)
	}
	return j.takeBack(ctx, undo, left)
}

// takeBack puts back whatever is as the undo left it. If someone has built on part of
// the undo since, it is recorded after all, so that what it replaced can be had.
func (j *Journal) takeBack(ctx context.Context, undo journal.Step, written *journalstore.Note) (err error) {
	whole := true
	for _, p := range undo.Parts {
		t := j.treeAt(p.Top)
		for _, s := range []swap{t.swap(undo.ID, p), t.operationSwap(undo.ID, p)} {
			all, failed := s.takeBack()
			whole, err = whole && all, errors.Join(err, failed)
		}
		if t.GitDir != "" {
			err = errors.Join(err, t.setGit(ctx, p.Reversed(), false))
		}
	}
	if err == nil && !whole {
		undo.Undoes, undo.Call.Text = nil, undo.Call.Text+", which was interrupted"
		err = j.add(undo)
	}
	if err != nil {
		written.Abandon()
		return err
	}
	written.Done()
	return nil
}

// reviveWorktrees checks out again the linked worktrees that the steps removed.
func (j *Journal) reviveWorktrees(ctx context.Context, r Request) (tops []string, err error) {
	for _, step := range r.Steps {
		for _, p := range step.Parts {
			if p.RemovedFrom == "" || exists(p.Top) {
				continue
			}
			main := j.treeAt(p.Top)
			main.CommonDir = p.RemovedFrom
			if err := main.common().addWorktree(ctx, p, r.Steps); err != nil {
				return nil, err
			}
			tops = append(tops, p.Top)
		}
	}
	return tops, nil
}

func (t *tree) addWorktree(ctx context.Context, p journal.Part, history journal.History) error {
	if err := t.restoreObjects(ctx, journal.Part{To: p.From}, history); err != nil {
		return err
	}
	all, err := t.readRefs(ctx)
	if err != nil {
		return err
	}
	branch, what := strings.TrimPrefix(p.From.Branch, "refs/heads/"), []string{"--detach", p.Top, p.From.Commit}
	switch tip := all.Refs[domain.Path(p.From.Branch)]; {
	case branch == "", all.Elsewhere[domain.Path(p.From.Branch)] != "":
	case tip == "":
		what = []string{"-b", branch, p.Top, p.From.Commit}
	case tip == p.From.Commit:
		what = []string{p.Top, branch}
	}
	_, err = t.git(ctx, append([]string{"worktree", "add", "--quiet", "--force"}, what...)...)
	return err
}
