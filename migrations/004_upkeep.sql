-- The live versions of one record: see record.Family.
CREATE INDEX records_family ON records (
    coalesce(iif(json_valid(attrs), attrs ->> '$.unknown_keys.first_id' ->> '$', NULL), replaces)
) WHERE live AND replaces IS NOT NULL;

-- What agents were given. Only the latest rows are kept, and every record's count.
CREATE TABLE uses (
    n       INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL, -- Unix microseconds, shared by the rows of one injection or reply
    client  TEXT NOT NULL,
    session TEXT NOT NULL,    -- the client's own id
    how     TEXT NOT NULL,    -- 'injected', or a tool's name
    id      TEXT NOT NULL,
    why     TEXT NOT NULL,
    bytes   INTEGER NOT NULL
);
CREATE INDEX uses_at ON uses (at);
CREATE TABLE use_counts (id TEXT PRIMARY KEY, count INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID;

-- The records that a user keeps out of injections.
CREATE TABLE muted (user TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (user, id)) WITHOUT ROWID;

-- For counting by kind, project and topic at once.
CREATE INDEX records_tally ON records (scope, topic) WHERE live;
