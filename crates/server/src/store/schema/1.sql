CREATE TABLE workflows (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    standing TEXT NOT NULL,
    version INTEGER NOT NULL,
    is_from_file INTEGER NOT NULL
) STRICT;

CREATE TABLE versions (
    workflow TEXT NOT NULL,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    published_ms INTEGER NOT NULL,
    -- Sealed, or NULL if it has none.
    secrets BLOB,
    document TEXT NOT NULL,
    UNIQUE (workflow, number)
) STRICT;

-- Only what a list shows, so that its pages stay few. AUTOINCREMENT, as a pruned run's id must not come back.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow TEXT NOT NULL,
    version INTEGER NOT NULL,
    trigger TEXT NOT NULL,
    gist TEXT NOT NULL,
    status TEXT NOT NULL,
    takes_turns INTEGER NOT NULL,
    is_stopping INTEGER NOT NULL DEFAULT 0,
    -- How often in a row the server has ended under it before it saved anything.
    crashes INTEGER NOT NULL DEFAULT 0,
    accepted_ms INTEGER NOT NULL,
    ended_ms INTEGER,
    wakes_ms INTEGER,
    step TEXT,
    error TEXT,
    failed_items INTEGER NOT NULL DEFAULT 0,
    has_missed_a_sign_in INTEGER NOT NULL DEFAULT 0,
    -- What a cluster knows it by, which of its executions holds it, and how many of that one's changes are stored.
    address TEXT,
    holder TEXT,
    applied INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_workflow ON runs (workflow);
CREATE INDEX runs_by_both ON runs (workflow, status);
CREATE INDEX runs_by_waking ON runs (wakes_ms) WHERE wakes_ms IS NOT NULL;
CREATE UNIQUE INDEX runs_by_address ON runs (address) WHERE address IS NOT NULL;

CREATE TABLE run_values (
    run INTEGER PRIMARY KEY,
    input TEXT NOT NULL,
    -- What a retry has decided, until the journal has it.
    pass TEXT,
    -- How many lines the journal had at the last retry. Only failures among those are made again.
    retried_lines INTEGER NOT NULL DEFAULT 0,
    result TEXT,
    account TEXT,
    -- How much of its limits it has used.
    spent TEXT
) STRICT;

-- Each row has the lines that were saved together, as JSON Lines.
CREATE TABLE journals (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    lines TEXT NOT NULL
) STRICT;
CREATE INDEX journals_by_run ON journals (run);

-- A call that waits for a person, who has an errand, or until a time.
CREATE TABLE waits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    call TEXT NOT NULL,
    since_ms INTEGER NOT NULL,
    until_ms INTEGER,
    is_sign_in INTEGER NOT NULL,
    answer TEXT,
    errand TEXT,
    UNIQUE (run, call)
) STRICT;
CREATE INDEX inbox ON waits (id) WHERE until_ms IS NULL AND answer IS NULL;

-- The events that have been taken, by which a repeated one is known.
CREATE TABLE deliveries (
    workflow TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    run INTEGER,
    expires_ms INTEGER,
    PRIMARY KEY (workflow, source, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_by_expiry ON deliveries (expires_ms) WHERE expires_ms IS NOT NULL;

-- What `set_state` keeps.
CREATE TABLE state (
    workflow TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (workflow, key)
) STRICT;

-- Kept by the triggers below, so that no count takes longer as the history grows.
CREATE TABLE counts (
    status TEXT NOT NULL,
    workflow TEXT NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (status, workflow)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    INSERT INTO counts VALUES (new.status, new.workflow, 1) ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

CREATE TRIGGER run_moved AFTER UPDATE OF status ON runs BEGIN
    UPDATE counts SET runs = runs - 1 WHERE status = old.status AND workflow = old.workflow;
    INSERT INTO counts VALUES (new.status, new.workflow, 1) ON CONFLICT DO UPDATE SET runs = runs + 1;
END;

CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN
    UPDATE counts SET runs = runs - 1 WHERE status = old.status AND workflow = old.workflow;
    DELETE FROM run_values WHERE run = old.id;
    DELETE FROM journals WHERE run = old.id;
    DELETE FROM notices WHERE run = old.id;
END;

-- How far each schedule and poll has come. What it has started is in `deliveries`, under the same source.
CREATE TABLE watches (
    workflow TEXT NOT NULL,
    source TEXT NOT NULL,
    began_ms INTEGER NOT NULL,
    reached_ms INTEGER NOT NULL,
    PRIMARY KEY (workflow, source)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER watch_removed AFTER DELETE ON watches BEGIN
    DELETE FROM deliveries WHERE workflow = old.workflow AND source = old.source;
END;

CREATE TABLE listeners (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    asked BLOB NOT NULL,
    until_ms INTEGER NOT NULL,
    heard TEXT
) STRICT;

-- The rest is used only while several processes share the store.

CREATE TABLE pulse (
    mark INTEGER NOT NULL,
    copies INTEGER NOT NULL
) STRICT;
INSERT INTO pulse VALUES (1, 1);

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    due_ms INTEGER NOT NULL
) STRICT;
CREATE INDEX notices_by_run ON notices (run);

CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    until_ms INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE troubles (
    workflow TEXT NOT NULL,
    version INTEGER NOT NULL,
    trigger INTEGER NOT NULL,
    trouble TEXT NOT NULL
) STRICT;
