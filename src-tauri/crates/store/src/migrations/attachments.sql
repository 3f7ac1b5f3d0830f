
CREATE TABLE attachment_contents (
    id    TEXT PRIMARY KEY,
    name  TEXT NOT NULL,
    bytes BLOB NOT NULL
) STRICT;

-- Each place where a file is attached. A fork or an edited message has a row of its own for the same file.
CREATE TABLE attachments (
    id           TEXT NOT NULL REFERENCES attachment_contents,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    unsent       INTEGER NOT NULL,
    queued       INTEGER REFERENCES queue ON DELETE SET NULL,
    -- The user's message that it came with. NULL for a tool's image.
    message      INTEGER
) STRICT;
CREATE INDEX attachments_by_id ON attachments (id);
CREATE INDEX attachments_by_conversation ON attachments (conversation);
CREATE INDEX attachments_by_queued ON attachments (queued) WHERE queued IS NOT NULL;
CREATE INDEX attachments_by_message ON attachments (message) WHERE message IS NOT NULL;

CREATE TRIGGER the_last_attachment_takes_its_file AFTER DELETE ON attachments
WHEN NOT EXISTS (SELECT 1 FROM attachments WHERE id = OLD.id)
BEGIN DELETE FROM attachment_contents WHERE id = OLD.id; END;

CREATE TRIGGER an_erased_message_takes_its_attachments AFTER UPDATE OF body ON events WHEN NEW.kind = 'user'
BEGIN
    DELETE FROM attachments WHERE message = NEW.id;
    UPDATE events SET body = NULL WHERE conversation = NEW.conversation AND kind = 'carried' AND body ->> 'message' = NEW.time;
END;
