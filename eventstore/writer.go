package eventstore

import (
	"context"
	"database/sql"
	"errors"
)

// writer is the process's one appending connection.
type writer struct {
	conn *sql.Conn

	begin, end, rollback, head, version, hasKey, insert *sql.Stmt
	prepared                                            []*sql.Stmt

	// versions holds those of the streams last written to, as of the event
	// hashed as versionsAt. It spares a query for as long as that is the head.
	versions   map[string]int64
	versionsAt string
}

// maxVersions bounds the writer's memory of streams.
const maxVersions = 4096

func newWriter(ctx context.Context, db *sql.DB) (*writer, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{conn: conn, versions: map[string]int64{}}
	for target, query := range map[**sql.Stmt]string{
		&w.begin:    "BEGIN IMMEDIATE",
		&w.end:      "COMMIT",
		&w.rollback: "ROLLBACK",
		&w.head:     "SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1",
		&w.version:  "SELECT coalesce(max(version), 0) FROM events WHERE stream = ?",
		&w.hasKey:   "SELECT EXISTS (SELECT 1 FROM events WHERE key = ? AND key != '')",
		&w.insert:   "INSERT INTO events (" + Columns + ") VALUES (" + Placeholders + ")",
	} {
		if *target, err = conn.PrepareContext(ctx, query); err != nil {
			return nil, errors.Join(err, w.close())
		}
		w.prepared = append(w.prepared, *target)
	}
	// A connection opens the journals at its first read.
	if _, err := w.readHead(); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (w *writer) close() (err error) {
	for _, statement := range w.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, w.conn.Close())
}

// commit writes the group in one transaction. A batch that is refused gets its
// own error and does not disturb the rest.
func (w *writer) commit(group []*pending, inPlace func() bool) error {
	if _, err := w.begin.Exec(); err != nil {
		return err
	}
	// Asked under the write lock, so that no process adds to a file after another has copied it.
	err := errMoved
	if inPlace() {
		err = w.write(group)
	}
	if err == nil {
		_, err = w.end.Exec()
	}
	if err != nil {
		clear(w.versions)
		_, _ = w.rollback.Exec() // SQLite may have rolled back by itself
	}
	return err
}

// last returns the last event, once any write that another process has begun is over.
func (w *writer) last() (*Record, error) {
	if _, err := w.begin.Exec(); err != nil {
		return nil, err
	}
	last, err := w.readHead()
	_, _ = w.rollback.Exec() // nothing was written
	return last, err
}

func (w *writer) readHead() (*Record, error) {
	last := &Record{}
	if err := w.head.QueryRow().Scan(&last.Seq, &last.Hash); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return last, nil
}

func (w *writer) write(group []*pending) error {
	last, err := w.readHead()
	if err != nil {
		return err
	}
	if last.Hash != w.versionsAt || len(w.versions) > maxVersions {
		clear(w.versions)
	}
	for _, p := range group {
		p.err = w.admit(&p.records[0])
		if errors.Is(p.err, ErrConflict) || errors.Is(p.err, ErrDuplicate) {
			continue
		} else if p.err != nil {
			return p.err
		}
		for i := range p.records {
			r := &p.records[i]
			r.Seq = last.Seq + 1
			r.Hash = r.Digest(last.Hash)
			if _, err := w.insert.Exec(r.Values()...); err != nil {
				return err
			}
			last, w.versions[r.Stream], w.versionsAt = r, r.Version, r.Hash
		}
	}
	return nil
}

func (w *writer) admit(first *Record) error {
	if first.Key != "" {
		var used bool
		if err := w.hasKey.QueryRow(first.Key).Scan(&used); err != nil {
			return err
		} else if used {
			return ErrDuplicate
		}
	}
	version, known := w.versions[first.Stream]
	if !known {
		if err := w.version.QueryRow(first.Stream).Scan(&version); err != nil {
			return err
		}
	}
	if version != first.Version-1 {
		return ErrConflict
	}
	return nil
}
