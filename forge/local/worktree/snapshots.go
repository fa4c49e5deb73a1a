package worktree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/journal"
)

// Before the journal, Docket kept snapshots in the repository, as commits in the
// reflog of this ref.
const snapshotRef = "DOCKET_UNDO_HEAD"

// snapshot is the message of such a commit, and the manifest.json in its tree.
type snapshot struct {
	ID, Before, Worktree string
	Time                 time.Time

	State struct {
		Branch, Base string
		// Files holds those that differed from Base.
		Files map[string]snapshotFile
		Refs  map[domain.Path]struct{ ID, Target string }
		Stash []snapshotStash
	}
	// Loss is what the command changed, or nil if its end was not seen.
	Loss *snapshotLoss
	Tags map[string][]byte
}

type snapshotFile struct {
	Index                             []string
	IndexAsBase, IntentToAdd, Skipped bool
	Blob                              string
	Mode                              fs.FileMode
	Link                              domain.Path
}

type snapshotStash struct{ ID, Message string }

type snapshotLoss struct {
	Paths, Folders, Refs []domain.Path
	Stash                []snapshotStash
	Head                 bool
}

// MoveSnapshots makes steps of the snapshots that a repository holds, under their
// names, and then takes them out of it.
func (j *Journal) MoveSnapshots(ctx context.Context, top string) error {
	repo, found := at(top)
	if !found || !exists(repo.CommonDir+"/"+snapshotRef) && !exists(repo.CommonDir+"/reftable") {
		return nil
	}
	release, err := j.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	done, err := j.store.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	main := j.tree(repo).common()
	out, err := main.git(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "--no-commit-header", "--format=%H %s", snapshotRef, "--")
	for _, record := range records(out, "\n") { // A sealed snapshot comes before its unsealed self.
		if commit, message, _ := strings.Cut(record, " "); err == nil {
			err = j.moveSnapshot(ctx, main, commit, message)
		}
	}
	if err == nil && (out != "" || exists(repo.CommonDir+"/"+snapshotRef)) {
		_, err = main.git(ctx, "update-ref", "-d", snapshotRef)
		_ = os.Remove(repo.CommonDir + "/logs/" + snapshotRef) // Some versions of git leave it.
	}
	if err != nil {
		return fmt.Errorf("move the snapshots of %s into the journal: %w", main.Top, err)
	}
	return nil
}

func (j *Journal) moveSnapshot(ctx context.Context, main *tree, commit, message string) error {
	var s snapshot
	manifest, err := main.git(ctx, "cat-file", "blob", commit+":manifest.json")
	if errors.Join(err, json.Unmarshal([]byte(message), &s), json.Unmarshal([]byte(manifest), &s)) != nil {
		return ctx.Err() // Git has deleted it, or it is not one.
	} else if moved, err := j.store.Find(s.ID); len(moved) > 0 || err != nil {
		return err
	}
	part, err := s.part(ctx, main)
	if err != nil {
		return err
	}
	step := journal.Step{ID: s.ID, Time: s.Time, Call: journal.Call{Tool: "snapshot", Text: s.Before}, Parts: []journal.Part{part}}
	if undone, isUndo := strings.CutPrefix(s.Before, "docket undo "); isUndo {
		step.Undoes = []string{undone}
	}
	return j.add(step, main.Top)
}

// part works out what the command did. A snapshot has only the state before it,
// so its files are taken to have been left as the next commit has them.
func (s snapshot) part(ctx context.Context, main *tree) (p journal.Part, err error) {
	now, err := main.readRefs(ctx)
	if err != nil {
		return p, err
	}
	p = journal.Part{Top: cmp.Or(s.Worktree, main.Top), From: journal.Head{Commit: s.State.Base}}
	if s.State.Branch != "" {
		p.From.Branch = "refs/heads/" + s.State.Branch
	}
	p.To = p.From
	loss := s.loss(now)
	s.addRefs(ctx, main, &p, loss, now)
	if !exists(p.Top + "/.git") {
		p.RemovedFrom = main.CommonDir
	} else if repo, _ := at(p.Top); loss.Head {
		p.To, _ = newTree(repo, main.store).readHead(ctx) // An undo then says what is in the way.
	}
	for _, tag := range s.Tags {
		_, err = main.feed(ctx, string(tag), "hash-object", "-w", "--literally", "-t", "tag", "--stdin")
	}
	return p, errors.Join(err, s.addFiles(ctx, main, &p, loss), main.saveOrphans(ctx, &p, &state{Refs: now, Head: p.To}))
}

