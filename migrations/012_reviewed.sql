-- The records that review looks at one by one. Without it, each of its lists reads every record.
CREATE INDEX records_reviewed ON records (n)
WHERE live AND (cites OR instr(attrs, '"imported_from"') OR instr(attrs, '"learned"'));
