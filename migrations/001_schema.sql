CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- What a search may filter by, as one number: vec0 applies an OR across
-- columns only after it has picked the neighbours.
CREATE TABLE scopes (
    n       INTEGER PRIMARY KEY,
    kind    TEXT NOT NULL,
    project TEXT NOT NULL,
    author  TEXT NOT NULL, -- set for sessions only
    live    INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, project, author)
);

CREATE TABLE topics (
    name   TEXT PRIMARY KEY,
    live   INTEGER NOT NULL DEFAULT 0,
    read   REAL,
    vector BLOB
);

-- Every id that was ever seen. A row keeps its text when it is deleted or its
-- branch is left; only a purge erases it.
CREATE TABLE records (
    n        INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    rev      INTEGER NOT NULL,
    attr_rev INTEGER NOT NULL,
    seen_rev INTEGER NOT NULL,           -- the highest on any branch
    present  INTEGER NOT NULL,           -- 0 if this branch has neither record nor tombstone
    live     INTEGER NOT NULL,           -- present, with an odd rev
    sum      INTEGER NOT NULL,           -- checksum of its line in the snapshot
    scope    INTEGER NOT NULL DEFAULT 0,
    embedded INTEGER NOT NULL DEFAULT 0, -- its passages are those of its text
    died     INTEGER NOT NULL DEFAULT 0,
    terms    INTEGER NOT NULL DEFAULT 0,
    created  INTEGER NOT NULL DEFAULT 0,
    pinned   INTEGER NOT NULL DEFAULT 0,
    cites    INTEGER NOT NULL DEFAULT 0,
    replaces TEXT,
    kind     TEXT NOT NULL DEFAULT '',
    project  TEXT NOT NULL DEFAULT '',
    topic    TEXT NOT NULL DEFAULT '',
    attrs    TEXT NOT NULL DEFAULT '{}',
    question TEXT NOT NULL DEFAULT '',
    text     TEXT NOT NULL DEFAULT ''
);
CREATE INDEX records_newest ON records (created, id) WHERE live;
CREATE INDEX records_scope ON records (scope, created, id) WHERE live;
CREATE INDEX records_topic ON records (topic COLLATE NOCASE, created, id) WHERE live;
CREATE INDEX records_pinned ON records (created, id) WHERE live AND pinned;
CREATE INDEX records_unembedded ON records (n) WHERE live AND NOT embedded;
CREATE INDEX records_spare ON records (died) WHERE embedded AND rev % 2 = 0;
CREATE INDEX records_successor ON records (replaces) WHERE replaces IS NOT NULL;

CREATE VIRTUAL TABLE words USING fts4 (terms, matchinfo=fts3);

-- The vec0 table "knn" indexes the signs of live passages. It is made with the
-- first vector, since the model decides its width.
CREATE TABLE passages (
    n        INTEGER PRIMARY KEY,
    record   INTEGER NOT NULL,
    hash     INTEGER NOT NULL, -- of the text, so that no text is embedded twice
    question INTEGER NOT NULL, -- a pair's question alone, which knn leaves out
    start    INTEGER NOT NULL,
    stop     INTEGER NOT NULL,
    read     REAL NOT NULL,
    vector   BLOB NOT NULL     -- int8, scaled so that the largest is 127
);
CREATE INDEX passages_record ON passages (record);
CREATE INDEX passages_hash ON passages (hash);

-- The pairs that live knowledge stands for: by id, and by question, which is
-- all that the predecessor recorded.
CREATE TABLE covers (
    source    TEXT NOT NULL,
    knowledge INTEGER NOT NULL,
    PRIMARY KEY (source, knowledge)
) WITHOUT ROWID;
CREATE INDEX covers_knowledge ON covers (knowledge);

-- This store's own writes that no git commit holds yet.
CREATE TABLE pending (id TEXT PRIMARY KEY, record TEXT NOT NULL);

CREATE TABLE history (
    n      INTEGER PRIMARY KEY,
    change INTEGER NOT NULL, -- Unix nanoseconds, shared by the rows of one change
    action TEXT NOT NULL,
    author TEXT NOT NULL,
    id     TEXT NOT NULL,
    live   INTEGER NOT NULL, -- after the change
    undone INTEGER NOT NULL DEFAULT 0,
    before TEXT              -- the record, if it was live
);
CREATE INDEX history_change ON history (change);
CREATE INDEX history_id ON history (id);