// loss is all that the snapshot holds and the repository lacks, if no loss was seen.
func (s snapshot) loss(now refs) (all snapshotLoss) {
	if l := s.Loss; l != nil && (l.Head || len(l.Paths)+len(l.Folders)+len(l.Refs)+len(l.Stash) > 0) {
		return *l
	}
	for name := range s.State.Files {
		all.Paths = append(all.Paths, domain.ParsePath(name))
	}
	for name := range s.State.Refs {
		if now.Refs[name] == "" {
			all.Refs = append(all.Refs, name)
		}
	}
	all.Stash = slices.DeleteFunc(s.State.Stash, func(e snapshotStash) bool { return now.Stash[domain.Path(e.ID)] != "" })
	return all
}

func (s snapshot) addRefs(ctx context.Context, main *tree, p *journal.Part, loss snapshotLoss, now refs) {
	for _, name := range loss.Refs {
		was := s.State.Refs[name]
		m := journal.Move{Name: name, Before: was.ID, After: now.Refs[name]}
		if was.Target != "" {
			m.Before = symbolic + was.Target
		}
		reflog, _ := main.git(ctx, "rev-list", "--walk-reflogs", string(name), "--") // Without one, it went straight to where it is.
		if tips := records(reflog, "\n"); slices.Index(tips, was.ID) > 0 {
			m.After = tips[slices.Index(tips, was.ID)-1]
		}
		if string(name) == p.From.Branch && m.After != "" {
			p.To.Commit = m.After
		}
		p.Refs = append(p.Refs, m)
	}
	for _, e := range loss.Stash {
		p.Stash = append(p.Stash, journal.Move{Name: domain.Path(e.ID), Before: stashValue(e.Message)})
	}
}

func (s snapshot) addFiles(ctx context.Context, main *tree, p *journal.Part, loss snapshotLoss) error {
	was, errWas := main.entries(ctx, p.From.Commit, loss.Paths)
	is, errIs := main.entries(ctx, p.To.Commit, loss.Paths)
	clean, errClean := main.checkOut(ctx, was)
	after, errAfter := main.checkOut(ctx, is)
	err := errors.Join(errWas, errIs, errClean, errAfter)
	before := &state{Index: names{}, Committed: was, Files: map[domain.Path]file{}}
	for _, name := range loss.Paths {
		c := journal.Change{Path: name, Before: clean[name], After: after[name], Cause: journal.Moved}
		before.Index[name] = was[name]
		if f, listed := s.State.Files[name.String()]; listed && err == nil {
			before.Index[name] = f.index(was[name])
			c.Before, err = f.version(ctx, main)
		}
		before.Files[name] = file{Version: c.Before}
		if c.Before != c.After {
			p.Files = append(p.Files, c)
		}
	}
	for _, folder := range loss.Folders {
		p.Files = append(p.Files, journal.Change{Path: folder, Before: journal.Version{Mode: fs.ModeDir | 0o755}, Cause: journal.Moved})
	}
	p.Index = journal.Moves(before.Index, is)
	return cmp.Or(err, main.saveStaged(ctx, p, before))
}

func (f snapshotFile) index(committed string) string {
	switch {
	case f.IndexAsBase:
		return committed
	case f.IntentToAdd:
		return intentToAdd + "\n"
	case len(f.Index) == 0:
		return ""
	}
	return strings.Join(f.Index, "\n") + "\n"
}

func (f snapshotFile) version(ctx context.Context, t *tree) (v journal.Version, err error) {
	v.Mode = f.Mode
	switch {
	case f.Skipped:
		v.ID, v.Unsaved = "unsaved", true
	case f.Link != "":
		v.Mode = fs.ModeSymlink
		v.ID, err = t.store.PutText([]byte(f.Link))
	case f.Blob != "":
		err = t.Stream(ctx, command(nil, nil, "cat-file", "blob", f.Blob), func(out io.Reader) (err error) {
			v.ID, err = t.store.PutStream(out)
			return err
		})
	}
	return v, err
}
