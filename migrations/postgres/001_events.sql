-- +goose Up
-- How far each machine has forwarded. Locking its row orders its appends.
CREATE TABLE docket_origins (
    origin  TEXT PRIMARY KEY,
    seq     BIGINT NOT NULL,
    hash    TEXT NOT NULL,
    -- Why the machine's own log no longer continues this chain, if it does not.
    problem TEXT NOT NULL DEFAULT ''
);

-- time and data stay text, byte for byte, because the hashes cover them.
CREATE TABLE docket_events (
    origin  TEXT COLLATE "C" NOT NULL,
    seq     BIGINT NOT NULL,
    stream  TEXT COLLATE "C" NOT NULL,
    version BIGINT NOT NULL,
    type    TEXT NOT NULL,
    time    TEXT COLLATE "C" NOT NULL,
    session TEXT NOT NULL,
    repo    TEXT NOT NULL,
    key     TEXT NOT NULL,
    data    TEXT NOT NULL,
    hash    TEXT NOT NULL,
    terms   TEXT[] COLLATE "C" NOT NULL,
    PRIMARY KEY (origin, seq)
);

CREATE INDEX docket_events_by_stream ON docket_events (stream, origin, version);
CREATE INDEX docket_events_by_time ON docket_events (time, origin, seq);
CREATE INDEX docket_events_by_term ON docket_events USING gin (array_to_tsvector(terms));

-- +goose StatementBegin
CREATE FUNCTION docket_append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION 'the event log is append-only'; END $$;
-- +goose StatementEnd

CREATE TRIGGER docket_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON docket_events
EXECUTE FUNCTION docket_append_only();
