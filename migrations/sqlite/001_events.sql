-- +goose Up
CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    stream  TEXT NOT NULL,
    version INTEGER NOT NULL,
    type    TEXT NOT NULL,
    time    TEXT NOT NULL,
    session TEXT NOT NULL,
    repo    TEXT NOT NULL,
    key     TEXT NOT NULL,
    data    TEXT NOT NULL,
    hash    TEXT NOT NULL,
    UNIQUE (stream, version)
) STRICT;

CREATE UNIQUE INDEX events_by_key ON events (key) WHERE key != '';

-- +goose StatementBegin
CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;
-- +goose StatementEnd

-- How far each subscriber and projection has read.
CREATE TABLE checkpoints (
    name TEXT PRIMARY KEY,
    seq  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
