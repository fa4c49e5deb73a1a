-- +goose Up
ALTER TABLE docket_events
    ADD COLUMN remotes  TEXT NOT NULL DEFAULT '',
    ADD COLUMN agent    TEXT NOT NULL DEFAULT '',
    ADD COLUMN model    TEXT NOT NULL DEFAULT '',
    ADD COLUMN git_user TEXT NOT NULL DEFAULT '',
    ADD COLUMN login    TEXT NOT NULL DEFAULT '';

-- The folders whose repository has to be told from what their events say.
CREATE INDEX docket_events_unnamed ON docket_events (origin, repo) WHERE remotes = '' AND repo != '';
