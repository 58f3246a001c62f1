-- The functions lifted, coarse and is_foreign are in store/migrate.go.

-- The program now keeps these indexes itself.
DROP TRIGGER session_changed;
DROP TRIGGER citations_changed;
UPDATE records SET indexed = 0 WHERE n IN (SELECT record FROM unindexed);
DROP TABLE unindexed;

-- Attributes that were JSON text inside JSON become keys of their own: see record.Lift.
DROP INDEX records_family;
UPDATE records
SET attrs = json_remove(lifted(json_set(attrs, '$.kind', kind)), '$.id', '$.rev', '$.kind', '$.topic', '$.text')
WHERE (kind = 'session' OR instr(attrs, '"unknown_keys"')) AND json_valid(attrs);
UPDATE history SET before = lifted(before) WHERE before IS NOT NULL;
UPDATE pending SET record = lifted(record);
CREATE INDEX records_family ON records (coalesce(iif(json_valid(attrs), attrs ->> 'first_id', NULL), replaces))
WHERE live AND replaces IS NOT NULL;

-- The state that a change left a record in, as record.Seen names it, or ''.
ALTER TABLE history ADD COLUMN after TEXT NOT NULL DEFAULT '';
-- A record that returns to an earlier id overwrites what that id replaced. The history still has it.
CREATE INDEX history_replaces ON history (iif(json_valid(before), before ->> 'replaces', NULL));

-- Under the default model, every turn's vectors have half a byte a value.
DELETE FROM meta WHERE key = 'coarse';
UPDATE passages SET vector = coarse(vector)
WHERE length(vector) = 384 AND record IN (SELECT n FROM records WHERE kind = 'session')
AND (SELECT value FROM meta WHERE key = 'model') = '839618ee2c26d045';

-- Schema 1 had only the English model, so text in other languages waits for the second one.
UPDATE passages SET source = 2, read = 0
WHERE source = 0 AND record IN (SELECT n FROM records WHERE NOT indexed AND is_foreign(question || ' ' || text))
AND (SELECT value FROM meta WHERE key = 'model') = '839618ee2c26d045';
