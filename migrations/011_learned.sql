-- A turn's record.Origin.LearnedIn.
ALTER TABLE turns ADD COLUMN learned INTEGER NOT NULL DEFAULT 0;

-- The mark of an earlier release only said that a turn had been fetched.
UPDATE records SET attrs = json_remove(attrs, '$.origin.distilled')
WHERE kind = 'session' AND instr(attrs, '"distilled"') AND json_valid(attrs);
