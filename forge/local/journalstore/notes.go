package journalstore

import (
	"context"
	"crypto/rand"
	"io"

	"docket/eventstore/lock"
)

// Note is what a process has written down about work that it has begun. If the
// process dies, another gets the note from Abandoned and finishes the work.
type Note struct {
	Content []byte
	store   *Store
	owner   *lock.Lock
}

// Note writes one down.
func (s *Store) Note(ctx context.Context, content []byte) (*Note, error) {
	owner := s.blank.Swap(nil)
	if owner == nil {
		owner = lock.Exclusive(s.path("notes", rand.Text()))
	}
	err := owner.Wait(ctx)
	if err == nil {
		_, err = owner.File().WriteAt(content, 0)
	}
	if err != nil {
		owner.Release()
		return nil, s.failure(err)
	}
	return &Note{store: s, owner: owner}, nil
}

// Done wipes the note, which may be nil. Its file is kept for the next one, because
// to make and delete a file would be much of what a call costs.
func (n *Note) Done() {
	if n == nil || n.owner == nil {
		return
	}
	if n.store == nil || n.owner.File().Truncate(0) != nil || !n.store.blank.CompareAndSwap(nil, n.owner) {
		n.owner.Release()
	}
	n.owner = nil
}

// Abandon leaves the note for another to take.
func (n *Note) Abandon() { n.owner.Leave() }

// Abandoned takes over the notes that have no owner. One that was cut short comes as it is.
func (s *Store) Abandoned() (notes []*Note, err error) {
	names, err := s.names("notes")
	for _, name := range names {
		note := &Note{owner: lock.Exclusive(s.path("notes", name))}
		if taken, _ := note.owner.Try(); taken { // One that cannot be opened is not ours to settle.
			note.Content, _ = io.ReadAll(note.owner.File())
			notes = append(notes, note)
		}
	}
	return notes, err
}
