
-- Keeps a conversation out of the model's memory and recall.
ALTER TABLE conversations ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
-- For a fork, the conversation that its line of forks began with.
ALTER TABLE conversations ADD COLUMN origin TEXT;

-- The messages that search covers. Those that follow one another in a conversation have consecutive places.
CREATE TABLE messages (
    place INTEGER PRIMARY KEY,
    event INTEGER NOT NULL UNIQUE REFERENCES events
) STRICT;

-- Each message's own terms, once each. The rowid packs its place and its length.
CREATE VIRTUAL TABLE message_terms USING fts5 (terms, tokenize = ascii, detail = none, columnsize = 0);
INSERT INTO message_terms (message_terms, rank) VALUES ('secure-delete', 1);
