-- Every paid or model call. Rows outlive their conversation, so that deleting one gives no budget back.
CREATE TABLE ledger (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL,
    turn         INTEGER NOT NULL,
    job          TEXT,
    -- What was called: a back end and model, or a search provider with an empty model.
    provider     TEXT NOT NULL,
    model        TEXT NOT NULL,
    is_local     INTEGER NOT NULL,
    time         INTEGER NOT NULL,
    -- The local date, as YYYY-MM-DD.
    day          TEXT NOT NULL,
    is_held      INTEGER NOT NULL,
    basis        TEXT NOT NULL,
    -- Billionths of a dollar. While held, the most that the call can cost.
    nanos        INTEGER NOT NULL,
    -- The part of the hold that does not depend on the output.
    fixed_nanos  INTEGER NOT NULL,
    input        INTEGER NOT NULL,
    cached       INTEGER NOT NULL DEFAULT 0,
    output       INTEGER NOT NULL,
    -- Where Auto chose: the strongest model that it could have used, and what the call would have cost there.
    baseline       TEXT,
    baseline_nanos INTEGER
) STRICT;
CREATE INDEX ledger_by_conversation ON ledger (conversation, turn);
CREATE INDEX ledger_by_day ON ledger (day, nanos);
CREATE INDEX ledger_by_job ON ledger (job, day) WHERE job IS NOT NULL;
CREATE INDEX ledger_holds ON ledger (conversation) WHERE is_held;

-- What routing has learned from. A later signal of the same kind about the same reply replaces the earlier one.
CREATE TABLE outcomes (
    id     INTEGER PRIMARY KEY,
    reply  INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    signal TEXT NOT NULL,
    body   TEXT NOT NULL,
    UNIQUE (reply, signal)
) STRICT;

-- The router's digest of the outcomes, which can be rebuilt from them.
CREATE TABLE router (
    id    INTEGER PRIMARY KEY CHECK (id = 1),
    state BLOB NOT NULL
) STRICT;
