CREATE TABLE facts (
    id           TEXT PRIMARY KEY,
    -- NULL for a fact that holds in every conversation.
    conversation TEXT REFERENCES conversations ON DELETE CASCADE,
    body         TEXT NOT NULL
) STRICT;
CREATE INDEX facts_by_conversation ON facts (conversation);
CREATE INDEX memory_events ON events (kind) WHERE kind = 'memory';

CREATE TABLE reminders (
    id   TEXT PRIMARY KEY,
    -- When it next fires. NULL if it never will as it stands.
    due  INTEGER,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX reminders_by_due ON reminders (due) WHERE due IS NOT NULL;

-- Each use of a plan, strategy or recovery. Those with one text make up a lesson.
CREATE TABLE trials (
    id           TEXT PRIMARY KEY,
    -- NULL for one that was imported.
    conversation TEXT REFERENCES conversations ON DELETE CASCADE,
    lesson       TEXT NOT NULL,
    terms        TEXT NOT NULL,
    body         TEXT NOT NULL
) STRICT;
CREATE INDEX plan_events ON events (conversation) WHERE kind = 'plan';
