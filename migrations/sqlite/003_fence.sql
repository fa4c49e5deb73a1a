-- +goose Up
-- A process of the first release may still be running. Its appends are sound. But
-- it would fold the derived tables by its own rules, pass over events that it does
-- not know, and forward every repository. Each of those moves a checkpoint.
ALTER TABLE checkpoints ADD COLUMN format INTEGER NOT NULL DEFAULT 1;

INSERT INTO checkpoints (name, seq) SELECT 'forwarded', seq FROM checkpoints WHERE name = 'forward';
-- Its forwarder sends first and moves the checkpoint afterwards, so it must find nothing to send.
REPLACE INTO checkpoints (name, seq) VALUES ('forward', 9223372036854775807);

-- +goose StatementBegin
CREATE TRIGGER checkpoints_format BEFORE INSERT ON checkpoints WHEN NEW.format < 2
BEGIN SELECT RAISE(ABORT, 'Docket has been upgraded; start this session or `docket serve` again'); END;
-- +goose StatementEnd
