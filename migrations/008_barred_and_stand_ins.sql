-- Hashes by which a deleted turn is known again in a fork of its conversation.
CREATE TABLE barred (hash TEXT NOT NULL, author TEXT NOT NULL, PRIMARY KEY (hash, author)) WITHOUT ROWID;

-- Personal copies of a team's records, which a backup has made where that team's store was not at hand.
CREATE TABLE stand_ins (id TEXT PRIMARY KEY, project TEXT NOT NULL, shared_id TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX stand_ins_project ON stand_ins (project);
