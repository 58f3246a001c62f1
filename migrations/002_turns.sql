-- A conversation is its turns, each a record of kind session. A summary is a
-- conversation of one turn. Both tables are made from the records.
CREATE TABLE turns (
    record       INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    number       INTEGER NOT NULL,
    scope        INTEGER NOT NULL,
    pieces       INTEGER NOT NULL -- 0 unless it is live
);
CREATE INDEX turns_conversation ON turns (conversation, number);

-- The terms of each piece of a live turn. A docid is the record's number, and
-- then 16 bits for the piece's and one that says that the user spoke.
CREATE VIRTUAL TABLE said USING fts4 (terms, matchinfo=fts3);

-- The records that those two have yet to follow. A trigger notes them, since
-- a server of the first release may still be writing.
CREATE TABLE unindexed (record INTEGER PRIMARY KEY);
INSERT INTO unindexed SELECT n FROM records WHERE kind = 'session' AND live;
CREATE TRIGGER session_changed AFTER UPDATE OF live ON records WHEN new.kind = 'session'
BEGIN
    INSERT OR IGNORE INTO unindexed VALUES (new.n);
END;

CREATE INDEX records_to_embed ON records (created, n) WHERE live AND NOT embedded;
