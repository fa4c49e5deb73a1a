-- +goose Up
-- The first release begins each write by inserting into this table. With no
-- default for key that fails, so one that is still running forwards no more.
ALTER TABLE docket_origins
    -- The machine's public key and its database role, from its first append.
    ADD COLUMN key        TEXT NOT NULL DEFAULT '',
    ADD COLUMN role       TEXT NOT NULL DEFAULT '',
    -- seq and hash, signed with that key.
    ADD COLUMN head       TEXT NOT NULL DEFAULT '',
    ADD COLUMN retired    TIMESTAMPTZ,
    ADD COLUMN retired_by TEXT NOT NULL DEFAULT '';
ALTER TABLE docket_origins ALTER COLUMN key DROP DEFAULT;

-- Forwarders write only through the functions below, which run as the owner.

-- docket_claim locks an origin, which is the caller's if it was nobody's.
-- +goose StatementBegin
CREATE FUNCTION docket_claim(claimed TEXT, machine_key TEXT) RETURNS docket_origins LANGUAGE plpgsql AS $$
DECLARE o docket_origins;
BEGIN
    IF claimed = '' OR claimed = '(owner)' AND NOT pg_has_role(session_user, current_user, 'MEMBER') THEN
        RAISE EXCEPTION 'no machine may be named "%"', claimed USING ERRCODE = 'DK001';
    END IF;
    INSERT INTO docket_origins (origin, seq, hash, key) VALUES (claimed, 0, '', '') ON CONFLICT DO NOTHING;
    SELECT * INTO o FROM docket_origins WHERE origin = claimed FOR UPDATE;
    IF o.retired IS NOT NULL THEN
        RAISE EXCEPTION 'the name % is retired', claimed USING ERRCODE = 'DK001';
    ELSIF o.role = '' OR claimed = '(owner)' THEN
        UPDATE docket_origins SET key = machine_key, role = session_user WHERE origin = claimed;
    ELSIF o.role != session_user THEN
        RAISE EXCEPTION 'the name % belongs to the role %', claimed, o.role USING ERRCODE = 'DK001';
    ELSIF o.key != machine_key THEN
        RAISE EXCEPTION 'the name % belongs to a machine with another key', claimed USING ERRCODE = 'DK001';
    END IF;
    RETURN o;
END $$;
-- +goose StatementEnd

-- docket_append adds the events that follow the event previous, given column by column.
-- +goose StatementBegin
CREATE FUNCTION docket_append(claimed TEXT, machine_key TEXT, previous BIGINT, signed_head TEXT,
    streams TEXT[], versions TEXT[], types TEXT[], times TEXT[], sessions TEXT[], repos TEXT[], keys TEXT[], payloads TEXT[], hashes TEXT[],
    names TEXT[], agents TEXT[], models TEXT[], users TEXT[], logins TEXT[], words TEXT[])
RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    o docket_origins := docket_claim(claimed, machine_key);
    added BIGINT;
BEGIN
    -- A log that was pruned before it was first forwarded begins after event 1.
    IF previous IS DISTINCT FROM o.seq AND (o.seq != 0 OR previous < 0) THEN
        RAISE EXCEPTION '% ends at event %, not at %', claimed, o.seq, previous;
    END IF;
    INSERT INTO docket_events (origin, seq, stream, version, type, time, session, repo, key, data, hash, remotes, agent, model, git_user, login, terms)
    SELECT claimed, previous + e.n, e.stream, e.version::BIGINT, e.type, e.time, e.session, e.repo, e.key, e.data, e.hash,
        e.remotes, e.agent, e.model, e.git_user, e.login, string_to_array(e.terms, ' ')
    FROM unnest(streams, versions, types, times, sessions, repos, keys, payloads, hashes, names, agents, models, users, logins, words) WITH ORDINALITY
        AS e (stream, version, type, time, session, repo, key, data, hash, remotes, agent, model, git_user, login, terms, n);
    GET DIAGNOSTICS added = ROW_COUNT;
    UPDATE docket_origins SET seq = previous + added, hash = coalesce(hashes[added], hash), head = signed_head, problem = '' WHERE origin = claimed;
END $$;
-- +goose StatementEnd

-- docket_flag says that a machine's own log no longer continues its chain.
-- +goose StatementBegin
CREATE FUNCTION docket_flag(claimed TEXT, machine_key TEXT, why TEXT) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM docket_claim(claimed, machine_key);
    UPDATE docket_origins SET problem = why WHERE origin = claimed;
END $$;
-- +goose StatementEnd

-- docket_retire closes a name for good: any for the owner, and for a forwarder one of its own.
-- +goose StatementBegin
CREATE FUNCTION docket_retire(claimed TEXT, who TEXT) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE docket_origins SET retired = coalesce(retired, now()),
        retired_by = CASE WHEN retired IS NULL THEN format('%s as the role %s', who, session_user) ELSE retired_by END
    WHERE origin = claimed AND claimed != '(owner)' AND (role = session_user OR pg_has_role(session_user, current_user, 'MEMBER'));
    IF NOT FOUND THEN
        RAISE EXCEPTION 'only the store''s owner, or the role that forwards as %, can retire it', claimed USING ERRCODE = 'DK001';
    END IF;
END $$;
-- +goose StatementEnd

-- Whoever could write to the tables may now call the functions instead. A
-- caller's temporary tables must not stand in for the real ones.
-- +goose StatementBegin
DO $$
DECLARE
    name TEXT;
    holder TEXT := (SELECT relowner::regrole FROM pg_class WHERE oid = 'docket_events'::regclass);
BEGIN
    FOREACH name IN ARRAY ARRAY['docket_claim', 'docket_append', 'docket_flag', 'docket_retire'] LOOP
        EXECUTE format('ALTER FUNCTION %I SET search_path = %I, pg_temp', name, current_schema());
        EXECUTE format('REVOKE ALL ON FUNCTION %I FROM PUBLIC', name);
        EXECUTE format('ALTER FUNCTION %I OWNER TO %s', name, holder);
    END LOOP;
    FOR name IN SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::TEXT END FROM pg_class, aclexplode(relacl)
        WHERE oid = 'docket_events'::regclass AND privilege_type = 'INSERT' AND grantee != relowner
    LOOP
        EXECUTE format('REVOKE INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER ON docket_events, docket_origins, docket_versions FROM %s', name);
        EXECUTE format('GRANT EXECUTE ON FUNCTION docket_append, docket_flag, docket_retire TO %s', name);
    END LOOP;
END $$;
-- +goose StatementEnd
