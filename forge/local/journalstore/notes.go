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
	owner   *lock.Lock
}

// Note writes one down.
func (s *Store) Note(ctx context.Context, content []byte) (*Note, error) {
	owner := lock.Exclusive(s.path("notes", rand.Text()))
	err := owner.Wait(ctx)
	if err == nil {
		_, err = owner.File().Write(content)
	}
	if err != nil {
		owner.Release()
		return nil, s.failure(err)
	}
	return &Note{owner: owner}, nil
}

// Done removes the note, which may be nil.
func (n *Note) Done() {
	if n != nil {
		n.owner.Release()
	}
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
