
-- One row: the file that this database lives in, and how often authority has been spent or withdrawn.
CREATE TABLE custody (file TEXT, serial INTEGER NOT NULL) STRICT;
INSERT INTO custody VALUES (NULL, 0);

CREATE TRIGGER an_action_is_decided AFTER UPDATE OF state ON actions WHEN OLD.state = 'pending'
BEGIN UPDATE custody SET serial = serial + 1; END;
CREATE TRIGGER a_conversation_goes AFTER DELETE ON conversations BEGIN UPDATE custody SET serial = serial + 1; END;
CREATE TRIGGER a_grant_goes AFTER DELETE ON grants BEGIN UPDATE custody SET serial = serial + 1; END;
CREATE TRIGGER a_reminder_changes AFTER INSERT ON reminders BEGIN UPDATE custody SET serial = serial + 1; END;
CREATE TRIGGER a_reminder_goes AFTER DELETE ON reminders BEGIN UPDATE custody SET serial = serial + 1; END;
