CREATE TABLE conversations (
    id        TEXT PRIMARY KEY,
    name      TEXT UNIQUE,
    title     TEXT NOT NULL,
    workspace TEXT NOT NULL,
    head      INTEGER,
    -- Never goes back to trusted, wherever the head moves.
    trust     TEXT NOT NULL,
    model     TEXT,
    updated   INTEGER NOT NULL,
    pinned    INTEGER NOT NULL DEFAULT 0,
    archived  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX conversations_by_time ON conversations (updated);
CREATE INDEX conversations_by_shelf ON conversations (archived, pinned, updated);

CREATE TABLE drafts (
    -- NULL for the conversation that has not begun.
    conversation TEXT UNIQUE REFERENCES conversations ON DELETE CASCADE,
    text         TEXT NOT NULL
) STRICT;

CREATE TABLE events (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    parent       INTEGER,
    version      INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    trust        TEXT NOT NULL,
    time         INTEGER NOT NULL,
    -- NULL once erased.
    body         TEXT
) STRICT;
CREATE INDEX events_by_conversation ON events (conversation);
CREATE INDEX events_by_parent ON events (parent, conversation);

-- How many messages lead up to an event, noted now and then so that a count need not go back further.
CREATE TABLE tallies (
    event    INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    messages INTEGER NOT NULL
) STRICT;

CREATE TRIGGER events_are_never_rewritten
BEFORE UPDATE OF id, conversation, parent, version, kind, trust, time ON events
BEGIN SELECT RAISE(ABORT, 'events are never rewritten'); END;

CREATE TRIGGER events_are_only_erased
BEFORE UPDATE OF body ON events WHEN NEW.body IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'events are never rewritten'); END;

CREATE TABLE queue (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    text         TEXT NOT NULL,
    time         INTEGER NOT NULL
) STRICT;

CREATE TABLE actions (
    sequence     INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    -- The model's reply that proposed it, and which of its calls. NULL for what the user started.
    reply        INTEGER,
    call         INTEGER,
    kind         TEXT NOT NULL,
    state        TEXT NOT NULL,
    consent      TEXT,
    -- Equal for actions that would have the same outward effect.
    fingerprint  TEXT,
    time         INTEGER NOT NULL,
    body         TEXT NOT NULL,
    outcome      TEXT,
    -- Only a record: it proves nothing about this machine.
    imported     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX actions_by_conversation ON actions (conversation, state);
CREATE INDEX actions_undecided ON actions (conversation) WHERE state = 'pending' AND consent IS NULL;
CREATE INDEX actions_by_fingerprint ON actions (fingerprint) WHERE fingerprint IS NOT NULL;

CREATE TRIGGER actions_are_never_rewritten
BEFORE UPDATE OF id, conversation, reply, call, kind, body ON actions
BEGIN SELECT RAISE(ABORT, 'actions are never rewritten'); END;

CREATE TABLE grants (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    -- NULL for a grant that holds everywhere.
    conversation TEXT REFERENCES conversations ON DELETE CASCADE,
    body         TEXT NOT NULL,
    time         INTEGER NOT NULL
) STRICT;

CREATE TABLE snapshots (
    hash TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    used INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX snapshots_by_age ON snapshots (used, size);

-- Apart from its row above, so that marking a snapshot as used does not rewrite it.
CREATE TABLE snapshot_contents (
    hash  TEXT PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE snapshot_uses (
    action TEXT NOT NULL REFERENCES actions (id) ON DELETE CASCADE,
    hash   TEXT NOT NULL,
    PRIMARY KEY (action, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX snapshot_uses_by_hash ON snapshot_uses (hash);

-- What each file of a workspace held when a command last ran there, so that only changed files are read again.
CREATE TABLE baselines (
    workspace TEXT NOT NULL,
    path      BLOB NOT NULL,
    stamp     INTEGER NOT NULL,
    -- NULL for a file that was too large to keep.
    hash      TEXT REFERENCES snapshots ON DELETE CASCADE,
    PRIMARY KEY (workspace, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX baselines_by_hash ON baselines (hash);
