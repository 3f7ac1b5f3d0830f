
CREATE TABLE attachments (
    id           TEXT PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    name         TEXT NOT NULL,
    unsent       INTEGER NOT NULL,
    queued       INTEGER REFERENCES queue ON DELETE SET NULL,
    -- The user's message that it came with. NULL for a tool's image.
    message      INTEGER
) STRICT;
CREATE INDEX attachments_by_conversation ON attachments (conversation);
CREATE INDEX attachments_by_queued ON attachments (queued) WHERE queued IS NOT NULL;
CREATE INDEX attachments_by_message ON attachments (message) WHERE message IS NOT NULL;

CREATE TABLE attachment_contents (
    id    TEXT PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TRIGGER an_erased_message_takes_its_attachments AFTER UPDATE OF body ON events WHEN NEW.kind = 'user'
BEGIN
    DELETE FROM attachments WHERE message = NEW.id;
    UPDATE events SET body = NULL WHERE conversation = NEW.conversation AND kind = 'carried' AND body ->> 'message' = NEW.time;
END;
