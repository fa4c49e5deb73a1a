package worktree

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"maps"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/forge/local/journalstore"
)

// note is what the store is told of work in progress: a call, or an undo.
type note struct {
	Recording *Recording
	// Bulks has one for each of the recording's states.
	Bulks []bulkUse
	Undo  *journal.Step
}

// bulk is a long list of files in the store, which notes refer to rather than repeat.
type bulk struct {
	id    string
	files map[domain.Path]file
}

// bulkUse says that a state's files are those of a bulk, less some, and those that it lists itself.
type bulkUse struct {
	ID      string
	Without []domain.Path
}

// mostInNote is how many files a note lists itself.
const mostInNote = 500

// noteEncoder describes the types only once, since that is most of gob's work.
// Each note therefore follows an empty one.
type noteEncoder struct {
	encoder *gob.Encoder
	content bytes.Buffer
	start   int
}

// encode returns bytes that last until it is called again.
func (e *noteEncoder) encode(n note) ([]byte, error) {
	if e.encoder == nil {
		e.encoder = gob.NewEncoder(&e.content)
		_ = e.encoder.Encode(note{}) // An error recurs below.
		e.start = e.content.Len()
	}
	e.content.Truncate(e.start)
	err := e.encoder.Encode(n)
	return e.content.Bytes(), err
}

func (j *Journal) note(ctx context.Context, n note) (*journalstore.Note, error) {
	content, err := j.notes.encode(n)
	if err != nil {
		return nil, err
	}
	return j.store.Note(ctx, content)
}

func (j *Journal) writeNote(ctx context.Context, r *Recording) error {
	brief := *r
	brief.States = nil
	n := note{Recording: &brief}
	for _, s := range r.States {
		short := *s
		use, err := j.tree(s.Repo).abridge(&short)
		if err != nil {
			return err
		}
		brief.States, n.Bulks = append(brief.States, &short), append(n.Bulks, use)
	}
	written, err := j.note(ctx, n)
	if err == nil {
		r.note.Done()
		r.note = written
	}
	return err
}

// abridge leaves in the state only the files in which it differs from the tree's bulk.
func (t *tree) abridge(s *state) (use bulkUse, err error) {
	if len(s.Files) <= mostInNote {
		return use, nil
	}
	all, shared := s.Files, 0
	s.Files = map[domain.Path]file{}
	for p, f := range all {
		old, inBulk := t.bulk.files[p]
		if inBulk {
			shared++
		}
		if !inBulk || old != f {
			s.Files[p] = f
		}
	}
	if len(s.Files)+len(t.bulk.files)-shared > mostInNote {
		s.Files = nil
		return t.newBulk(all)
	}
	for p := range t.bulk.files {
		if shared == len(t.bulk.files) {
			break
		} else if _, kept := all[p]; !kept {
			use.Without = append(use.Without, p)
		}
	}
	use.ID = t.bulk.id
	return use, nil
}

func (t *tree) newBulk(files map[domain.Path]file) (bulkUse, error) {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(files); err != nil {
		return bulkUse{}, err
	}
	id, err := t.store.PutText(content.Bytes())
	if err == nil {
		t.bulk = bulk{id: id, files: maps.Clone(files)}
	}
	return bulkUse{ID: id}, err
}

func (j *Journal) readNote(content []byte) (n note, err error) {
	decoder := gob.NewDecoder(bytes.NewReader(content))
	if err := errors.Join(decoder.Decode(&note{}), decoder.Decode(&n)); err != nil {
		return note{}, err
	}
	for i, use := range n.Bulks {
		s, files := n.Recording.States[i], map[domain.Path]file{}
		if use.ID != "" {
			listing, err := j.store.Read(use.ID)
			if err = errors.Join(err, gob.NewDecoder(bytes.NewReader(listing)).Decode(&files)); err != nil {
				return note{}, err
			}
		}
		for _, p := range use.Without {
			delete(files, p)
		}
		maps.Copy(files, s.Files)
		s.Files = files
	}
	return n, nil
}

// contents lists the ids that the note relies on.
func (n note) contents() (ids []string) {
	for i, use := range n.Bulks {
		ids = append(ids, use.ID)
		for _, f := range n.Recording.States[i].Files {
			ids = append(ids, f.ID)
		}
		for _, v := range n.Recording.States[i].Operation {
			ids = append(ids, v.ID)
		}
	}
	if n.Undo != nil {
		for _, part := range n.Undo.Parts {
			ids = append(ids, part.Contents()...)
		}
	}
	return ids
}

// Recover settles what processes that died had begun in a project. A half-made undo
// is taken back. A call's changes become a step, which is an interrupted one
// unless the call has the id justEnded.
func (j *Journal) Recover(ctx context.Context, project, justEnded string) (steps []journal.Step, err error) {
	notes, err := j.store.Abandoned()
	for _, left := range notes {
		n, unreadable := j.readNote(left.Content)
		switch r := n.Recording; {
		case unreadable != nil:
			left.Done()
		case n.Undo != nil:
			err = errors.Join(err, j.takeBackAbandoned(ctx, *n.Undo, left))
		case r.Project != project && r.stateOf(project) == nil && j.now().Sub(r.Began) < Limits.Age:
			left.Abandon()
		default:
			r.note = left
			if r.Step.Call.ID != justEnded || justEnded == "" {
				r.Step.Interrupted, r.Footprint = true, footprint.Footprint{Reach: r.Footprint.Reach, Writes: r.Footprint.Writes, Removes: r.Footprint.Removes}
			}
			j.mu.Lock()
			j.open = append(j.open, r)
			j.mu.Unlock()
			ended, failed := j.End(ctx, r)
			steps, err = append(steps, ended...), errors.Join(err, failed)
		}
	}
	return steps, err
}
