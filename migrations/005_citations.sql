-- The files that live records cite, for the hook that follows each read and edit.
-- Triggers keep it, since a server of an earlier release may still be writing.
CREATE TABLE citations (
    path    TEXT NOT NULL, -- '' if it is a rule's pattern
    record  INTEGER NOT NULL,
    pattern TEXT NOT NULL,
    PRIMARY KEY (path, record, pattern)
) WITHOUT ROWID;
CREATE INDEX citations_record ON citations (record);

CREATE TRIGGER citations_changed AFTER UPDATE OF live, attrs ON records
WHEN old.cites OR new.cites
BEGIN
    DELETE FROM citations WHERE record = new.n;
    INSERT OR IGNORE INTO citations
    SELECT iif(value ->> 'hash' IS NULL AND value ->> 'path' GLOB '*[*?{]*', '', value ->> 'path'), new.n, value ->> 'path'
    FROM json_each(iif(new.live AND json_valid(new.attrs), new.attrs, '{}'), '$.files');
END;
UPDATE records SET live = live WHERE live AND cites AND kind != 'session';
