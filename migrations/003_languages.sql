-- Which model made a vector: see record.Source.
ALTER TABLE passages ADD COLUMN source INTEGER NOT NULL DEFAULT 0;
CREATE INDEX passages_waiting ON passages (record) WHERE source >= 2;

-- 0 while a record has the terms and vectors of another release. A server of
-- the first one may still be writing, and does not know this column.
ALTER TABLE records ADD COLUMN indexed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX records_to_index ON records (n) WHERE NOT indexed AND kind != '';
