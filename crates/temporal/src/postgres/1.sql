-- The tables of the server's SQLite schema, which explains them, and two for what it keeps in files.

CREATE TABLE workflows (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    standing TEXT NOT NULL,
    version BIGINT NOT NULL,
    is_from_file BIGINT NOT NULL
);

CREATE TABLE versions (
    workflow TEXT NOT NULL,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    published_ms BIGINT NOT NULL,
    secrets BYTEA,
    document TEXT NOT NULL,
    UNIQUE (workflow, number)
);

CREATE TABLE runs (
    id BIGSERIAL PRIMARY KEY,
    workflow TEXT NOT NULL,
    version BIGINT NOT NULL,
    trigger TEXT NOT NULL,
    gist TEXT NOT NULL,
    status TEXT NOT NULL,
    takes_turns BIGINT NOT NULL,
    is_stopping BIGINT NOT NULL DEFAULT 0,
    crashes BIGINT NOT NULL DEFAULT 0,
    accepted_ms BIGINT NOT NULL,
    ended_ms BIGINT,
    wakes_ms BIGINT,
    step TEXT,
    error TEXT,
    failed_items BIGINT NOT NULL DEFAULT 0,
    has_missed_a_sign_in BIGINT NOT NULL DEFAULT 0,
    address TEXT,
    holder TEXT,
    applied BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_by_workflow ON runs (workflow, id);
CREATE INDEX runs_by_both ON runs (workflow, status, id);
CREATE INDEX runs_by_waking ON runs (wakes_ms) WHERE wakes_ms IS NOT NULL;
CREATE UNIQUE INDEX runs_by_address ON runs (address) WHERE address IS NOT NULL;

CREATE TABLE run_values (
    run BIGINT PRIMARY KEY,
    input TEXT NOT NULL,
    pass TEXT,
    retried_lines BIGINT NOT NULL DEFAULT 0,
    result TEXT,
    account TEXT,
    spent TEXT
);

CREATE TABLE journals (
    id BIGSERIAL PRIMARY KEY,
    run BIGINT NOT NULL,
    lines TEXT NOT NULL
);
CREATE INDEX journals_by_run ON journals (run);

CREATE TABLE waits (
    id BIGSERIAL PRIMARY KEY,
    run BIGINT NOT NULL,
    call TEXT NOT NULL,
    since_ms BIGINT NOT NULL,
    until_ms BIGINT,
    is_sign_in BIGINT NOT NULL,
    answer TEXT,
    errand TEXT,
    UNIQUE (run, call)
);
CREATE INDEX sign_ins ON waits (id) WHERE is_sign_in = 1;
CREATE INDEX inbox ON waits (id) WHERE until_ms IS NULL AND answer IS NULL;

CREATE TABLE deliveries (
    workflow TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    run BIGINT,
    expires_ms BIGINT,
    PRIMARY KEY (workflow, source, key)
);
CREATE INDEX deliveries_by_expiry ON deliveries (expires_ms) WHERE expires_ms IS NOT NULL;

CREATE TABLE state (
    workflow TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX state_by_key ON state USING hash (key);

CREATE TABLE counts (
    status TEXT NOT NULL,
    workflow TEXT NOT NULL,
    runs BIGINT NOT NULL,
    PRIMARY KEY (status, workflow)
);

CREATE TABLE watches (
    workflow TEXT NOT NULL,
    source TEXT NOT NULL,
    began_ms BIGINT NOT NULL,
    reached_ms BIGINT NOT NULL,
    PRIMARY KEY (workflow, source)
);

CREATE TABLE listeners (
    id BIGSERIAL PRIMARY KEY,
    asked BYTEA NOT NULL,
    until_ms BIGINT NOT NULL,
    heard TEXT
);

CREATE TABLE pulse (
    mark BIGINT NOT NULL,
    copies BIGINT NOT NULL
);
INSERT INTO pulse VALUES (1, 1);

CREATE TABLE notices (
    id BIGSERIAL PRIMARY KEY,
    run BIGINT NOT NULL,
    due_ms BIGINT NOT NULL
);
CREATE INDEX notices_by_run ON notices (run);

CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    until_ms BIGINT NOT NULL
);

CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE troubles (
    workflow TEXT NOT NULL,
    version BIGINT NOT NULL,
    trigger BIGINT NOT NULL,
    trouble TEXT NOT NULL
);

CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    sealed BYTEA NOT NULL
);

CREATE TABLE objects (
    folder TEXT NOT NULL,
    name TEXT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (folder, name)
);

CREATE FUNCTION run_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP != 'INSERT' THEN
        UPDATE counts SET runs = runs - 1 WHERE status = old.status AND workflow = old.workflow;
    END IF;
    IF TG_OP != 'DELETE' THEN
        INSERT INTO counts VALUES (new.status, new.workflow, 1)
        ON CONFLICT (status, workflow) DO UPDATE SET runs = counts.runs + 1;
    ELSE
        DELETE FROM run_values WHERE run = old.id;
        DELETE FROM journals WHERE run = old.id;
        DELETE FROM notices WHERE run = old.id;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER run_changed AFTER INSERT OR UPDATE OF status OR DELETE ON runs
FOR EACH ROW EXECUTE FUNCTION run_changed();

CREATE FUNCTION watch_removed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM deliveries WHERE workflow = old.workflow AND source = old.source;
    RETURN NULL;
END $$;
CREATE TRIGGER watch_removed AFTER DELETE ON watches FOR EACH ROW EXECUTE FUNCTION watch_removed();
